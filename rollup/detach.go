package rollup

import "reflect"

// detacher returns what gives a value slices and maps of its own, or nil if its
// type has none. Cells share values, so a function that changed its arguments, if
// only by append, would otherwise change other cells.
func detacher[T any]() func(T) T {
	if !hasContainers(reflect.TypeFor[T]()) {
		return nil
	}
	return func(value T) T {
		detach(reflect.ValueOf(&value).Elem())
		return value
	}
}

func hasContainers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return true
	case reflect.Array:
		return hasContainers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if hasContainers(field.Type) {
				return true
			}
		}
	}
	return false
}

// detach replaces the slices and maps in a variable by copies. It follows no
// pointer, since the identity of what that leads to may matter.
func detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() { // NewAt lets even an unexported one be set
			detach(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
		}
	case reflect.Array:
		detachElements(v)
	case reflect.Slice:
		if !v.IsNil() {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			detachElements(v)
		}
	case reflect.Map:
		if !v.IsNil() {
			v.Set(copyOfMap(v))
		}
	}
}

func detachElements(list reflect.Value) {
	if hasContainers(list.Type().Elem()) {
		for i := range list.Len() {
			detach(list.Index(i))
		}
	}
}

func copyOfMap(m reflect.Value) reflect.Value {
	own := reflect.MakeMapWithSize(m.Type(), m.Len())
	key, value := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()
	for entry := m.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		detach(value)
		own.SetMapIndex(key, value)
	}
	return own
}
