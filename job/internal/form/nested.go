package form

import (
	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/source"
)

// Append adds an element to a list, and returns it for a form to fill.
func Append[T any](list *[]T, element T) *T {
	*list = append(*list, element)
	return &(*list)[len(*list)-1]
}

// List is one or more items. A single one may be written without the brackets.
func List[T any](into *[]T, item func(*T) Form) Form {
	var zero T
	each := Each(1, func(source.Place) Form { return item(Append(into, zero)) })
	return Given(each, func() bool { return len(*into) > 0 })
}

// Each is a list of at least so many items, or a single one without the
// brackets. The function gives the form of the next item.
func Each(least int, item func(at source.Place) Form) Form {
	return custom{
		reads: func(v value) {
			if v.Kind != yaml.SequenceNode {
				item(v.place()).read(v)
				return
			}
			if len(v.Content) < least {
				v.fail("%s is an empty list", v.key)
			}
			for _, node := range v.Content {
				element := v.child(v.key, node)
				item(element.place()).read(element)
			}
		},
		describes: func(definitions object) object {
			one := item(source.Place{}).schema(definitions)
			return object{"anyOf": []object{one, {"type": "array", "minItems": least, "items": one}}}
		},
	}
}

// Either is a map or else something simpler.
func Either(simple, keys Form) Form {
	return custom{
		reads: func(v value) {
			if v.Kind == yaml.MappingNode {
				keys.read(v)
			} else {
				simple.read(v)
			}
		},
		describes: func(definitions object) object {
			return object{"anyOf": []object{simple.schema(definitions), keys.schema(definitions)}}
		},
		isGiven: func() bool { return simple.given() || keys.given() },
	}
}

// Optional is a form whose variable is made when it is written.
func Optional[T any](into **T, inner func(*T) Form) Form {
	return custom{
		reads: func(v value) {
			*into = new(T)
			inner(*into).read(v)
		},
		describes: func(definitions object) object { return inner(new(T)).schema(definitions) },
		isGiven:   func() bool { return *into != nil },
	}
}

// OrNothing is a form that may be left blank.
func OrNothing(f Form) Form {
	reads := func(v value) {
		if !v.isAbsent() {
			f.read(v)
		}
	}
	return custom{reads, f.schema, f.given}
}

// After calls a function once the form has been read without a problem.
func After(f Form, then func() error) Form {
	reads := func(v value) {
		before := len(v.document.problems)
		if f.read(v); len(v.document.problems) == before {
			if err := then(); err != nil {
				v.fail("%w", err)
			}
		}
	}
	return custom{reads, f.schema, f.given}
}

// Given tells [Keys.Given] how to know that a form was filled.
func Given(f Form, given func() bool) Form {
	return custom{f.read, f.schema, given}
}

// Later is a form that is built only if it is needed.
func Later(build func() Form) Form {
	return custom{
		reads:     func(v value) { build().read(v) },
		describes: func(definitions object) object { return build().schema(definitions) },
	}
}

// Shared is a form that the schema describes once, under that name. So it may
// contain itself.
func Shared(name string, build func() Form) Form {
	return custom{
		reads: func(v value) { build().read(v) },
		describes: func(definitions object) object {
			if _, begun := definitions[name]; !begun {
				definitions[name] = nil
				definitions[name] = build().schema(definitions)
			}
			return object{"$ref": "#/$defs/" + name}
		},
		isGiven: func() bool { return build().given() },
	}
}
