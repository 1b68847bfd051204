package formula

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// An Observer shows a watch every value that a formula takes in one scan, whichever
// rows the filters let through.
type Observer struct {
	Subject *Node
	watch   *filter.Watch
	input   *Input
	workers []observerWorker
}

type observerWorker struct {
	reader *Reader
	dict   *source.Dict
	// awaited marks the entries whose first row is yet to be noted, and waiting counts them.
	awaited source.Memo[bool]
	waiting int
	_       [64]byte // keeps workers off each other's cache lines
}

// NewObserver adds the subject's columns to a request.
func NewObserver(subject *Node, watch *filter.Watch, request *source.Request) (*Observer, error) {
	input, err := Aggregate{Func: Distinct, Value: subject}.Compile(request)
	return &Observer{subject, watch, input, make([]observerWorker, max(1, request.Workers))}, err
}

// Observe must come before the batch is asked for anything else. It looks at rows
// only while a dictionary has an entry that concerns the watch, and that no row has shown.
func (o *Observer) Observe(worker int, batch source.Batch) {
	if o.watch.IsSettled() {
		return
	}
	w := &o.workers[worker]
	if w.reader == nil {
		w.reader = o.input.NewReader()
	}
	judge := func(dict *source.Dict) []bool { return w.judge(dict, o.watch) }
	if w.reader.column >= 0 && ability.Sift(batch, w.reader.column, judge, nil) && w.waiting == 0 {
		return
	}
	texts, _ := w.reader.Texts(batch, nil)
	awaited := judge(texts.Dict)
	for row := 0; w.waiting > 0 && row < len(texts.Codes); row++ {
		if code := texts.Codes[row]; awaited[code] {
			o.watch.Note(texts.Dict.Text(code), batch.Place(row))
			awaited[code] = false
			w.waiting--
		}
	}
}

func (w *observerWorker) judge(dict *source.Dict, watch *filter.Watch) []bool {
	if dict != w.dict {
		w.dict, w.waiting = dict, 0
	}
	return w.awaited.Table(dict, func(code uint32) bool {
		concerns := watch.Concerns(dict.Text(code))
		if concerns {
			w.waiting++
		}
		return concerns
	})
}

// CatchUp follows a scan in which the source skipped rows, and reads the subject alone
// once more if they may matter. With {year: 2024, channel: web}, Web may occur only in 2023.
func (o *Observer) CatchUp(ctx context.Context, src source.Source, first source.Request) error {
	kept := o.watch.Kept()
	if o.Subject.Op != OpColumn {
		kept = nil
	}
	if o.watch.IsSettled() || kept != nil && keepsAll(first, o.Subject.Text, kept) {
		return nil
	}
	// The first scan has dealt with all that is wrong with the rows.
	request := source.Request{Workers: first.Workers, Memory: first.Memory, Glossary: first.Glossary, Skip: func(*source.Error) {}}
	again, err := NewObserver(o.Subject, o.watch, &request)
	if err != nil {
		return err
	}
	if kept != nil {
		request.Wanted = [][]source.Condition{{{Values: kept}}}
	}
	err = readDistinct(ctx, src, request, func(worker int, batch source.Batch) error {
		source.RowFaults(batch, nil)
		again.Observe(worker, batch)
		return nil
	})
	if errors.Is(err, sourcekit.ErrReadOnce) { // a pipe among the files cannot be read again
		return nil
	}
	return err
}

// keepsAll reports whether a request wants each row that has one of these values,
// whatever its other columns hold.
func keepsAll(request source.Request, column string, values []string) bool {
	kept := map[string]bool{}
	for _, list := range request.Wanted {
		if len(list) == 1 && !list[0].Not && request.Needs[list[0].Need] == (source.Need{Column: column}) {
			for _, value := range list[0].Values {
				kept[value] = true
			}
		}
	}
	return !slices.ContainsFunc(values, func(value string) bool { return !kept[value] })
}

// readDistinct is a scan in which a source may leave out rows that repeat others.
func readDistinct(ctx context.Context, src source.Source, request source.Request, visit source.Visit) error {
	if folder, ok := src.(Folder); ok {
		if err := folder.Fold(ctx, request, []Aggregate{{Func: Count}}, visit); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return src.Scan(ctx, request, visit)
}
