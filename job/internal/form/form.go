// Package form reads YAML strictly into Go values, and describes in a JSON
// Schema what it would accept. Both come from one description, a [Form], which
// is bound to the variables that it fills:
//
//	form.Keys{
//		{Name: "path", Form: form.Text(&file.Path), Help: "The file."},
//		{Name: "tags", Form: form.List(&file.Tags, form.Name), Help: "Its tags."},
//	}
//
// Scalars are taken as typed, order is kept, and every problem has its line.
package form

import (
	"encoding/json"
	"fmt"

	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Form is what may stand at one place in a document, and where it goes.
type Form interface {
	read(v value)
	// schema adds the recursive forms that it refers to to the definitions.
	schema(definitions object) object
	// given reports whether the variable holds anything but its zero value.
	given() bool
}

type object = map[string]any

// custom is a form made of functions.
type custom struct {
	reads     func(value)
	describes func(definitions object) object
	isGiven   func() bool
}

func (c custom) read(v value)                     { c.reads(v) }
func (c custom) schema(definitions object) object { return c.describes(definitions) }
func (c custom) given() bool                      { return c.isGiven != nil && c.isGiven() }

// Schema returns a form's JSON Schema. It leaves the form's variables in disarray.
func Schema(title string, f Form) []byte {
	definitions := object{}
	schema := f.schema(definitions)
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["$defs"] = definitions
	schema["title"] = title
	encoded, _ := json.MarshalIndent(schema, "", "  ") // maps, lists and scalars always encode
	return append(encoded, '\n')
}

// A document gathers the problems of one file.
type document struct {
	file       string
	isJSON     bool
	problems   []error
	parameters map[string]string
}

// mostProblems keeps a file that is wrong throughout from taking long.
const mostProblems = 100

// A value is a node of a document, with its alias resolved.
type value struct {
	*yaml.Node
	document *document
	// key is the nearest one above, by which messages name the value.
	key string
	// keyLines, if not nil, wants the lines of the value's own keys.
	keyLines map[string]int64
	splice   splice
}

func (v value) child(key string, node *yaml.Node) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{Node: node, document: v.document, key: key}
}

func (v value) place() source.Place {
	return source.Place{File: v.document.file, Line: int64(v.Line)}
}

func (v value) fail(format string, args ...any) {
	if !v.document.givenUp() {
		v.document.problems = append(v.document.problems, v.place().Errorf(format, args...))
	}
}

func (d *document) givenUp() bool { return len(d.problems) >= mostProblems }

// isAbsent reports whether nothing was written. YAML's words for null are
// text like any other, since NULL may be a code.
func (v value) isAbsent() bool {
	return v.Kind == yaml.ScalarNode && v.Style == 0 && (v.Value == "" || v.document.isJSON && v.Value == "null")
}

// mismatch reports that the value is not of the wanted kind.
func (v value) mismatch(wanted string) {
	switch {
	case v.isAbsent():
		v.fail("%s has no value; it takes %s", v.key, wanted)
	case v.Kind == yaml.SequenceNode:
		v.fail("%s takes %s, not a list", v.key, wanted)
	case v.Kind == yaml.MappingNode:
		v.fail("%s takes %s, not keys; quote a text that holds a colon or starts with a brace", v.key, wanted)
	default:
		v.fail("%s takes %s, not %s", v.key, wanted, text.Quote(v.Value))
	}
}

// Or lists words as a sentence would: a, b or c.
func Or[T any](words []T) string {
	var list []byte
	for i, word := range words {
		switch {
		case i == 0:
		case i == len(words)-1:
			list = append(list, " or "...)
		default:
			list = append(list, ", "...)
		}
		list = fmt.Append(list, word)
	}
	return string(list)
}
