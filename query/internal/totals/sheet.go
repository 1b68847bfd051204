package totals

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/source"
)

// A sheet is the window with all its columns, also those that the job does not use.
// They show a word for total, the other side of a double entry, and what marks the totals.
//
// A file is read again for it, and only if some rows add up. A pipe cannot be, so its
// scan asks for all the columns.
type sheet struct {
	scan   *scan.Scan
	window *window
	// facts leaves out the tables that are joined, whose columns a source's where cannot name.
	facts source.Source
	// prefix is what the scan calls the facts' columns by.
	prefix string
	likely []string

	columns []string
	needs   []int // by column, if the scan delivers them
	workers []sheetWorker
	loaded  bool
	// lastLines says that the ends of the files are loaded too.
	lastLines bool
	rows      []row
	notation  *ability.Deferred
}

type sheetWorker struct {
	rows     []row
	last     []row // of each file
	notation *ability.Deferred
}

type row struct {
	spot
	fields []string
}

func newSheet(s *scan.Scan, w *window) *sheet {
	joined := ability.JoinedOf(s.Facts)
	return &sheet{scan: s, window: w, facts: joined.Facts, prefix: joined.Prefix, workers: make([]sheetWorker, s.Workers)}
}

// begin adds all the columns to the request, if the source may be one that can be read only once.
func (s *sheet) begin(ctx context.Context, request *source.Request) {
	for _, need := range request.Needs {
		s.likely = append(s.likely, need.Column)
	}
	if _, isServer := s.facts.(formula.Folder); isServer || ability.Size(s.facts) > 0 {
		return
	}
	s.findColumns(ctx)
	for _, column := range s.columns {
		s.needs = append(s.needs, len(request.Needs))
		request.Needs = append(request.Needs, source.Need{Column: s.prefix + column, Optional: true})
	}
}

// findColumns passes over those that cannot be named, as two with one heading cannot.
func (s *sheet) findColumns(ctx context.Context) {
	const widest = 200
	if s.columns != nil {
		return
	}
	all, _ := s.facts.Columns(ctx, s.likely) // the scan reports what is wrong with the source
	origins := ability.OriginsOf(ctx, s.facts, s.likely)
	for i, column := range all[:min(len(all), widest)] {
		if at, err := source.Find(all, column); err == nil && at == i && column != "" && !origins.Of(column).Denied {
			s.columns = append(s.columns, column)
		}
	}
}

func (s *sheet) observe(c *pass.Cursor, spots []spot) {
	if s.needs != nil && s.window.isOrdered(c.Worker) {
		s.workers[c.Worker].add(c.Batch, s.needs, spots, true)
	}
}

// add keeps a batch's first rows, and perhaps its last.
func (w *sheetWorker) add(batch source.Batch, needs []int, spots []spot, andLast bool) {
	if w.notation == nil {
		w.notation = ability.Defer(batch)
	}
	if len(spots) > 0 {
		w.rows = append(w.rows, readRows(batch, needs, cube.Sequence(len(spots)), spots)...)
	}
	if !andLast {
		return
	}
	at := lineOf(batch, batch.Len()-1)
	if n := len(w.last); n > 0 && w.last[n-1].part == at.part {
		w.last = w.last[:n-1]
	}
	w.last = append(w.last, readRows(batch, needs, source.Rows{uint32(batch.Len() - 1)}, []spot{at})...)
}

func readRows(batch source.Batch, needs []int, picked source.Rows, spots []spot) []row {
	rows, fields := make([]row, len(spots)), make([]string, len(spots)*len(needs))
	for i := range rows {
		rows[i] = row{spots[i], fields[i*len(needs):][:len(needs)]}
	}
	for column, need := range needs {
		texts := batch.Texts(need, picked)
		for i, code := range texts.Codes {
			rows[i].fields[column] = texts.Dict.Text(code)
		}
	}
	return rows
}

// load makes the rows ready. Those that cannot be read are missing, and the search does without them.
func (s *sheet) load(ctx context.Context, lastLines bool) {
	if s.loaded && (s.lastLines || !lastLines) {
		return
	}
	s.loaded, s.lastLines = true, lastLines
	if s.needs == nil && len(s.window.files) > 0 {
		s.workers = []sheetWorker{s.reread(ctx)}
	}
	s.rows = nil
	for _, w := range s.workers {
		s.rows = append(s.rows, w.rows...)
		for _, last := range w.last {
			if !s.window.holds(last.spot) && last.line == s.window.files[last.part].lines {
				s.rows = append(s.rows, last)
			}
		}
		if s.notation == nil {
			s.notation = w.notation
		}
	}
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool { return !s.window.holds(r.spot) && r.line != s.window.files[r.part].lines })
	slices.SortFunc(s.rows, func(a, b row) int { return a.compare(b.spot) })
}

var errEnough = errors.New("the window is read")

func (s *sheet) reread(ctx context.Context) (w sheetWorker) {
	s.findColumns(ctx)
	var spots []spot
	s.rescan(ctx, nil, func(batch source.Batch, needs []int) (goOn bool) {
		spots = appendSpots(spots[:0], batch, func(at spot) bool { return s.window.holds(at) && len(w.rows) < windowFacts })
		w.add(batch, needs, spots, s.lastLines)
		return len(spots) == batch.Len() || s.lastLines
	})
	return w
}

// rescan visits the batches that have rows, in order, for as long as it is told to go on.
// Columns that are asked for as numbers cost no dictionary, even where unpivot looks for empty cells.
func (s *sheet) rescan(ctx context.Context, numbers []string, visit func(batch source.Batch, needs []int) (goOn bool)) {
	request := source.Request{Workers: 1, Memory: s.scan.Memory, Skip: func(*source.Error) {}, Glossary: s.scan.Pass.Request.Glossary}
	request.Summed = s.scan.Inputs.Summed()
	var needs []int
	for _, column := range s.columns {
		need := source.Need{Column: column, Optional: !slices.Contains(s.likely, column)}
		if hasColumn(numbers, column) {
			need.Kind = source.Number
		}
		needs = append(needs, len(request.Needs))
		request.Needs = append(request.Needs, need)
	}
	_ = s.facts.Scan(ctx, request, func(_ int, batch source.Batch) error {
		if batch.Len() > 0 && !visit(batch, needs) {
			return errEnough
		}
		return nil
	})
}

// lacksWords reports whether the window surely has no word for total outside the measured
// columns. It looks at each different text once, and so costs far less than to load a wide sheet.
func (s *sheet) lacksWords(ctx context.Context, measured []string) bool {
	if s.loaded || s.needs != nil {
		return false
	}
	s.findColumns(ctx)
	wordings, facts, lacks := make([]source.Memo[wording], len(s.columns)), 0, true
	s.rescan(ctx, measured, func(batch source.Batch, needs []int) (goOn bool) {
		for column, need := range needs {
			if hasColumn(measured, s.columns[column]) {
				continue
			}
			texts := batch.Texts(need, nil)
			byCode := wordings[column].Table(texts.Dict, func(code uint32) wording { return wordingOf([]string{texts.Dict.Text(code)}) })
			lacks = lacks && !slices.ContainsFunc(texts.Codes, func(code uint32) bool { return byCode[code] != saysNothing })
		}
		facts += batch.Len()
		return lacks && facts < windowFacts && s.window.holds(lineOf(batch, batch.Len()-1))
	})
	return lacks
}

// find returns the position of a fact's row, if the sheet has it.
func (s *sheet) find(at spot) (int, bool) {
	return slices.BinarySearchFunc(s.rows, at, func(r row, at spot) int { return r.compare(at) })
}

// fields returns a fact's fields, or nil.
func (s *sheet) fields(at spot) []string {
	if i, ok := s.find(at); ok {
		return s.rows[i].fields
	}
	return nil
}

// amounts returns the sizes of a row's numbers.
func (s *sheet) amounts(r row) (sizes []float64) {
	for _, field := range r.fields {
		if amount := s.number(field); amount != 0 {
			sizes = append(sizes, math.Abs(amount))
		}
	}
	return sizes
}

// number is 0 for a field that has none.
func (s *sheet) number(field string) float64 {
	if figure, err := s.notation.Notation().ParseNumber("", field); err == nil && !figure.Empty {
		return figure.Exact.Float64() + figure.Float
	}
	return 0
}

// headings lists the columns that say which of a line's facts a row is, as the name column of unpivot does.
func (s *sheet) headings(measured []string) (columns []int) {
	width := int32(0)
	for _, r := range s.rows {
		width = max(width, r.column+1)
	}
	for column, name := range s.columns {
		varies, values := false, map[string]bool{}
		for i := 0; i < len(s.rows) && width > 1 && len(values) <= 2*int(width); i++ {
			value := s.rows[i].fields[column]
			varies = varies || i > 0 && s.rows[i].sameLine(s.rows[i-1].spot) && value != s.rows[i-1].fields[column]
			values[value] = true
		}
		if varies && len(values) <= 2*int(width) && !hasColumn(measured, name) {
			columns = append(columns, column)
		}
	}
	return columns
}

func hasColumn(columns []string, name string) bool {
	_, err := source.Find(columns, name)
	return !errors.Is(err, source.ErrNoColumn)
}
