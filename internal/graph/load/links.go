package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Columns names the columns of links, where those are not id, parent, label, weight,
// from (or valid_from) and to (or valid_to). All but the first two must exist only if they are named.
type Columns struct{ ID, Parent, Label, Weight, From, To string }

const idNeed, parentNeed, labelNeed, weightNeed, firstDateNeed = 0, 1, 2, 3, 4

// A piece is the links of one batch.
type piece struct {
	graph.Columns
	start source.Place
	lines []uint32
}

// ReadLinks adds a link for each row.
func (h *Hierarchy) ReadLinks(ctx context.Context, rows source.Source, c Columns) error {
	request := source.Request{Workers: parallel.Workers(h.Workers), Needs: []source.Need{
		idNeed:     {Column: cmp.Or(c.ID, "id")},
		parentNeed: {Column: cmp.Or(c.Parent, "parent")},
		labelNeed:  {Column: cmp.Or(c.Label, "label"), Optional: c.Label == ""},
		weightNeed: {Column: cmp.Or(c.Weight, "weight"), Optional: c.Weight == ""},
	}}
	request.Needs = append(request.Needs, c.dateNeeds()...)
	readers := slices.Repeat([]linkReader{{reader: reader{links: &h.list.Links}, weightColumn: request.Needs[weightNeed].Column}}, request.Workers)
	err := rows.Scan(ctx, request, func(worker int, batch source.Batch) error { return readers[worker].read(batch) })
	if errors.Is(err, source.ErrNoColumn) {
		return fmt.Errorf("%w\n\ta hierarchy's keys id and parent choose its columns, or levels where it has one per level", err)
	} else if err != nil {
		return err
	}
	var pieces []piece
	for _, r := range readers {
		pieces = append(pieces, r.pieces...)
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.start.Compare(b.start) })
	columns, total := make([]graph.Columns, len(pieces)), h.list.Len()
	for i, p := range pieces {
		columns[i] = p.Columns
		total += len(p.lines)
	}
	h.list.Append(columns...)
	h.list.Origins = mem.Reserve(h.list.Origins, total)
	for _, p := range pieces {
		file := h.origin(p.start).file
		for _, line := range p.lines {
			h.list.Origins = append(h.list.Origins, origin{file, line})
		}
	}
	return nil
}

// A linkReader is one worker's.
type linkReader struct {
	reader
	weightColumn string
	pieces       []piece
	// weightOf has, by code, the number of a weight in the batch plus 1.
	weightOf []uint32
}

func (r *linkReader) read(batch source.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	r.begin(batch)
	p := piece{start: batch.Place(0)}
	p.IDs = r.ids(batch, idNeed)
	p.Parents = r.ids(batch, parentNeed)
	p.Labels = r.labels(batch)
	p.Weights = r.weights(batch)
	p.Days = r.days(batch)
	if r.fault.Err != nil {
		return blame(batch.Place(r.fault.Row), r.fault.Err)
	}
	p.lines = linesOf(batch)
	r.pieces = append(r.pieces, p)
	return nil
}

func (r *linkReader) labels(batch source.Batch) []string {
	if spelled, ok := ability.Spell(batch, labelNeed, nil); ok {
		return copiesOf(spelled)
	}
	texts := r.texts(batch, labelNeed)
	if areEmpty(texts) {
		return nil
	}
	labels := make([]string, batch.Len())
	for row, code := range texts.Codes {
		labels[row] = texts.Dict.Text(code)
	}
	return labels
}

// copiesOf returns texts as parts of one string.
func copiesOf(texts dictionary.Keys) []string {
	copies := make([]string, len(texts.Spans))
	for i := range copies {
		copies[i] = texts.At(i)
	}
	all := strings.Join(append(copies, " "), "") // of just one text, Join would make no copy
	for i, s := range copies {
		copies[i] = all[:len(s)]
		all = all[len(s):]
	}
	return copies
}

func (r *linkReader) weights(batch source.Batch) (weights graph.Weights) {
	texts := r.texts(batch, weightNeed)
	if areEmpty(texts) {
		return weights
	}
	r.weightOf = mem.Sized(r.weightOf, texts.Dict.Len())
	for _, code := range texts.Codes {
		r.weightOf[code] = 0
	}
	weights.Of = make([]uint32, batch.Len())
	for row, code := range texts.Codes[:r.fault.Row] {
		if r.weightOf[code] == 0 {
			weight, err := parseWeight(r.weightColumn, texts.Dict.Text(code), batch)
			if err != nil {
				r.fault = source.Fault{Row: row, Err: err}
				break
			}
			weights.Values = append(weights.Values, weight.Trim(0))
			r.weightOf[code] = uint32(len(weights.Values))
		}
		weights.Of[row] = r.weightOf[code] - 1
	}
	return weights
}

func areEmpty(texts source.Texts) bool {
	if texts.Dict.Len() == 1 { // as for a column that is missing
		return texts.Dict.Text(0) == ""
	}
	return !slices.ContainsFunc(texts.Codes, func(code uint32) bool { return texts.Dict.Text(code) != "" })
}

func parseWeight(column, written string, batch source.Batch) (decimal.Decimal, error) {
	one := decimal.New(1, 0)
	switch written {
	case "", "+":
		return one, nil
	case "-", "−", "–":
		return one.Neg(), nil
	case "~":
		return decimal.New(0, 0), nil
	}
	figure, err := batch.Notation().ParseNumber(column, written)
	if err != nil {
		return one, fmt.Errorf("%w; a weight is a number, or + - ~ for 1, -1 and 0", err)
	}
	var number decimal.Vector
	number.Reset(1)
	switch figure.Store(&number, 0); {
	case number.IsEmpty(0):
		return one, nil
	case number.Form == decimal.Float:
		return one, fmt.Errorf("the weight %s: %w", text.Quote(written), decimal.ErrOverflow)
	}
	return number.Decimal(0), nil
}
