package decimal

import (
	"math"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/internal/kernel/ints"
)

// Form says which slice of a [Vector] holds its numbers.
type Form uint8

// A vector starts narrow, and moves down this list when its values demand it.
const (
	Narrow Form = iota // exact, as 64-bit integers at the vector's scale
	Wide               // exact, as Decimals
	Float              // binary floats
)

// EmptyInt marks a missing value in [Vector.Ints]. In [Vector.Floats], NaN does.
const EmptyInt = math.MinInt64

var emptyDecimal = Decimal{scale: -1}

// A Vector is a column of numbers, any of which may be empty. The zero value
// has no rows. Tight loops use the slice that Form names; all else can use the
// methods, which work in every form.
type Vector struct {
	Form Form
	// Scale is the largest scale of the exact values.
	Scale    int
	Ints     []int64
	Decimals []Decimal
	Floats   []float64

	// originals is empty, or has an element for each of the Floats; see [Vector.Exact].
	originals []original
}

// An original is an exact value and the float that stands for it. It counts only
// while its row holds that float, since Floats may be written directly.
type original struct {
	value   Decimal
	nearest float64
}

var noOriginal = original{nearest: math.NaN()}

// Len is the number of rows.
func (v *Vector) Len() int {
	switch v.Form {
	case Narrow:
		return len(v.Ints)
	case Wide:
		return len(v.Decimals)
	}
	return len(v.Floats)
}

// Shape gives v a form, a scale and that many rows, reusing its memory. The
// caller must then fill every row.
func (v *Vector) Shape(form Form, scale, rows int) {
	v.Form, v.Scale = form, scale
	v.originals = v.originals[:0]
	switch form {
	case Narrow:
		v.Ints = slices.Grow(v.Ints[:0], rows)[:rows]
	case Wide:
		v.Decimals = slices.Grow(v.Decimals[:0], rows)[:rows]
	case Float:
		v.Floats = slices.Grow(v.Floats[:0], rows)[:rows]
	}
}

// Reset makes v that many empty rows, narrow and at scale 0.
func (v *Vector) Reset(rows int) {
	v.Shape(Narrow, 0, 0)
	v.Resize(rows)
}

// Resize cuts v short, or extends it with empty rows.
func (v *Vector) Resize(rows int) {
	switch v.Form {
	case Narrow:
		v.Ints = resize(v.Ints, rows, EmptyInt)
	case Wide:
		v.Decimals = resize(v.Decimals, rows, emptyDecimal)
	case Float:
		v.Floats = resize(v.Floats, rows, math.NaN())
		if len(v.originals) > 0 {
			v.originals = resize(v.originals, rows, noOriginal)
		}
	}
}

func resize[T any](values []T, rows int, empty T) []T {
	had := len(values)
	if rows <= had {
		return values[:rows]
	}
	values = slices.Grow(values, rows-had)[:rows]
	added := values[had:]
	added[0] = empty
	for done := 1; done < len(added); {
		done += copy(added[done:], added[:min(done, 1024)])
	}
	return values
}

// IsEmpty reports whether the row has no value.
func (v *Vector) IsEmpty(row int) bool {
	switch v.Form {
	case Narrow:
		return v.Ints[row] == EmptyInt
	case Wide:
		return v.Decimals[row].scale < 0
	}
	return math.IsNaN(v.Floats[row])
}

// Decimal returns the value of a row that is exact and not empty.
func (v *Vector) Decimal(row int) Decimal {
	if v.Form == Narrow {
		return New(v.Ints[row], v.Scale)
	}
	return v.Decimals[row]
}

// Exact returns a row's value, if it has one that was stored as an exact number.
// A float in one row does not round the others for good: after Set(0, 0.1) and
// SetFloat(1, 1e300), row 0 is still exactly 0.1. So what a row adds to a sum does
// not depend on the rows that share its vector.
func (v *Vector) Exact(row int) (Decimal, bool) {
	switch {
	case v.Form != Float && !v.IsEmpty(row):
		return v.Decimal(row), true
	case v.IsMixed() && v.originals[row].nearest == v.Floats[row]:
		return v.originals[row].value, true
	}
	return Decimal{}, false
}

// IsMixed reports whether v holds floats, but may have rows that are [Vector.Exact].
func (v *Vector) IsMixed() bool {
	return len(v.originals) > 0 && v.Form == Float && len(v.originals) == len(v.Floats)
}

// Float64 returns the float nearest to a row's value, or NaN if it is empty.
func (v *Vector) Float64(row int) float64 {
	switch {
	case v.Form == Float:
		return v.Floats[row]
	case v.IsEmpty(row):
		return math.NaN()
	}
	return v.Decimal(row).Float64()
}

// SetEmpty takes a row's value away.
func (v *Vector) SetEmpty(row int) {
	switch v.Form {
	case Narrow:
		v.Ints[row] = EmptyInt
	case Wide:
		v.Decimals[row] = emptyDecimal
	case Float:
		v.Floats[row] = math.NaN()
	}
}

// Set stores an exact value, raising the scale or widening v if it must.
func (v *Vector) Set(row int, value Decimal) {
	if n, ok := value.digits.narrow(); ok && v.Form == Narrow && value.Scale() == v.Scale {
		v.Ints[row] = n
		return
	}
	if value.Scale() > v.Scale {
		v.Rescale(value.Scale())
	}
	if v.Form == Narrow {
		if scaled, ok := value.Scaled(v.Scale); ok {
			v.Ints[row] = scaled
			return
		}
		v.Widen(Wide)
	}
	if v.Form == Wide {
		v.Decimals[row] = value
		return
	}
	if !v.IsMixed() {
		v.originals = resize(v.originals[:0], len(v.Floats), noOriginal)
	}
	v.Floats[row] = value.Float64()
	v.originals[row] = original{value, v.Floats[row]}
}

// SetFloat stores a float, which gives v the form Float.
func (v *Vector) SetFloat(row int, value float64) {
	v.convert(Float)
	v.Floats[row] = value
	if row < len(v.originals) {
		v.originals[row] = noOriginal
	}
}

// SetTooLong stores the float that stands for a number of over 38 digits. Unlike
// [Vector.SetFloat], it leaves v mixed even if no other row is exact, which tells
// such a row from one in a column of floats.
func (v *Vector) SetTooLong(row int, nearest float64) {
	v.Set(row, Decimal{})
	v.SetFloat(row, nearest)
}

// SetFrom stores what a row of another vector holds.
func (v *Vector) SetFrom(row int, from *Vector, fromRow int) {
	if from.IsEmpty(fromRow) {
		v.SetEmpty(row)
		return
	}
	if from.Form != Float {
		v.Set(row, from.Decimal(fromRow))
		return
	}
	v.convert(Float)
	if value, ok := from.Exact(fromRow); ok {
		v.Set(row, value)
	} else if from.IsMixed() {
		v.SetTooLong(row, from.Floats[fromRow])
	} else {
		v.SetFloat(row, from.Floats[fromRow])
	}
}

// Rescale raises the scale to at least that many places, keeping the values.
func (v *Vector) Rescale(scale int) {
	if scale <= v.Scale {
		return
	}
	if v.Form == Narrow {
		factor, limit := int64(0), int64(0)
		if places := scale - v.Scale; places < wordDigits {
			factor = int64(powers[places].low)
			limit = math.MaxInt64 / factor
		}
		isTooLarge := func(n int64) bool { return n != EmptyInt && (n > limit || n < -limit) }
		if ints.Size(v.Ints) > uint64(limit) && slices.ContainsFunc(v.Ints, isTooLarge) {
			v.Widen(Wide)
		}
		values := v.Ints
		for row, n := range values {
			if n != EmptyInt {
				values[row] = n * factor
			}
		}
	}
	v.Scale = scale
}

// Widen moves v down to that form, if it is not there yet. Float rounds every
// exact value for good; the other forms keep the values.
func (v *Vector) Widen(form Form) {
	if form != Float {
		v.convert(form)
		return
	}
	if v.Form != Float {
		floats := slices.Grow(v.Floats[:0], v.Len())
		for row := range v.Len() {
			floats = append(floats, v.Float64(row))
		}
		v.Form, v.Floats = Float, floats
		v.Ints, v.Decimals = v.Ints[:0], v.Decimals[:0]
	}
	v.originals = v.originals[:0]
}

// convert is [Vector.Widen] that keeps exact values beside their floats.
func (v *Vector) convert(form Form) {
	if form <= v.Form {
		return
	}
	old := *v
	v.Shape(form, v.Scale, old.Len())
	for row := range old.Len() {
		v.SetFrom(row, &old, row)
	}
	v.Ints = v.Ints[:0]
	if form == Float {
		v.Decimals = v.Decimals[:0]
	}
}

// Take makes v a copy of the given rows of another vector.
func (v *Vector) Take(from *Vector, rows []uint32) {
	v.Shape(from.Form, from.Scale, len(rows))
	switch from.Form {
	case Narrow:
		take(v.Ints, from.Ints, rows)
	case Wide:
		take(v.Decimals, from.Decimals, rows)
	case Float:
		take(v.Floats, from.Floats, rows)
		if from.IsMixed() {
			v.originals = resize(v.originals, len(rows), noOriginal)
			take(v.originals, from.originals, rows)
		}
	}
}

// Slice returns the rows from first up to end, in v's own memory.
func (v *Vector) Slice(first, end int) Vector {
	part := Vector{Form: v.Form, Scale: v.Scale}
	switch v.Form {
	case Narrow:
		part.Ints = v.Ints[first:end:end]
	case Wide:
		part.Decimals = v.Decimals[first:end:end]
	case Float:
		part.Floats = v.Floats[first:end:end]
		if v.IsMixed() {
			part.originals = v.originals[first:end:end]
		}
	}
	return part
}

// Concat adds the rows of another vector at the end. It is quick if both have one form and scale.
func (v *Vector) Concat(from *Vector) {
	switch had := v.Len(); {
	case v.Form != from.Form || v.Scale != from.Scale && v.Form != Float || v.IsMixed() || from.IsMixed():
		v.Resize(had + from.Len())
		for row := range from.Len() {
			v.SetFrom(had+row, from, row)
		}
	case v.Form == Narrow:
		v.Ints = append(v.Ints, from.Ints...)
	case v.Form == Wide:
		v.Decimals = append(v.Decimals, from.Decimals...)
	default:
		v.Floats = append(v.Floats, from.Floats...)
	}
}

func take[T any](into, from []T, rows []uint32) {
	into = into[:len(rows)]
	for i, row := range rows {
		into[i] = from[row]
	}
}

// Append adds a row's text to dst, without an exponent. An exact value gets
// that many places, and more only where it needs them. An empty one adds nothing.
func (v *Vector) Append(dst []byte, row, places int) []byte {
	switch {
	case v.IsEmpty(row):
		return dst
	case v.Form == Float:
		return strconv.AppendFloat(dst, v.Floats[row]+0, 'f', -1, 64) // adding 0 clears the sign of -0
	}
	value := v.Decimal(row).Trim(places)
	dst = value.Append(dst)
	if value.scale == 0 && places > 0 {
		dst = append(dst, '.')
	}
	for range places - value.Scale() {
		dst = append(dst, '0')
	}
	return dst
}
