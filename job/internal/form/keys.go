package form

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Keys is a map whose keys are known beforehand.
type Keys []Key

// A Key is one of [Keys].
type Key struct {
	Name string
	Form Form
	// Help is what an editor shows.
	Help     string
	Required bool
	// For lists the kinds of map in which the key makes sense, if not in all.
	For []string
}

// Lines says where a map and its keys were written. The zero value knows of no place.
type Lines struct {
	start source.Place
	keys  map[string]int64
}

// Of returns the place of a key, or else of the map.
func (l Lines) Of(key string) source.Place {
	place := l.start
	if line, ok := l.keys[key]; ok {
		place.Line = line
	}
	return place
}

// Noting is a form that also records where it stands, and its keys if it has any.
func Noting(lines *Lines, f Form) Form {
	reads := func(v value) {
		*lines = Lines{v.place(), map[string]int64{}}
		v.keyLines = lines.keys
		f.read(v)
	}
	return custom{reads, f.schema, f.given}
}

// Given returns the keys whose variables are set.
func (keys Keys) Given() (given Keys) {
	for _, key := range keys {
		if key.Form.given() {
			given = append(given, key)
		}
	}
	return given
}

// Misfit returns the first key that is set, but is for none of these kinds.
func (keys Keys) Misfit(kinds ...string) (Key, bool) {
	for _, key := range keys.Given() {
		if key.For != nil && !slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(key.For, kind) }) {
			return key, true
		}
	}
	return Key{}, false
}

// Names lists the keys' names.
func (keys Keys) Names() []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return names
}

func (keys Keys) given() bool { return len(keys.Given()) > 0 }

func (keys Keys) read(v value) {
	names := keys.Names()
	if v.Kind != yaml.MappingNode && !v.isAbsent() {
		v.notKeys("the keys " + Or(names))
		return
	}
	lines, allKnown := v.keyLines, true
	if lines == nil {
		lines = map[string]int64{}
	}
	for _, e := range v.entries() {
		if i := slices.Index(names, e.name.key); i >= 0 {
			lines[e.name.key] = int64(e.name.Line)
			keys[i].Form.read(e.value)
			continue
		}
		allKnown = false
		if strings.Contains(e.name.key, "@") || strings.Contains(e.name.key, "://") { // it may hold a password
			e.name.fail("%s has a key that looks like part of a url; quote the url, and put a space after the colon before it", v.key)
			continue
		}
		e.name.fail("%s has no key %s%s", v.key, text.Quote(e.name.key), e.advice(names))
	}
	for _, key := range keys {
		if _, written := lines[key.Name]; key.Required && !written && allKnown {
			v.fail("%s needs the key %s: %s", v.key, key.Name, lowerFirst(strings.TrimSuffix(key.Help, ".")))
		}
	}
}

func lowerFirst(s string) string { return strings.ToLower(s[:1]) + s[1:] }

func (keys Keys) schema(definitions object) object {
	properties, required := object{}, []string{}
	for _, key := range keys {
		property := key.Form.schema(definitions)
		property["description"] = key.Help
		properties[key.Name] = property
		if key.Required {
			required = append(required, key.Name)
		}
	}
	return object{"type": mapOrBlank(), "properties": properties, "required": required, "additionalProperties": false}
}

func mapOrBlank() []string { return []string{"object", "null"} }

// Map is a map whose keys the user chooses. Each adds an element to the list,
// which is not nil afterwards. The example shows an entry in messages.
func Map[T any](into *[]T, example string, entry func(element *T, name string, at source.Place) Form) Form {
	var zero T
	return custom{
		reads: func(v value) {
			if v.Kind != yaml.MappingNode && !v.isAbsent() {
				v.notKeys("entries such as {" + example + "}")
				return
			}
			if *into == nil {
				*into = []T{}
			}
			for _, e := range v.entries() {
				if e.isTornOff() {
					e.name.fail("%s stands alone%s", text.Quote(e.name.key), commaAdvice)
					continue
				}
				entry(Append(into, zero), e.name.key, e.name.place()).read(e.value)
			}
		},
		describes: func(definitions object) object {
			return object{"type": mapOrBlank(), "additionalProperties": entry(new(T), "", source.Place{}).schema(definitions)}
		},
		isGiven: func() bool { return len(*into) > 0 },
	}
}

// notKeys reports a scalar or a list where a map is wanted.
func (v value) notKeys(wanted string) {
	if _, after, ok := strings.Cut(v.Value, ":"); ok && !strings.HasPrefix(after, " ") {
		v.fail("%s takes %s, not %s; put a space after the colon", v.key, wanted, text.Quote(v.Value))
		return
	}
	v.mismatch(wanted)
}

// An entry is a key of a map, and its value.
type entry struct {
	name, value value
	inBraces    bool
}

const commaAdvice = "; between braces, quote a value that holds a comma"

// isTornOff recognises the second half of {p: percentile(x, 90)}.
func (e entry) isTornOff() bool {
	return e.inBraces && e.value.isAbsent() && strings.Count(e.name.key, ")") > strings.Count(e.name.key, "(")
}

// advice says what an unknown key was likely meant to be.
func (e entry) advice(known []string) string {
	if nearest := text.Suggest(e.name.key, slices.Values(known)); nearest != "" {
		return nearest
	}
	switch {
	case strings.Contains(e.name.key, ":"):
		return "; put a space after the colon"
	case e.inBraces && e.value.isAbsent():
		return "; write a list as [a, b]" + commaAdvice
	}
	return "; it takes " + Or(known)
}

// entries lists a map in order. Those that a << key merges in stand in its
// place, unless the map has them itself.
func (v value) entries() []entry {
	var own []entry
	lines := map[string]int{}
	for i := 0; i < len(v.Content) && !v.document.givenUp(); i += 2 {
		name := v.child(v.key, v.Content[i])
		name.key = text.Clean(name.Value)
		if first, repeated := lines[name.key]; repeated {
			name.fail("the key %s is repeated; it is also on line %d", text.Quote(name.key), first)
		} else if name.Kind != yaml.ScalarNode || name.key == "" {
			name.fail("a key of %s is not a name", v.key)
		} else {
			lines[name.key] = name.Line
			own = append(own, entry{name, v.child(name.key, v.Content[i+1]), v.Style&yaml.FlowStyle != 0})
		}
	}
	merge := slices.IndexFunc(own, func(e entry) bool { return e.name.Tag == "!!merge" })
	if merge < 0 {
		return own
	}
	return slices.Replace(own, merge, merge+1, own[merge].value.merged(lines)...)
}

// merged lists the entries of a map, or of a list of maps, that are not taken yet.
func (v value) merged(taken map[string]int) (added []entry) {
	switch v.Kind {
	case yaml.SequenceNode:
		for _, node := range v.Content {
			added = append(added, v.child(v.key, node).merged(taken)...)
		}
	case yaml.MappingNode:
		for _, e := range v.entries() {
			if _, ok := taken[e.name.key]; !ok {
				taken[e.name.key] = e.name.Line
				added = append(added, e)
			}
		}
	default:
		v.mismatch("an alias of a map")
	}
	return added
}
