package draft

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// The periods that a heading can name, each as its column is then called.
const (
	years    = "year"
	quarters = "quarter"
	months   = "month"
	days     = "day"
)

var (
	monthName = regexp.MustCompile(`^(?i)(jan(uary?|v|vier)?|feb(ruary?)?|fév(r|rier)?|mar(ch|s)?|mär(z)?|mrz|apr(il)?|avr(il)?|ma[iy]|jun[ei]?|juin|jul[iy]?|` +
		`juil(let)?|aug(ust)?|août|sep(t|tember|tembre)?|o[ck]t(ober|obre)?|nov(ember|embre)?|de[cz](ember)?|déc(embre)?|m(0[1-9]|1[0-2]))\.?([ '/-]*(\d\d){1,2})?$`)
	quarterName = regexp.MustCompile(`^(?i)(\d{4}[ -]?)?q[1-4]([ '/-]*(\d\d){1,2})?$`)
	// footnote matches what may follow a period's last digit: 2023p, 2023 (est.), 2023 [note 1], 2023 1).
	footnote   = regexp.MustCompile(`(?i)(\d)(?: ?(?:[pre]|\*+|[¹²³⁴]+\)?|[(\[](?:[a-z\d]|notes? [\d, ]+|(?:prov|prel|est|rev)[a-z]*\.?)[)\]])| \d\))+$`)
	fiscalYear = regexp.MustCompile(`^(?i)(fy ?(\d\d){1,2}|(19|20)\d\d/(\d\d){1,2}|(19|20)\d\d \[yr\d{4}\])$`)
)

func isYear(s string) bool {
	year, err := strconv.Atoi(strings.TrimSpace(s))
	return err == nil && 1700 <= year && year <= 2100
}

// periodOf returns the kind of period that a heading names, or "".
func periodOf(heading string) string {
	heading = footnote.ReplaceAllString(heading, "$1")
	switch {
	case isYear(heading) || fiscalYear.MatchString(heading):
		return years
	case quarterName.MatchString(heading):
		return quarters
	case monthName.MatchString(heading):
		return months
	}
	for _, order := range []source.Order{source.DayFirst, source.MonthFirst} {
		switch date, _ := (&source.Notation{Order: order}).ParseDate("", heading); len(date) {
		case len("2024-03-31"):
			return days
		case len("2024-03"):
			return months
		}
	}
	return ""
}

// A run is the columns from the first that names a kind of period to the table's end.
type run struct {
	kind string
	// row is the one of the header that has the periods, and labels its texts from the run's start.
	row    int
	start  int
	labels []string
}

// findRun takes the commonest kind of period in one row of the header. Longer periods and
// totals may stand among them, and a few others, such as a transitional quarter.
func findRun(labels []string) (r run, ok bool) {
	distinct := map[string]map[string]bool{years: {}, quarters: {}, months: {}, days: {}, "": {}}
	for _, label := range labels {
		distinct[periodOf(label)][label] = true
	}
	r.kind = slices.MaxFunc([]string{days, months, quarters, years}, func(a, b string) int { return len(distinct[a]) - len(distinct[b]) })
	r.start = slices.IndexFunc(labels, func(label string) bool { return periodOf(label) == r.kind })
	if len(distinct[r.kind]) < 2 {
		return r, false
	}
	r.labels = labels[r.start:]
	strangers := 0
	for _, label := range r.labels[:r.end()] {
		if periodOf(label) == "" && !isSubtotal(label) {
			strangers++
		}
	}
	return r, strangers <= r.end()/10
}

// end counts the labels up to the last of the run's own periods.
func (r run) end() int {
	end := len(r.labels)
	for periodOf(r.labels[end-1]) != r.kind {
		end--
	}
	return end
}

func isSubtotal(label string) bool {
	return text.WordForTotalIn(label) != "" || slices.Contains([]string{"h1", "h2", "ytd", "fy", "sum"}, strings.ToLower(label))
}

// leftOut lists the labels that are no periods of the run: those after its last, and those
// that add several up.
func (r run) leftOut() (labels []string) {
	for i, label := range r.labels {
		kind := periodOf(label)
		if kind != r.kind && (i >= r.end() || kind != "" || isSubtotal(label)) && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// findPeriods unpivots the periods that stand as columns. It names no last one, so that
// next year's column counts too, and leaves what is no period to where.
func (d *drafter) findPeriods(ctx context.Context) error {
	rows, err := d.open(ctx, d.facts)
	if err != nil || d.facts.Unpivot != nil {
		return err
	}
	names, err := rows.Columns(ctx, nil)
	if err != nil {
		return err
	}
	for len(names) > 0 && names[len(names)-1] == sheet.Unheaded(len(names)-1) {
		names = names[:len(names)-1]
	}
	headings, err := sheet.HeadingsOf(ctx, rows, nil)
	if err != nil || len(names) == 0 {
		return err
	}
	height := max(1, len(headings[names[0]]))
	for row := range height {
		if r, ok := findRun(labelsIn(row, names, headings)); ok {
			r.row = row
			d.unpivot(r, names, height)
			break
		}
	}
	return nil
}

func labelsIn(row int, names []string, headings sheet.Headings) []string {
	labels := slices.Clone(names)
	for i, name := range names {
		if row < len(headings[name]) {
			labels[i] = headings[name][row]
		}
		labels[i] = text.Clean(labels[i])
	}
	return labels
}

func (d *drafter) unpivot(r run, names []string, height int) {
	u := &combine.Unpivoting{From: text.Clean(names[r.start]), Value: unused("value", names)}
	d.period = unused(r.kind, names)
	for row := range height {
		name := d.period
		if row != r.row {
			name = unused("heading", slices.Concat(names, u.Names))
		}
		u.Names = append(u.Names, name)
	}
	d.facts.Unpivot = u
	const mostLeftOut = 12
	leftOut := r.leftOut()
	if len(leftOut) > mostLeftOut && r.end() < len(r.labels) {
		u.To = text.Clean(names[r.start+r.end()-1])
		d.doubt("many other columns follow the periods, so unpivot ends at %s; change its `to` when a period is added", text.Quote(u.To))
		r.labels = r.labels[:r.end()]
		leftOut = r.leftOut()
	}
	for _, label := range leftOut {
		d.restrict(formula.IsNotText(d.period, label))
	}
}
