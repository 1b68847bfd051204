package form

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
)

// ParametersKey is the key of a document that declares what ${name} stands for in its values.
const ParametersKey = "parameters"

// A splice says how a value takes parameters.
type splice uint8

const (
	asTyped   splice = iota
	inFormula        // as a number, or as text within quotes
	inURL            // leaving other names to the environment
	never
)

// Formula is a [Text] in which a parameter can be no more than a number or a text.
func Formula(into *string) Form { return spliced(into, inFormula) }

// URL is a [Text] that keeps each ${NAME} which is no parameter.
func URL(into *string) Form { return spliced(into, inURL) }

// SQL is a [Text] that takes no parameters, since they could change what it does.
func SQL(into *string) Form { return spliced(into, never) }

func spliced(into *string, how splice) Form {
	plain := Text(into)
	reads := func(v value) {
		v.splice = how
		plain.read(v)
	}
	return custom{reads: reads, describes: plain.schema, isGiven: plain.given}
}

// Parameters is the form of [ParametersKey], which [Read] has dealt with by then.
func Parameters() Form {
	describes := func(object) object { return object{"type": mapOrBlank(), "additionalProperties": anyScalar()} }
	return custom{reads: func(value) {}, describes: describes}
}

// declare reads a document's parameters, and changes those that are set from outside.
// Each may use those before it.
func (v value) declare(set map[string]string) {
	d := v.document
	d.parameters = map[string]string{}
	for _, declared := range v.declarations() {
		name := declared.name.key
		if given, isSet := set[name]; isSet {
			d.parameters[name] = given
			continue
		}
		d.parameters[name], _ = declared.value.expanded()
		if declared.value.Kind != yaml.ScalarNode {
			declared.value.mismatch("one value")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if _, isDeclared := d.parameters[name]; !isDeclared {
			v.fail("%s cannot be set, since %s", text.Quote(name), d.lacks(name))
		}
	}
}

func (v value) declarations() []entry {
	if v.Kind != yaml.MappingNode {
		return nil
	}
	for _, e := range v.entries() {
		switch {
		case e.name.key != ParametersKey || e.value.isAbsent():
		case e.value.Kind == yaml.MappingNode:
			return e.value.entries()
		default:
			e.value.notKeys("entries such as {month: 2026-03}")
		}
	}
	return nil
}

func (d *document) lacks(name string) string {
	return fmt.Sprintf("%s has no %s%s", ParametersKey, text.Quote(name), text.Suggest(name, slices.Values(slices.Sorted(maps.Keys(d.parameters)))))
}

// expanded returns a scalar with its parameters put in, or reports why it cannot.
func (v value) expanded() (_ string, ok bool) {
	var out strings.Builder
	var quote rune // that is open at the end of out
	for rest := v.Value; ; {
		before, after, opened := strings.Cut(rest, "${")
		name, after, closed := strings.Cut(after, "}")
		if !opened || !closed {
			return out.String() + rest, true
		}
		quote = quoteAfter(quote, before)
		put, err := v.parameter(name, quote)
		if err == nil && out.Len()+len(put) > MaxSize {
			err = fmt.Errorf("the value grows past %s", sizeLimit)
		}
		if err != nil {
			v.fail("${%s} in %s: %v", name, v.key, err)
			return "", false
		}
		out.WriteString(before + put)
		rest = after
	}
}

// quoteAfter follows the quotes and backticks of a formula. A doubled one closes and opens again.
func quoteAfter(open rune, part string) rune {
	for _, r := range part {
		switch {
		case r == open:
			open = 0
		case open == 0 && (r == '\'' || r == '`'):
			open = r
		}
	}
	return open
}

// parameter returns what to write in place of one.
func (v value) parameter(name string, quote rune) (string, error) {
	given, isDeclared := v.document.parameters[name]
	switch {
	case v.splice == never:
		return "", errors.New("SQL takes no parameters; filter with where instead")
	case !isDeclared && v.splice == inURL:
		return "${" + name + "}", nil
	case !isDeclared:
		return "", errors.New(v.document.lacks(name))
	case v.splice != inFormula:
		return given, nil
	case quote != 0:
		return strings.ReplaceAll(given, string(quote), string(quote)+string(quote)), nil
	}
	if _, err := decimal.Parse(given); err != nil {
		return "", fmt.Errorf("%s is no number, so in a formula it must stand within quotes, as '${%s}'", text.Quote(given), name)
	}
	return " " + strings.TrimPrefix(given, "+") + " ", nil // so that it cannot become part of a name
}
