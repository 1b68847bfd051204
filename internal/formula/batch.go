package formula

import (
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A derivedBatch is one worker's view of its source's batches.
type derivedBatch struct {
	source.Batch
	columns []columnSteps
	scope   scope
	// serial counts the batches, so that a column can tell when it is out of date.
	serial int
}

type columnSteps struct {
	derivedColumn
	number numberStep
	text   *keyStep

	// parses is set if the column reads text as numbers. Its scale is then known
	// only from the whole batch, which is kept in all.
	parses bool
	all    source.Numbers
	serial int
	picker sourcekit.Picker
}

func (p *derivation) visitor(visit source.Visit) source.Visit {
	batches := make([]*derivedBatch, max(1, p.request.Workers))
	return func(worker int, batch source.Batch) error {
		if batches[worker] == nil {
			batches[worker] = p.newBatch()
		}
		for _, observer := range p.observers {
			observer.Observe(worker, batch)
		}
		b := batches[worker]
		b.Batch = batch
		b.serial++
		return visit(worker, b)
	}
}

func (p *derivation) newBatch() *derivedBatch {
	b := &derivedBatch{columns: make([]columnSteps, len(p.columns))}
	for i, column := range p.columns {
		steps, maker := &b.columns[i], stepMaker{program: p.program, label: column.name}
		switch steps.derivedColumn = column; {
		case column.formula == nil:
		case column.formula.Type == Number:
			steps.number = maker.wholeNumber(column.formula)
			for n := range column.formula.all() {
				steps.parses = steps.parses || n.Op == OpConvert && n.Type == Number
			}
		default:
			steps.text = &keyStep{text: maker.text(column.formula)}
		}
	}
	return b
}

func (b *derivedBatch) Texts(need int, rows source.Rows) source.Texts {
	column := &b.columns[need]
	if column.formula == nil {
		return b.Batch.Texts(column.need, rows)
	}
	return column.text.texts(b.scope.enter(b.Batch, rows))
}

func (b *derivedBatch) Integers(need int, rows source.Rows) ([]int64, bool) {
	if column := &b.columns[need]; column.formula == nil {
		return b.Batch.Integers(column.need, rows)
	}
	return nil, false
}

func (b *derivedBatch) Spell(need int, rows source.Rows) (dictionary.Keys, bool) {
	if column := &b.columns[need]; column.formula == nil {
		return ability.Spell(b.Batch, column.need, rows)
	}
	return dictionary.Keys{}, false
}

func (b *derivedBatch) Words(need int, rows source.Rows) (words []int64, unsigned, ok bool) {
	if column := &b.columns[need]; column.formula == nil {
		return ability.Words(b.Batch, column.need, rows)
	}
	return nil, false, false
}

func (b *derivedBatch) Identify(need int, rows source.Rows) (ids []uint32, size uint32, ok bool) {
	if column := &b.columns[need]; column.formula == nil {
		return ability.Identify(b.Batch, column.need, rows)
	}
	return nil, 0, false
}

func (b *derivedBatch) Missing() []string        { return ability.Missing(b.Batch) }
func (b *derivedBatch) Defer() *ability.Deferred { return ability.Defer(b.Batch) }

func (b *derivedBatch) Faults(rows source.Rows) []source.Fault {
	return source.RowFaults(b.Batch, rows)
}

func (b *derivedBatch) Sift(need int, accept func(*source.Dict) []bool, mask []uint64) bool {
	column := &b.columns[need]
	return column.formula == nil && ability.Sift(b.Batch, column.need, accept, mask)
}

func (b *derivedBatch) Numbers(need int, rows source.Rows) source.Numbers {
	column := &b.columns[need]
	switch {
	case column.formula == nil:
		return b.Batch.Numbers(column.need, rows)
	case !column.parses:
		return column.number.numbers(b.scope.enter(b.Batch, rows))
	case column.serial != b.serial:
		column.all, column.serial = column.number.numbers(b.scope.enter(b.Batch, nil)), b.serial
	}
	return column.picker.Numbers(column.all, rows)
}

// A keyStep gives text as a batch must: with its faults in the dictionary.
type keyStep struct {
	text   textStep
	copied source.Memo[uint32]
	lexicon
}

func (k *keyStep) texts(s *scope) source.Texts {
	in, faults := k.text.texts(s)
	k.codes = lookUp(k.codes, in.Codes, k.copied.Table(in.Dict, func(code uint32) uint32 { return k.addIn(in.Dict.Text(code), in.Dict.Notation(code)) }))
	for _, fault := range faults {
		k.codes[fault.Row] = k.addFault(in.Dict.Text(in.Codes[fault.Row]), fault.Err)
	}
	return k.result()
}
