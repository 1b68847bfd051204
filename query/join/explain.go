package join

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// Explain implements query.Folder. It loads the joined tables, for their statistics.
// Without partials it describes a scan.
func (j *joined) Explain(ctx context.Context, request source.Request, partials []formula.Aggregate) (string, error) {
	handDown := len(partials) > 0 && isRemote(j.tables[0].Source)
	p, err := j.planFold(ctx, request, partials, handDown)
	if err != nil {
		return "", err
	}
	if err := p.prepare(ctx); err != nil {
		return "", err
	}
	if p.empty != "" {
		return "the join is empty, and is not run: " + p.empty + "\n", nil
	}
	if len(partials) > 0 {
		if err := p.chooseSummed(ctx); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	p.describe(&out)
	if handDown {
		handed, err := p.facts().Source.(formula.Folder).Explain(ctx, p.factsRequest(), p.handed)
		if err != nil {
			return "", err
		}
		out.WriteString("the facts are added up by their source, for each key:\n" + strings.TrimRight(handed, "\n") + "\n")
	}
	return out.String(), nil
}

func (p *plan) describe(out *strings.Builder) {
	heads := p.arrange()
	rows, unit := 1.0, "rows per fact"
	if facts := p.facts(); facts.table == nil {
		out.WriteString("1. facts: streamed\n")
	} else {
		rows, unit = float64(facts.passing), "rows"
		fmt.Fprintf(out, "1. facts: %s\n", facts.size())
	}
	for i, m := range p.order {
		var on []string
		for n := range m.own {
			written := Equality{m.from[n].String(), m.own[n].String()}.String()
			if m.isDateKey(n) {
				written = "the latest " + m.own[n].String() + " up to " + m.from[n].String()
			}
			on = append(on, written)
		}
		rows *= m.growth
		fmt.Fprintf(out, "%d. %s on %s: %s, %d keys %s; %s; estimated %s: %s\n", i+2, m.Name, strings.Join(on, " and "),
			m.size(), m.index.distinct, m.layout(), m.method(slices.Contains(heads, m)), unit, roughly(rows))
	}
}

func (m *relation) size() string {
	if m.passing < m.table.rows {
		return fmt.Sprintf("%d of %d rows pass", m.passing, m.table.rows)
	}
	return fmt.Sprintf("%d rows", m.table.rows)
}

func (m *relation) layout() string {
	if m.index.hash == nil {
		return "in an array"
	}
	return "in a hash table"
}

func (m *relation) method(isHead bool) string {
	switch {
	case m.summed && m.apart != nil:
		return fmt.Sprintf("added up first, into %d rows", m.cells.distinct)
	case m.summed && isHead:
		return "added up by key first"
	case m.summed:
		return "added up into " + m.parent().Name
	case !isHead:
		return "looked up once for each row of " + m.parent().Name
	case m.multiplies():
		return "each match listed"
	}
	return "looked up"
}

// roughly prints an estimate with three digits.
func roughly(estimate float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(estimate, 'e', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
