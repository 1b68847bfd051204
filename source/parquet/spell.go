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
	if n.Kind != source.Text || !t.hasMany() || t.dict.HasNotations() || n.unmixer != nil || c.meaning != isText && !c.isID() {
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

// hasMany reports whether the column has too many values for a dictionary, or is bound to: among
// fewer than [ability.ManyTexts], over a tenth of a full batch would repeat an earlier one.
func (t *textReader) hasMany() bool {
	return t.table.Len() >= ability.ManyTexts || t.added >= batchRows && 10*t.table.Len() > 9*t.added
}

func (t *textReader) keysOf(p pick) dictionary.Keys {
	if p.isWhole() && p.width == 0 {
		return dictionary.Keys{Data: p.data, Spans: p.spans[p.base:][:len(p.indices)]}
	}
	t.spans = sized(t.spans, len(p.indices))
	for i, index := range p.indices {
		t.spans[i] = p.span(p.base + index)
	}
	return dictionary.Keys{Data: p.data, Spans: t.spans}
}
