package load

import (
	"cmp"
	"errors"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/source"
)

// dateNeeds are two columns for the start of a link, and two for its end.
func (c Columns) dateNeeds() []source.Need {
	need := func(chosen, usual string) source.Need {
		return source.Need{Column: cmp.Or(chosen, usual), Kind: source.Date, Optional: chosen == ""}
	}
	return []source.Need{need(c.From, "from"), need(c.From, "valid_from"), need(c.To, "to"), need(c.To, "valid_to")}
}

// days returns those on which each link holds, or nil if all hold for ever.
func (r *linkReader) days(batch source.Batch) []calendar.Period {
	var columns [4]source.Texts
	isDated := false
	for i := range columns {
		columns[i] = r.texts(batch, firstDateNeed+i)
		isDated = isDated || !areEmpty(columns[i])
	}
	if !isDated {
		return nil
	}
	all := make([]calendar.Period, batch.Len())
	for row := range r.fault.Row {
		var fields [4]string
		for i, column := range columns {
			fields[i] = column.Dict.Text(column.Codes[row])
		}
		days, err := parseDays(fields)
		if err != nil {
			r.fault = source.Fault{Row: row, Err: err}
			break
		}
		all[row] = days
	}
	return all
}

// parseDays takes the fields of [Columns.dateNeeds]. A link from 2026-03 to 2026 holds
// from the first day of the one to the last of the other.
func parseDays(fields [4]string) (calendar.Period, error) {
	from, to, days := cmp.Or(fields[0], fields[1]), cmp.Or(fields[2], fields[3]), calendar.Always
	if fields[1] != "" && fields[1] != from || fields[3] != "" && fields[3] != to {
		return days, errors.New("the link has two starts or two ends; choose their columns with the keys from and to")
	}
	if start, _, ok := calendar.Parse(from); ok {
		days.First = start.First
	}
	if end, _, ok := calendar.Parse(to); ok {
		days.Last = end.Last
	}
	return days, nil
}
