package factory

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
)

// FromLabels builds a flat frame of the values that rows have.
func FromLabels[Row any](name string, rows []Row, label func(Row) string, options ...Option) (*frame.Frame, error) {
	return fromValues(name, rows, label, implied.Shape{}, options)
}

// FromPrefixes builds a frame of codes, each under its first so many characters.
// With lengths 2 and 3, the code 0111 lies under 011, which lies under 01.
func FromPrefixes[Row any](name string, rows []Row, code func(Row) string, lengths []int, options ...Option) (*frame.Frame, error) {
	if len(lengths) == 0 {
		return nil, fmt.Errorf("%s: there are no prefix lengths", name)
	}
	return fromValues(name, rows, code, implied.Shape{Prefixes: slices.Clone(lengths)}, options)
}

// FromPaths builds a frame of paths. With the separator ":", Costs:Travel:Air
// lies under Costs:Travel, which lies under Costs.
func FromPaths[Row any](name string, rows []Row, path func(Row) string, separator string, options ...Option) (*frame.Frame, error) {
	if separator == "" {
		return nil, fmt.Errorf("%s: the separator is empty", name)
	}
	return fromValues(name, rows, path, implied.Shape{Separator: separator}, options)
}

// A Period is a level of a calendar.
type Period string

// The periods, whose bones are such as 2024, 2024-Q1, 2024-03, 2024-W13 and 2024-03-31.
// Weeks are ISO weeks in ISO years, and do not go with quarters or months.
const (
	Year    Period = "year"
	Quarter Period = "quarter"
	Month   Period = "month"
	Week    Period = "week"
	Day     Period = "day"
)

// FromDates builds a calendar of the periods in which the rows' dates fall, each
// in its own zone. Whatever the finest period, a fact can name it by a day in
// the form [time.DateOnly].
func FromDates[Row any](name string, rows []Row, date func(Row) time.Time, periods []Period, options ...Option) (*frame.Frame, error) {
	if date == nil {
		return nil, fmt.Errorf("%s: %w", name, errNilFunction)
	}
	if len(periods) == 0 {
		return nil, fmt.Errorf("%s: the calendar has no periods", name)
	}
	var shape implied.Shape
	for _, period := range periods {
		shape.Calendar = append(shape.Calendar, string(period))
	}
	return fromValues(name, rows, func(row Row) string { return date(row).Format(time.DateOnly) }, shape, options)
}

func fromValues[Row any](name string, rows []Row, valueOf func(Row) string, shape implied.Shape, options []Option) (*frame.Frame, error) {
	if valueOf == nil {
		return nil, fmt.Errorf("%s: %w", name, errNilFunction)
	}
	s, err := settle(spelledOut, shape, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var paths [][]string
	var firstRows []int
	ids := map[string]string{} // of each value's bone
	for i, row := range rows {
		value := valueOf(row)
		if _, seen := ids[value]; seen {
			continue
		}
		path, err := pathOf(s.Shape, value)
		if err != nil {
			return nil, blame(name, i, err)
		}
		ids[value], paths, firstRows = path[len(path)-1], append(paths, path), append(firstRows, i)
	}
	g, _, err := s.Seal(name, paths)
	if fault, ok := errors.AsType[*implied.PathError](err); ok {
		return nil, blame(name, firstRows[fault.Index], inGo(err))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return (*frame.Frame)(g.WithNaming(naming(s.Shape, ids))), nil
}

// pathOf returns a path that is not empty.
func pathOf(shape implied.Shape, value string) ([]string, error) {
	path, isTotal, err := shape.Path([]string{value})
	if isTotal {
		return nil, fmt.Errorf("%s reads like a total, which would count twice; leave the row out, or rename the value", text.Quote(value))
	}
	return path, err
}

// naming lets facts name bones by values such as those that the frame was made of.
// The ids lead from each of those to its bone.
func naming(shape implied.Shape, ids map[string]string) graph.Naming {
	aliases := map[string]string{}
	for value, id := range ids {
		if text.Clean(value) != id {
			aliases[text.Clean(value)] = id
		}
	}
	respell := func(value string) string {
		if path, err := pathOf(shape, value); err == nil {
			return path[len(path)-1]
		}
		return value
	}
	return graph.Naming{Aliases: aliases, Respell: respell, Dates: len(shape.Calendar) > 0}
}
