package mem

// AppendRange appends n numbers that rise by one from first.
func AppendRange(numbers []uint32, first, n int) []uint32 {
	numbers, added := Extend(numbers, n)
	for i := range added {
		added[i] = uint32(first + i)
	}
	return numbers
}

// Extend lengthens values by n elements of any content, and returns those too.
func Extend[T any](values []T, n int) (all, added []T) {
	had := len(values)
	if had+n > cap(values) {
		values = Reserve(values, had+n)
	}
	return values[:had+n], values[had : had+n]
}

// Lengthen is Extend in place. It returns the old length, and the new elements.
func Lengthen(values *[]uint32, n int) (had int, added []uint32) {
	had = len(*values)
	*values, added = Extend(*values, n)
	return had, added
}

// Choose appends the elements of all that which names.
func Choose[T any](chosen, all []T, which []int) []T {
	for _, i := range which {
		chosen = append(chosen, all[i])
	}
	return chosen
}
