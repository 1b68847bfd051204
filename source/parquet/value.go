package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/digits"
	"github.com/marrow-olap/marrow/internal/sourcekit/floats"
	"github.com/marrow-olap/marrow/internal/sourcekit/typed"
)

// This file reads one value from its bytes. The loops over whole columns come
// here only for what is new or rare.

func (t *valueType) isNumber() bool { return t.meaning >= isBoolean && t.meaning <= isFloat }

func (t *valueType) isInteger() bool { return t.meaning == isSigned || t.meaning == isUnsigned }

func (t *valueType) isCalendar() bool { return t.meaning == isDate || t.meaning == isTimestamp }

func signed(raw []byte) int64 {
	if len(raw) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(raw)))
	}
	return int64(binary.LittleEndian.Uint64(raw))
}

// exact reads a number that is not a float. It fails past 38 digits.
func (t *valueType) exact(raw []byte) (decimal.Decimal, error) {
	switch {
	case t.meaning == isBoolean:
		return decimal.New(int64(raw[0]), 0), nil
	case t.meaning == isSigned:
		return decimal.New(signed(raw), t.scale), nil
	case t.meaning == isUnsigned:
		return decimal.FromWords(0, uint64(signed(raw))&(1<<(8*len(raw))-1), 0)
	case len(raw) > 16:
		return decimal.FromBig(bigEndian(raw), t.scale)
	}
	high, low := bigEndianWords(raw)
	return decimal.FromWords(high, low, t.scale)
}

// bigEndianWords reads two's complement of up to 16 bytes.
func bigEndianWords(raw []byte) (high int64, low uint64) {
	if size := len(raw); size > 8 {
		return int64(binary.BigEndian.Uint64(raw)) >> (8 * uint(16-size)), binary.BigEndian.Uint64(raw[size-8:])
	}
	for _, b := range raw {
		low = low<<8 | uint64(b)
	}
	unused := 8 * uint(8-len(raw))
	value := int64(low) << unused >> unused
	return value >> 63, uint64(value)
}

// bigEndian reads two's complement of any length but 0.
func bigEndian(raw []byte) *big.Int {
	n := new(big.Int).SetBytes(raw)
	return n.Sub(n, new(big.Int).Lsh(big.NewInt(int64(raw[0]>>7)), uint(8*len(raw))))
}

// float reads any number, as nearly as a float can.
func (t *valueType) float(raw []byte) float64 {
	if t.meaning != isFloat {
		if exact, err := t.exact(raw); err == nil {
			return exact.Float64()
		}
		digits, _ := new(big.Float).SetInt(bigEndian(raw)).Float64()
		return digits / math.Pow10(t.scale)
	}
	switch len(raw) {
	case 2:
		return floats.Widen(float32(halfFloat(binary.LittleEndian.Uint16(raw))))
	case 4:
		return floats.Widen(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(raw))
}

func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// instant reads a date, a time or a timestamp, in the source's zone if it has one.
func (t *valueType) instant(raw []byte) time.Time {
	if t.zone != nil {
		return t.instantInUTC(raw).In(t.zone)
	}
	return t.instantInUTC(raw)
}

func (t *valueType) instantInUTC(raw []byte) time.Time {
	const julianEpoch = 2440588
	switch {
	case t.meaning == isDate:
		return time.Unix(signed(raw)*typed.SecondsPerDay, 0).UTC()
	case t.stored == format.Int96:
		return time.Unix((signed(raw[8:])-julianEpoch)*typed.SecondsPerDay, signed(raw[:8])).UTC()
	}
	ticks, perSecond := signed(raw), int64(time.Second/t.unit)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(t.unit)).UTC()
}

// print spells a value out. Text is not yet checked or trimmed.
func (t *valueType) print(raw []byte) string {
	if len(raw) == 0 {
		return ""
	}
	switch t.meaning {
	case isText:
		return string(raw)
	case isBoolean:
		return strconv.FormatBool(raw[0] != 0)
	case isFloat:
		return typed.PrintFloat(t.float(raw))
	case isDate:
		return t.instant(raw).Format(time.DateOnly)
	case isTime:
		return t.instant(raw).Format(time.TimeOnly + ".999999999")
	case isTimestamp:
		return t.instant(raw).Format(time.DateTime + ".999999999")
	}
	if t.isID() {
		return string(t.appendID(make([]byte, 0, 36), raw))
	}
	if exact, err := t.exact(raw); err == nil && t.trimmed {
		return exact.Trim(t.places).String()
	} else if err == nil {
		return exact.String()
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.scale)), nil)
	return new(big.Rat).SetFrac(bigEndian(raw), power).FloatString(t.scale)
}

// isID reports whether the values are whole numbers or UUIDs, of which there may be millions.
func (t *valueType) isID() bool {
	return t.meaning == isUUID || t.isInteger() && t.scale == 0 && t.places == 0
}

// appendID is print for such a value.
func (t *valueType) appendID(dst, raw []byte) []byte {
	switch {
	case len(raw) == 0:
		return dst
	case t.meaning == isSigned:
		return digits.Shared().Append(dst, signed(raw))
	case t.meaning == isUnsigned:
		return strconv.AppendUint(dst, uint64(signed(raw))&(1<<(8*len(raw))-1), 10)
	}
	var printed [36]byte
	for i, at := range [...]uint8{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34} {
		*(*[2]byte)(printed[at:]) = hexDigits[raw[i]]
	}
	printed[8], printed[13], printed[18], printed[23] = '-', '-', '-', '-'
	return append(dst, printed[:]...)
}

var hexDigits = func() (all [256][2]byte) {
	for b := range all {
		hex.Encode(all[b][:], []byte{byte(b)})
	}
	return all
}()

// printsPoint reports whether the texts have a decimal point, whatever mark their file's notation has.
func (t *valueType) printsPoint() bool { return t.meaning == isFloat || t.scale > 0 }
