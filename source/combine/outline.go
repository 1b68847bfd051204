package combine

import (
	"cmp"
	"errors"
	"strings"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// OutlineSeparator stands between the steps of the paths that [Outline] makes.
const OutlineSeparator = " > "

// Outline returns the source in which a column's indents have become paths:
//
//	Costs         Costs
//	  Travel      Costs > Travel
//	    Air       Costs > Travel > Air
//	  Water       Costs > Water
//
// A row lies under the nearest one above it that is indented less. A word for a total is
// no step, so what is indented under Total starts a path. The source must be delimited
// text or a workbook, or a [Concat] of those, since others keep no indents.
func Outline(src source.Source, column string) source.Source {
	return ordered{columns: []string{column}, rewrite: newOutliner, refusal: withoutIndents}.around(src)
}

func withoutIndents(src source.Source) error {
	if _, ok := src.(sheet.Indenter); ok {
		return nil
	}
	return errors.New("an outline is made straight from delimited text or a workbook, since other sources keep no indents")
}

func newOutliner(request *source.Request, need int) rewriter {
	if request.Needs[need].Kind != source.Text {
		return nil
	}
	request.Needs[need].Indented = true
	return &outliner{need: need}
}

type outliner struct {
	need int
	// open are the rows that the next one may lie under, the outermost first.
	open  []heading
	paths sourcekit.Interner
	codes []uint32
}

type heading struct {
	indent int
	// prefix starts the paths of the rows under it.
	prefix string
}

func (o *outliner) next(batch source.Batch, isFirst bool) rewritten {
	if isFirst {
		o.open = o.open[:0]
	}
	in := batch.Texts(o.need, nil)
	o.codes = o.codes[:0]
	for _, code := range in.Codes {
		label := in.Dict.Text(code)
		path, err := o.path(label)
		if err = cmp.Or(in.Dict.Fault(code), err); err != nil {
			o.codes = append(o.codes, o.paths.Dict.AddFault(strings.TrimSpace(label), err))
		} else {
			o.codes = append(o.codes, o.paths.Add(path, nil))
		}
	}
	return rewritten{texts: source.Texts{Codes: o.codes, Dict: &o.paths.Dict}}
}

// path takes the next row's label, with its indent.
func (o *outliner) path(indented string) (string, error) {
	label := strings.TrimLeft(indented, " ")
	if label == "" {
		return "", nil
	}
	own := heading{indent: len(indented) - len(label)}
	for len(o.open) > 0 && o.open[len(o.open)-1].indent >= own.indent {
		o.open = o.open[:len(o.open)-1]
	}
	if len(o.open) >= graph.MaxDepth {
		return "", graph.ErrTooDeep
	}
	if len(o.open) > 0 {
		own.prefix = o.open[len(o.open)-1].prefix
	}
	path := own.prefix + label
	if !text.IsWordForTotal(label) {
		own.prefix = path + OutlineSeparator
	}
	o.open = append(o.open, own)
	return path, nil
}
