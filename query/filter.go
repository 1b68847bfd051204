package query

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// add makes the test for a filter.
func (v *sieve) add(s *scan, f Filter) error {
	if f.isRange() && len(f.Values) > 0 {
		return errors.New("a filter has either values or a range")
	}
	f.Values = slices.Clone(f.Values)
	for i, value := range f.Values {
		f.Values[i] = text.Clean(value)
	}
	d := s.declaredDimension(f.Name)
	switch {
	case d == nil && f.isRange():
		return v.addRange(s, f, f.Name)
	case d == nil && slices.ContainsFunc(f.Values, isDate):
		v.addDatesAndCodes(s, f, f.Name, implied.Shape{Case: implied.Keep})
	case d == nil:
		v.addList(s, f)
	case len(d.Calendar) > 0 && f.isRange():
		return v.addPeriodRange(s, f, d.columns()[0], d.shape)
	case len(d.Calendar) > 0:
		return v.addPeriods(s, f, d.columns()[0], d.shape)
	case f.isRange() && len(d.Levels) > 0:
		return errors.New("levels have no order; put the range on one of their columns")
	case f.isRange():
		return v.addRange(s, f, d.columns()[0])
	case d.isDeclared():
		return v.addDeclaredMembers(s, f, d)
	case d.isFlat() && slices.ContainsFunc(f.Values, isDate) && !slices.Contains(f.Values, d.shape.Root()):
		v.addDatesAndCodes(s, f, d.columns()[0], d.shape)
	default:
		v.addFoundMembers(s, f, d)
	}
	return nil
}

// addList tests a column against a list of texts.
func (v *sieve) addList(s *scan, f Filter) {
	w, need := v.watch(f, implied.Keep), s.request.Need(f.Name, source.Text)
	w.column = f.Name
	v.tests = append(v.tests, newTextTest(s, need, func(value string, fault error) (bool, error) {
		return w.hasText(value) != f.Not, fault
	}))
	// Rows that a negated list rejects must still be seen, to tell whether its values occur.
	if values := w.hints(); !f.Not && len(values) > 0 {
		v.conditions = append(v.conditions, source.Condition{Need: need, Values: values})
	}
}

func (v *sieve) addDeclaredMembers(s *scan, f Filter, d *dimension) error {
	under := make([]bool, d.graph.Len())
	var spans []graph.Span
	for _, value := range f.Values {
		codes, err := d.lookUp(d.graph, value)
		for _, code := range codes {
			if spans, err = d.graph.Under(code, spans); err != nil {
				break
			}
			for _, span := range spans {
				for code := span.From; code < span.To; code++ {
					under[code] = true
				}
			}
		}
		if err != nil {
			return err
		}
	}
	v.tests = append(v.tests, newMemberTest(s, d, func(m member) bool { return under[m.code] != f.Not }))
	return nil
}

func (v *sieve) addFoundMembers(s *scan, f Filter, d *dimension) {
	for i, value := range f.Values {
		if value == "" || d.Separator != "" { // ids have no spaces around the mark
			f.Values[i] = d.spelled(value)
		}
	}
	w := v.watch(f, d.shape.Case)
	if d.isFlat() {
		w.column = d.columns()[0]
	}
	hasRoot := w.has(d.shape.Root())
	v.tests = append(v.tests, newMemberTest(s, d, func(m member) bool {
		listed := hasRoot
		for _, id := range m.path {
			listed = w.has(id) || listed
		}
		return listed != f.Not
	}))
}

// lookUp returns the members that a job names, by id or else by label.
func (d *dimension) lookUp(g *graph.Graph, name string) ([]uint32, error) {
	codes := g.Match(text.Clean(name), false)
	if len(codes) == 0 && d.MatchLabel {
		codes = g.Match(text.Clean(name), true)
	}
	if len(codes) == 1 && g.Hidden(codes[0]) {
		var bearers []uint32
		for _, bearer := range g.Parents(codes[0]) {
			bearers = append(bearers, bearer.Member)
		}
		return bearers, nil
	}
	if len(codes) == 0 {
		return nil, &noMemberError{name, d.Name, g}
	}
	return codes, nil
}

// A noMemberError searches for the nearest name only if it is read.
type noMemberError struct {
	name, dimension string
	members         *graph.Graph
}

func (e *noMemberError) Error() string {
	return fmt.Sprintf("%s is no member of %s%s", text.Quote(e.name), e.dimension, text.Suggest(e.name, e.members.IDs()))
}

// A textTest judges each entry of a column's dictionary once.
type textTest struct {
	need    int
	judge   judge
	workers []textTester
}

// A judge is told of a value's fault, and returns it if that leaves it in doubt.
type judge func(value string, fault error) (passes bool, doubt error)

type textTester struct {
	passes source.Memo[bool]
	// doubtful says that some entry, of any dictionary so far, passed in doubt.
	doubtful bool
}

func newTextTest(s *scan, need int, judge judge) *textTest {
	return &textTest{need: need, judge: judge, workers: make([]textTester, s.options.Threads)}
}

func (t *textTest) table(w *textTester, dict *source.Dict) []bool {
	return w.passes.Table(dict, func(code uint32) bool {
		passes, doubt := t.judge(dict.Text(code), dict.Fault(code))
		w.doubtful = w.doubtful || doubt != nil
		return passes || doubt != nil
	})
}

// sift reports whether the batch did the whole test.
func (t *textTest) sift(r *reader, batch siftingBatch, mask []uint64) bool {
	w := &t.workers[r.worker]
	return batch.Sift(t.need, func(dict *source.Dict) []bool { return t.table(w, dict) }, mask) && !w.doubtful
}

func (t *textTest) narrow(r *reader, rows source.Rows, passed []uint32, doubts *[]source.Fault) []uint32 {
	w, texts := &t.workers[r.worker], r.batch.Texts(t.need, rows)
	passes := t.table(w, texts.Dict)
	for i := 0; w.doubtful && i < len(texts.Codes); i++ {
		if code := texts.Codes[i]; passes[code] {
			if _, doubt := t.judge(texts.Dict.Text(code), texts.Dict.Fault(code)); doubt != nil {
				*doubts = append(*doubts, source.Fault{Row: rowAt(rows, i), Err: doubt})
			}
		}
	}
	return keep(passed, rows, texts.Codes, passes)
}

// keep fills passed with the rows whose code passes, without a branch to mispredict.
func keep(passed []uint32, rows source.Rows, codes []uint32, passes []bool) []uint32 {
	if rows == nil {
		rows = cube.Sequence(len(codes))
	}
	passed, n := passed[:len(codes)], 0
	for i, code := range codes {
		passed[n] = rows[i]
		n += asInt(passes[code])
	}
	return passed[:n]
}

func asInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A memberTest judges each member of a dimension once. A fact that names no
// member passes, so that the dimension drops or refuses it.
type memberTest struct {
	dimension *dimension
	judge     func(member) bool
	passes    [][]bool // by worker, and then by id plus 1
}

func newMemberTest(s *scan, d *dimension, judge func(member) bool) *memberTest {
	return &memberTest{d, judge, make([][]bool, s.options.Threads)}
}

func (t *memberTest) narrow(r *reader, rows source.Rows, passed []uint32, _ *[]source.Fault) []uint32 {
	ids, _ := t.dimension.encode(r, rows)
	passes := t.passes[r.worker]
	if passes == nil {
		passes = []bool{true}
	}
	for _, m := range t.dimension.known()[len(passes)-1:] {
		passes = append(passes, t.judge(m))
	}
	t.passes[r.worker] = passes
	for i, id := range ids {
		if ids[i] = id&^troubled + 1; ids[i] > noMember {
			ids[i] = 0
		}
	}
	return keep(passed, rows, ids, passes)
}
