package parquet

import (
	"errors"
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// A column is a leaf of the file's schema, or a folder in its path.
type column struct {
	name string
	valueType
	// level is the definition level of a value that is not null.
	level int
	// problem says why the column cannot be read. It is an error only if needed.
	problem error
	// constant is the page of a column that is not in the file.
	constant *page
}

// A valueType is how a column's values are stored, and what they mean.
type valueType struct {
	// inUTC marks timestamps that are instants. Zone, unless nil, is where their clock is read.
	inUTC  bool
	zone   *time.Location
	stored format.Type
	// width is the bytes in a value, or 0 where that varies.
	width   int
	meaning meaning
	// scale is a decimal's, and unit is that of a time or timestamp.
	scale int
	unit  time.Duration
	// trimmed has a decimal print without trailing zeros, but for its first places.
	trimmed bool
	places  int
}

type meaning uint8

const (
	isText meaning = iota
	isBoolean
	isSigned // an integer, or a decimal held in one
	isUnsigned
	isBigEndian // a decimal held in bytes
	isFloat
	isDate
	isTime
	isTimestamp
	isUUID
)

const deepestSchema = 100

var errSchema = damaged("its schema makes no sense")

// leaves lists the schema's columns. A field of a struct is named parent.field.
func leaves(schema []format.SchemaElement) ([]column, error) {
	type group struct {
		column
		children int32
	}
	if len(schema) == 0 {
		return nil, errSchema
	}
	var columns []column
	open := []group{{children: schema[0].NumChildren.V}}
	for _, element := range schema[1:] {
		if len(open) == 0 || len(open) > deepestSchema {
			return nil, errSchema
		}
		parent := &open[len(open)-1]
		parent.children--
		c := parent.child(element)
		if children := element.NumChildren.V; children > 0 {
			c.name += "."
			open = append(open, group{c, children})
		} else {
			var err error
			c.valueType, err = typeOf(element)
			c.problem = errors.Join(c.problem, err)
			columns = append(columns, c)
		}
		for len(open) > 0 && open[len(open)-1].children == 0 {
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 && len(schema) > 1 {
		return nil, errSchema
	}
	return columns, nil
}

func (c column) child(element format.SchemaElement) column {
	c.name += element.Name
	if element.RepetitionType.V != format.Required {
		c.level++
	}
	if element.RepetitionType.V == format.Repeated {
		c.problem = errors.New("it is part of a list or a map; write it with one value per row")
	}
	return c
}

var storedTypes = [...]valueType{
	format.Boolean:           {width: 1, meaning: isBoolean},
	format.Int32:             {width: 4, meaning: isSigned},
	format.Int64:             {width: 8, meaning: isSigned},
	format.Int96:             {width: 12, meaning: isTimestamp, inUTC: true},
	format.Float:             {width: 4, meaning: isFloat},
	format.Double:            {width: 8, meaning: isFloat},
	format.ByteArray:         {meaning: isText},
	format.FixedLenByteArray: {meaning: isText},
}

func typeOf(element format.SchemaElement) (valueType, error) {
	stored, known := element.Type.Get()
	if !known || stored < 0 || int(stored) >= len(storedTypes) {
		return valueType{}, errSchema
	}
	t := storedTypes[stored]
	if t.stored = stored; stored == format.FixedLenByteArray {
		if t.width = int(element.TypeLength.V); t.width <= 0 {
			return t, errSchema
		}
	}
	if element.ConvertedType.Valid && element.ConvertedType.V == deprecated.Interval {
		return t, errors.New("it holds intervals; write them as numbers")
	}
	if logical := logicalType(element); logical != nil && !t.annotate(logical) {
		return t, fmt.Errorf("its type, %s stored as %s, is not supported", logical, stored)
	}
	return t, nil
}

// annotate gives the type its meaning, and reports whether that is one we read.
func (t *valueType) annotate(logical format.LogicalTypeValue) bool {
	const largestScale = 76 // as in Arrow's widest decimal
	inInteger, inBytes := t.meaning == isSigned, t.meaning == isText
	switch logical := logical.(type) {
	case *format.NullType:
		return true
	case *format.StringType, *format.EnumType, *format.JsonType:
		return inBytes
	case *format.IntType:
		if !logical.IsSigned {
			t.meaning = isUnsigned
		}
		return inInteger
	case *format.DecimalType:
		if t.scale = int(logical.Scale); inBytes {
			t.meaning = isBigEndian
		}
		return (inInteger || inBytes) && t.scale >= 0 && t.scale <= largestScale
	case *format.DateType:
		t.meaning = isDate
		return t.stored == format.Int32
	case *format.TimeType:
		return t.setUnit(isTime, logical.Unit) && inInteger
	case *format.TimestampType:
		t.inUTC = logical.IsAdjustedToUTC
		return t.setUnit(isTimestamp, logical.Unit) && t.stored == format.Int64
	case *format.UUIDType:
		t.meaning = isUUID
		return t.width == 16
	case *format.Float16Type:
		t.meaning = isFloat
		return t.width == 2
	}
	return false
}

func (t *valueType) setUnit(m meaning, unit format.TimeUnit) bool {
	if unit.Value != nil {
		t.meaning, t.unit = m, unit.Value.Duration()
	}
	return unit.Value != nil
}

// logicalType also understands the converted types of older writers.
func logicalType(element format.SchemaElement) format.LogicalTypeValue {
	if element.LogicalType.Value != nil || !element.ConvertedType.Valid {
		return element.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch element.ConvertedType.V {
	case deprecated.Decimal:
		return &format.DecimalType{Scale: element.Scale.V, Precision: element.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{}
	}
	return nil
}
