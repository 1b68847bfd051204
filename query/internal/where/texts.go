package where

import (
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A textTester judges each entry of a column's dictionary once.
type textTester struct {
	need  int
	judge judge
	// byYear says that the judge asks for a timestamp's year, which its source's zone decides.
	byYear  bool
	workers []textWorker
}

// A judge is told of a value's fault, and returns it if that leaves it in doubt.
type judge func(value string, fault error) (passes bool, doubt error)

type textWorker struct {
	passes source.Memo[bool]
	// doubtful says that some entry, of any dictionary so far, passed in doubt.
	doubtful bool
}

// testTexts lets through the values for which a judge holds, or with not the others.
func (s *Selector) testTexts(p *pass.Pass, need int, not bool, holds judge) *textTester {
	passes := func(value string, fault error) (bool, error) {
		listed, doubt := holds(value, fault)
		return listed != not, doubt
	}
	t := &textTester{need: need, judge: passes, workers: make([]textWorker, p.Workers())}
	s.testers = append(s.testers, t)
	return t
}

func (t *textTester) judgeEntry(batch source.Batch, dict *source.Dict, code uint32) (passes bool, doubt error) {
	value := dict.Text(code)
	if t.byYear {
		value = filter.InZone(value, sourcekit.NotationOf(batch, dict, code))
	}
	return t.judge(value, dict.Fault(code))
}

func (t *textTester) table(w *textWorker, batch source.Batch, dict *source.Dict) []bool {
	return w.passes.Table(dict, func(code uint32) bool {
		passes, doubt := t.judgeEntry(batch, dict, code)
		w.doubtful = w.doubtful || doubt != nil
		return passes || doubt != nil
	})
}

// sift reports whether the batch did the whole test.
func (t *textTester) sift(c *pass.Cursor, batch ability.Sifter, mask []uint64) bool {
	w := &t.workers[c.Worker]
	return batch.Sift(t.need, func(dict *source.Dict) []bool { return t.table(w, c.Batch, dict) }, mask) && !w.doubtful
}

func (t *textTester) narrow(c *pass.Cursor, rows source.Rows, passed []uint32, doubts *[]source.Fault) []uint32 {
	w, texts := &t.workers[c.Worker], c.Batch.Texts(t.need, rows)
	passes := t.table(w, c.Batch, texts.Dict)
	for i := 0; w.doubtful && i < len(texts.Codes); i++ {
		code := texts.Codes[i]
		if !passes[code] {
			continue
		}
		if _, err := t.judgeEntry(c.Batch, texts.Dict, code); err != nil {
			*doubts = append(*doubts, source.Fault{Row: sourcekit.RowAt(rows, i), Err: err})
		}
	}
	return keep(passed, rows, texts.Codes, passes)
}
