package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// The names that give away a column of units, and the amounts that are given in them.
// So sum(pieces) is left alone beside a currency, and so is sum(amount * rate).
var (
	currencyColumns = []string{"currency", "ccy"}
	unitColumns     = append([]string{"unit", "unit_measure", "uom", "scenario"}, currencyColumns...)
	amountColumns   = []string{"amount", "value", "obs_value"}
	moneyColumns    = []string{"revenue", "sales", "cost", "price", "balance", "debit", "credit"}
)

// A UnitError says that a cell would take values from two members that may not be added.
type UnitError struct {
	// Dimension is empty if the job declares none for the Column.
	Dimension, Column string
	// Settled says that the dimension has additive: false.
	Settled bool

	aggregate formula.Aggregate
	members   [2]string
}

func (e *UnitError) Error() string {
	mixed := fmt.Sprintf("%s would take both %s and %s of %s into one cell", e.aggregate, text.Quote(e.members[0]), text.Quote(e.members[1]), text.Quote(e.Column))
	if e.Settled {
		return fmt.Sprintf("%s, whose dimension says additive: false; name one of them in where, or add it to by: %s", mixed, e.Dimension)
	}
	line := fmt.Sprintf("%s: {additive: false}", e.Column)
	if e.Dimension != "" {
		line = fmt.Sprintf("additive: false on %s", e.Dimension)
	}
	return fmt.Sprintf("%s; if they may be added, say additive: true; else convert them, name one in where, or keep them apart in by, with this under dimensions: %s", mixed, line)
}

func (f *facts) guardUnits(t *table.Plan) error {
	for _, d := range f.Declared {
		if d.NeverAdded() {
			guardApart(t, d, UnitError{Dimension: d.Name, Settled: true}, func(formula.Aggregate) bool { return true })
		}
	}
	for _, name := range unitColumns {
		inUnits := func(a formula.Aggregate) bool { return f.isAmount(a, slices.Contains(currencyColumns, name)) }
		if !slices.ContainsFunc(t.Formulas.Aggregates, inUnits) {
			continue
		}
		for _, column := range f.columnsNamed(name) {
			if err := f.guardColumn(t, column, inUnits); err != nil {
				return err
			}
		}
	}
	return nil
}

func takesValues(a formula.Aggregate) bool {
	return a.Func != formula.Count && a.Func != formula.Distinct
}

func (f *facts) isAmount(a formula.Aggregate, underCurrency bool) bool {
	if !takesValues(a) || a.Value.Op != formula.OpColumn {
		return false
	}
	name := bareName(a.Value.Text)
	return slices.Contains(amountColumns, name) || underCurrency && slices.Contains(moneyColumns, name) || f.origins().Of(a.Value.Text).Unpivoted
}

// bareName leaves out the name of a joined table.
func bareName(column string) string {
	return text.Caseless(text.Clean(column[strings.LastIndexByte(column, '.')+1:]))
}

// columnsNamed lists the readable columns of a name. A join lists each with its table's
// name too. There the facts' own currency goes before that of a table of rates.
func (f *facts) columnsNamed(name string) []string {
	var plain, qualified []string
	for _, column := range f.columns() {
		switch {
		case bareName(column) != name:
		case strings.Contains(column, "."):
			qualified = append(qualified, column)
		default:
			plain = append(plain, column)
		}
	}
	switch {
	case len(plain) == 0:
	case len(qualified) > 1 && f.has("facts."+name):
		plain = []string{"facts." + name}
	case len(qualified) > 1:
		plain = qualified
	}
	return slices.DeleteFunc(plain, func(column string) bool { return !f.has(column) || f.origins().Of(column).Denied })
}

// guardColumn keeps a column's values apart, until a dimension over it says whether they may be added.
func (f *facts) guardColumn(t *table.Plan, column string, inUnits func(formula.Aggregate) bool) (err error) {
	var key *members.Dimension
	var blame UnitError
	for _, d := range f.Dimensions {
		if !slices.ContainsFunc(d.Columns(), func(own string) bool { return sourcekit.SameColumn(own, column) }) {
			continue
		}
		isDeclared := slices.Contains(f.Declared, d)
		if d.Additive != nil || t.ShowsOnlyLeaves(d) {
			return nil
		}
		// A flat dimension that only another table shows would bring its checks to this one's facts.
		if len(d.Columns()) == 1 && key == nil && (isDeclared || t.AxisNamed(d.Name) >= 0) {
			key = d
		}
		if isDeclared {
			blame.Dimension = d.Name
		}
	}
	if key == nil {
		key, err = f.Unnamed(column)
	}
	if err == nil {
		guardApart(t, key, blame, inUnits)
	}
	return err
}

// guardApart stops a table in which some of the aggregates would mix two members of a dimension.
func guardApart(t *table.Plan, d *members.Dimension, blame UnitError, applies func(formula.Aggregate) bool) {
	if t.ShowsOnlyLeaves(d) {
		return
	}
	var paths []string
	byPath := map[string][]int{}
	for i, a := range t.Formulas.Aggregates {
		if name := derive.PathName(a); takesValues(a) && applies(a) {
			paths, byPath[name] = scan.Union(paths, name), append(byPath[name], i)
		}
	}
	blame.Column = d.ColumnNames()
	for _, name := range paths {
		t.AddGuard(unitGuard(t, d, blame, byPath[name]))
	}
}

func unitGuard(t *table.Plan, d *members.Dimension, blame UnitError, aggregates []int) table.Guard {
	g := table.Guard{Key: d, Aggregates: aggregates}
	for _, a := range aggregates {
		g.Partials = append(g.Partials, t.Presence(a))
	}
	g.Judge = func(bound *table.Table, p *pass.Pass) *roll.Trailing {
		if d.Encoder(p).Known().Len() < 2 {
			return nil
		}
		units := bound.Members(d)
		return &roll.Trailing{Size: units.Len(), Reduce: func(_ []cube.State, runs *roll.Runs) error {
			for i, a := range aggregates {
				if pair, ok := firstMixed(runs, runs.States[i].(*state.Numbers), units); ok {
					mixed := blame
					mixed.aggregate, mixed.members = t.Formulas.Aggregates[a], pair
					return t.Fail(&mixed)
				}
			}
			return nil
		}}
	}
	return g
}

// firstMixed returns two units that both bring a value to one cell.
func firstMixed(runs *roll.Runs, values *state.Numbers, units *graph.Graph) (pair [2]string, ok bool) {
	for cell := range len(runs.Starts) - 1 {
		found := 0
		for entry := int(runs.Starts[cell]); entry < int(runs.Starts[cell+1]); entry++ {
			if values.Values.IsEmpty(entry) || values.Op == state.Count && values.Values.Ints[entry] == 0 {
				continue
			}
			pair[found] = units.ID(runs.IDs[entry])
			found++
			if found == len(pair) {
				return pair, true
			}
		}
	}
	return pair, false
}
