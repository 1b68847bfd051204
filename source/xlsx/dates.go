package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

// readStyles finds which styles show a number as a date, and which have an indent.
func (w *workbook) readStyles(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	p, err := w.stream(ctx, name, largestPart)
	if err != nil {
		return err
	}
	styles, codes, err := p.styles()
	isDate := map[int]bool{}
	for id, code := range codes {
		isDate[id] = showsDate(code)
	}
	for _, s := range styles {
		w.isDate = append(w.isDate, isDate[s.format] || codes[s.format] == "" && isBuiltInDate(s.format))
		w.indents = append(w.indents, s.indent)
	}
	return err
}

// A style has the id of a number format.
type style struct {
	format int
	indent uint8
}

// styles returns those of cells, and the codes of the formats that the workbook defines.
func (p *part) styles() (byStyle []style, codes map[int]string, err error) {
	const listDepth = 2
	codes = map[int]string{}
	for list := ""; ; {
		p.began = p.read
		token, err := p.token()
		if errors.Is(err, io.EOF) {
			return byStyle, codes, nil
		} else if err != nil {
			return nil, nil, err
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		id, _ := strconv.Atoi(attribute(start, "numFmtId")) // without one, it is General
		switch name := start.Name.Local; {
		case p.depth == listDepth:
			list = name
		case list == "numFmts" && name == "numFmt":
			codes[id] = attribute(start, "formatCode")
		case list == "cellXfs" && name == "xf":
			byStyle = append(byStyle, style{format: id})
		case list == "cellXfs" && name == "alignment" && len(byStyle) > 0:
			indent, _ := strconv.ParseUint(attribute(start, "indent"), 10, 8) // without one, there is none
			byStyle[len(byStyle)-1].indent = uint8(indent)
		}
	}
}

// isBuiltInDate knows the formats that need no code. Some, such as 34, are a date
// in Japanese and Korean and a time of day in Chinese. A time of day alone is
// below 1, and so stays a number.
func isBuiltInDate(id int) bool {
	within := func(first, last int) bool { return first <= id && id <= last }
	western := within(14, 17) || id == 22
	eastAsian := within(27, 31) || within(34, 36) || within(50, 58)
	thai := within(71, 74) || id == 77 || id == 81
	return western || eastAsian || thai
}

// showsDate reports whether a format's code has a year, month or day. One with
// a unit in brackets, such as [mm] or [h]:mm, shows a duration.
func showsDate(code string) bool {
	parser := nfp.NumberFormatParser()
	var units []string
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			switch token.TType {
			case nfp.TokenTypeElapsedDateTimes:
				return false
			case nfp.TokenTypeDateTimes:
				units = append(units, token.TValue)
			}
		}
	}
	letters := strings.ToLower(strings.Join(units, ""))
	// Beside hours or seconds, m means minutes.
	return strings.ContainsAny(letters, "yd") || strings.Contains(letters, "m") && !strings.ContainsAny(letters, "hs")
}

// dateCell rounds to the second, but not into the next day: a sale at 23:59:59.999 on
// 31 March belongs to March. Only what is closer to midnight is noise from a float.
func dateCell(moment time.Time) cell {
	moment = moment.Round(time.Millisecond)
	if rounded := moment.Round(time.Second); rounded.Day() == moment.Day() {
		moment = rounded
	}
	return cell{text: strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")}
}

// isoCell reads a cell of the type "d" as it would read if stored as a number:
// 2024-03-31T00:00:00Z is 2024-03-31, and 18:00:00 is 0.75.
func (w *workbook) isoCell(stored string) cell {
	// Some programs put a time of day on the day before the first, 1899-12-31.
	const firstYear = 1900
	for _, layout := range isoLayouts {
		moment, err := time.Parse(layout, stored)
		if err != nil {
			continue
		}
		year, month, day := moment.Date()
		if year == 0 || year == firstYear-1 && month == time.December && day >= 30 {
			elapsed := moment.Sub(time.Date(year, month, day, 0, 0, 0, 0, moment.Location()))
			return w.numberCell(strconv.FormatFloat(elapsed.Hours()/24, 'f', -1, 64), noStyle)
		}
		return dateCell(moment)
	}
	return cell{text: stored}
}

const noStyle = -1

var isoLayouts = []string{
	time.DateOnly, "2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04", "2006-01-02T15:04Z07:00", "2006-01-02Z07:00",
	time.TimeOnly, "15:04:05Z07:00", "T15:04:05", "15:04",
}
