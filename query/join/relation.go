package join

import "github.com/marrow-olap/marrow/source"

// A relation is a table's part in one scan of a join.
type relation struct {
	*Join
	store  *store
	header []string
	needs  []source.Need

	// inner is set for the facts, and for each table that drops what it does not
	// match and depends on such tables alone. They can be joined in any order.
	inner bool
	// links are the equalities, its own column first where it has one in them.
	links []link
	// keys are an inner relation's columns that must equal others, one for each class.
	keys []classKey
	// twins are pairs of its own needs that must be equal.
	twins [][2]int
	// wanted is [source.Request.Wanted], as far as it concerns this table.
	wanted [][]condition

	// table is nil for facts that are streamed.
	table   *table
	columns []*column
	// states has an entry for each row, the spare ones included.
	states  []fate
	passing int

	// own[i] must equal from[i], which belongs to a relation earlier in the order.
	own, from []ref
	index     *compound
	// growth is the estimate of how many rows come out for each that goes in.
	growth float64

	// summed is set where the rows are added up into cells, in place of being listed.
	// The rows of a cell agree in the key, and in the columns that are kept apart.
	summed bool
	apart  []ref
	cells  *index
	// followers are resolved with this relation's rows, and take no step of their own.
	followers []*relation
	// matches holds this relation's row for each row of the relation that it follows.
	matches []uint32
	// rows holds this relation's row for each position of its step.
	step *step
	rows []uint32
}

// A ref is one of a relation's needs.
type ref struct {
	relation *relation
	need     int
}

// A link is an equality of two columns.
type link [2]ref

func (m *relation) need(need source.Need) ref {
	for i := range m.needs {
		if m.needs[i] == need {
			return ref{m, i}
		}
	}
	m.needs = append(m.needs, need)
	return ref{m, len(m.needs) - 1}
}

func (r ref) column() *column { return r.relation.columns[r.need] }

func (r ref) name() string { return r.relation.needs[r.need].Column }

func (r ref) String() string { return r.relation.Name + "." + r.name() }

// parent is the relation that all of this one's keys come from, if it is just one.
func (m *relation) parent() *relation {
	for _, r := range m.from {
		if r.relation != m.from[0].relation {
			return nil
		}
	}
	return m.from[0].relation
}

// multiplies reports whether a fact can match several rows.
func (m *relation) multiplies() bool { return m.index.repeats }

// family lists the relation and all that follow it, each before its own followers.
func (m *relation) family() relations {
	family := relations{m}
	for i := 0; i < len(family); i++ {
		family = append(family, family[i].followers...)
	}
	return family
}

func columnsOf(refs []ref) []*column {
	columns := make([]*column, len(refs))
	for i, r := range refs {
		columns[i] = r.column()
	}
	return columns
}
