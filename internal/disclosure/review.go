package disclosure

import "github.com/marrow-olap/marrow/internal/cube"

// TestRelated judges what is made of the sums of some cells, for a review that has no
// study. Each cell has consecutive rows, one for each contributor.
func (t *Tester) TestRelated(measures []Amounts, combinations []Combination, starts []uint32, visit func(cell int, s Status)) error {
	shows := table{Table: &Table{}}
	for m := range measures {
		shows.columns = append(shows.columns, Column{Measure: m})
	}
	l := &layout{Study: &Study{Measures: measures, Contributors: make([]uint32, measures[0].Plain.Len())}, tables: []table{shows}}
	var all []derived
	for _, c := range combinations {
		all = append(all, l.combined(c))
	}
	for _, pair := range l.pairs() {
		if d, ok := l.differenceOf(pair); ok {
			all = append(all, d)
		}
	}
	for cell := range len(starts) - 1 {
		from, to := int(starts[cell]), int(starts[cell+1])
		for _, d := range all {
			if d.difference != nil && !common(d.difference.fits[from:to]).isPart() {
				continue
			}
			status, err := t.Test(d.Amounts, from, to)
			if err != nil {
				return err
			}
			visit(cell, status)
		}
	}
	return t.testRests(l, starts, visit)
}

func (t *Tester) testRests(l *layout, starts []uint32, visit func(cell int, s Status)) error {
	columns := l.columns()
	if len(columns) < fewestForRest {
		return nil
	}
	var kinds []kind
	for _, c := range columns {
		kinds = append(kinds, l.kindOf(c))
	}
	j, rows := restJudge{tester: t}, cube.Sequence(len(l.Contributors))
	for cell := range len(starts) - 1 {
		from, to := int(starts[cell]), int(starts[cell+1])
		// Only its own rows tell what is rounding, so that it does not matter which other cells come with it.
		j.identities = newIdentityTester(l, from, to)
		j.start(&gathering{count: to - from, into: rows[:to-from], from: rows[from:to]})
		for m, c := range columns {
			if err := j.add(c, kinds[m], &l.Measures[m], func(uint32) bool { return true }, true); err != nil {
				return err
			}
		}
		v, err := j.verdict()
		if err != nil {
			return err
		}
		visit(cell, v.status)
	}
	return nil
}

func common(fits []fit) fit {
	all := ^fit(0)
	for _, f := range fits {
		all &= f
	}
	return all
}
