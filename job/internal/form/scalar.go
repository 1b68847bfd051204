package form

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
)

// scalar is the form of one value, which parse turns from text into a T.
func scalar[T comparable](into *T, wanted string, schema func() object, parse func(string) (T, bool)) Form {
	var zero T
	return custom{
		reads: func(v value) {
			written, ok := v.expanded()
			if !ok {
				return
			}
			parsed, ok := parse(written)
			if !ok || v.Kind != yaml.ScalarNode || v.isAbsent() {
				v.Node = new(*v.Node)
				v.Value = written
				v.mismatch(wanted)
				return
			}
			*into = parsed
		},
		describes: func(object) object { return schema() },
		isGiven:   func() bool { return *into != zero },
	}
}

// anyScalar admits what an editor takes 01, NO and NULL to be.
func anyScalar() object { return object{"type": []string{"string", "number", "boolean", "null"}} }

// Text is a scalar exactly as typed, but not the empty one.
func Text(into *string) Form {
	return scalar(into, "a text", anyScalar, func(s string) (string, bool) { return s, s != "" })
}

// Name is a [Text] in the form in which texts are compared.
func Name(into *string) Form {
	return scalar(into, "a name", anyScalar, func(s string) (string, bool) {
		s = text.Clean(s)
		return s, s != ""
	})
}

// Value is a [Name] that may be empty, if it is quoted.
func Value(into *string) Form {
	return scalar(into, `a value, or "" for the empty one`, anyScalar, func(s string) (string, bool) { return text.Clean(s), true })
}

// Flag is true or false, or yes or no.
func Flag(into *bool) Form { return flag(into, true) }

// Unless is a [Flag] that is true by default. Its variable is set by false.
func Unless(into *bool) Form { return flag(into, false) }

func flag(into *bool, yes bool) Form {
	schema := func() object { return object{"type": "boolean"} }
	return scalar(into, "true or false", schema, func(s string) (bool, bool) {
		switch strings.ToLower(s) {
		case "true", "yes", "on":
			return yes, true
		case "false", "no", "off":
			return !yes, true
		}
		return false, false
	})
}

// Between returns the form of a whole number in that range.
func Between(least, most int) func(into *int) Form {
	schema := func() object { return object{"type": "integer", "minimum": least, "maximum": most} }
	return func(into *int) Form {
		return scalar(into, fmt.Sprintf("a whole number from %d to %d", least, most), schema, func(s string) (int, bool) {
			n, err := strconv.Atoi(s)
			return n, err == nil && least <= n && n <= most
		})
	}
}

// Percent is an exact number above 0, with or without its percent sign.
func Percent(into *decimal.Decimal) Form {
	schema := func() object { return object{"type": []string{"number", "string"}, "exclusiveMinimum": 0} }
	return scalar(into, "a percentage above 0, such as 12.5", schema, func(s string) (decimal.Decimal, bool) {
		d, err := decimal.Parse(strings.TrimSpace(strings.TrimSuffix(s, "%")))
		return d, err == nil && d.Sign() > 0
	})
}

// Choice is one of the words, in any letter case.
func Choice[T ~string](into *T, words ...T) Form {
	schema := func() object { return object{"enum": words} }
	return scalar(into, Or(words), schema, func(s string) (T, bool) {
		word := T(strings.ToLower(s))
		return word, slices.Contains(words, word)
	})
}

// Word is a [Choice] that is handed to a function.
func Word(chosen func(word string), words ...string) Form {
	var word string
	return After(Choice(&word, words...), func() error {
		chosen(word)
		return nil
	})
}

// Switch is a choice of two words, for false and for true.
func Switch(into *bool, off, on string) Form {
	return Given(Word(func(word string) { *into = word == on }, off, on), func() bool { return *into })
}
