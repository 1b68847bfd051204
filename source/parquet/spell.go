package parquet

import (
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// Spell implements [ability.Speller], for the pages that have no dictionary.
func (b *batch) Spell(index int, rows source.Rows) (dictionary.Keys, bool) {
	n := &b.needs[index]
	t, c := &n.texts, n.column
	least := ability.ManyTexts
	if c.meaning != isText {
		least *= 4 // printing each row's value costs as much as a few cache misses
	}
	if n.Kind != source.Text || t.table.Len() < least || t.dict.HasNotations() || c.meaning != isText && !c.isID() {
		return dictionary.Keys{}, false
	}
	p := n.pick(rows)
	if len(p.indices) == 0 || n.page.usesDictionary {
		return dictionary.Keys{}, false
	}
	if c.meaning == isText {
		return sourcekit.CleanKeys(t.keysOf(p), &t.spelled)
	}
	for _, index := range p.indices {
		t.spelled.Close(c.appendID(t.spelled.Open(), p.at(p.base+index)))
	}
	return t.spelled.Take(), true
}

func (t *textReader) keysOf(p pick) dictionary.Keys {
	t.spans = sized(t.spans, len(p.indices))
	for i, index := range p.indices {
		t.spans[i] = p.span(p.base + index)
	}
	return dictionary.Keys{Data: p.data, Spans: t.spans}
}
