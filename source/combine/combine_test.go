package combine_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
)

func files(t *testing.T, contents ...string) source.Source {
	var parts []source.Source
	for i, content := range contents {
		options := csv.Options{ChunkSize: 64, Spelling: source.Spelling{Missing: []string{":"}}}
		parts = append(parts, csv.New(sourcetest.File(t, fmt.Sprintf("%d.csv", i), content), options))
	}
	return combine.Concat(parts...)
}

func TestConcatMatchesColumnsByName(t *testing.T) {
	both := files(t, "k,v\na,1.5\n", "V;note;K\n2,5;x;b\n")
	sourcetest.Expect(t, both, "k #v note?", "a|1.5| b|2.5|x")
	sourcetest.Expect(t, both, "note", `!0.csv:1: there is no column "note"`)
	if columns, err := both.Columns(t.Context(), nil); err != nil || !slices.Equal(columns, []string{"k", "v", "note"}) {
		t.Errorf("columns %q, %v", columns, err)
	}
	sourcetest.Expect(t, files(t, "v\n$1\n", "v\n2\n€3\n"), "#v", `!1.csv:3: column "v": "€3" has a second currency sign`)
}

func TestSmallFilesShareDictionariesButNotTheOrderOfDays(t *testing.T) {
	contents := slices.Repeat([]string{"k,d\na,03/04/2024\na,25/04/2024\n", "d,k\n03/04/2024,a\n04/25/2024,a\n"}, 8)
	all, dicts := files(t, contents...), map[*source.Dict]bool{}
	sourcetest.Expect(t, all, "@d", strings.Repeat(" 2024-04-03 2024-04-25 2024-03-04 2024-04-25", 8)[1:])
	err := all.Scan(t.Context(), sourcetest.Request(1, "k"), func(_ int, batch source.Batch) error {
		dicts[batch.Texts(0, nil).Dict] = true
		return nil
	})
	if err != nil || len(dicts) != 1 {
		t.Errorf("%d dictionaries, error %v", len(dicts), err)
	}
}

// meeting is a serial source whose scan ends only when another is being scanned.
type meeting struct {
	source.Source
	both *sync.WaitGroup
}

func (m *meeting) Serial() bool { return true }

func (m *meeting) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	m.both.Done()
	m.both.Wait()
	return m.Source.Scan(ctx, request, visit)
}

func TestSerialPartsAreReadSideBySide(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	sourcetest.Expect(t, combine.Concat(&meeting{files(t, "k\na\n"), &both}, &meeting{files(t, "k\nb\n"), &both}), "k", "a b")
}

func TestConcatKeepsOrderAndGivesTheEarliestError(t *testing.T) {
	contents := slices.Repeat([]string{"v\n1\n2\n"}, 40)
	contents[7] = "v\n" + strings.Repeat("1\n", 2000)
	all := files(t, contents...)
	for workers := 1; workers <= 4; workers++ {
		var lock sync.Mutex
		request, last, rows, done := sourcetest.Request(workers, "v"), make([]source.Place, workers), 0, 0.0
		request.Progress = func(share float64) { lock.Lock(); done += share; lock.Unlock() }
		err := all.Scan(t.Context(), request, func(worker int, batch source.Batch) error {
			if batch.Place(0).Compare(last[worker]) <= 0 {
				return errors.New("out of order")
			}
			last[worker] = batch.Place(0)
			lock.Lock()
			defer lock.Unlock()
			rows += batch.Len()
			return nil
		})
		if err != nil || rows != 39*2+2000 || math.Abs(done-1) > 1e-9 {
			t.Errorf("%d workers: %d rows, progress %v, error %v", workers, rows, done, err)
		}
	}
	contents[20], contents[21] = "v\n1\n2,3\n", "w\n"
	_, err := sourcetest.Rows(t.Context(), files(t, contents...), sourcetest.Request(4, "v"))
	if placed, ok := errors.AsType[*source.Error](err); !ok || placed.Place.Part == 0 || placed.Place.Line != 3 {
		t.Errorf("got %v", err)
	}
}

func TestUnpivot(t *testing.T) {
	const wide = "Title\nk,2020,2021,note\na,1,2.5,x\nb,:,,y\nc,,3,z\n"
	years := combine.Unpivoting{From: "2020", To: "2021", Name: "year", Value: "v"}
	for _, c := range []struct {
		contents      []string
		how           combine.Unpivoting
		columns, want string
	}{
		{[]string{wide}, years, "k year #v note", "a|2020|1|x a|2021|2.5|x c|2021|3|z"},
		{[]string{wide}, years, "v #year gone?", "1|2020| 2.5|2021| 3|2021|"},
		{[]string{wide}, years, "k", "a a c"},
		{[]string{wide}, combine.Unpivoting{From: "2021"}, "name value", "2021|2.5 note|x note|y 2021|3 note|z"},
		{[]string{"k,Jan 2024,Feb 2024,\na,1,2,\n"}, combine.Unpivoting{From: "jan 2024"}, "@name #value", "2024-01|1 2024-02|2"},
		{[]string{"k,1,2\na,1,2\n", "k,1,3\nb,3,4\n"}, combine.Unpivoting{From: "1"}, "name #value", "1|1 2|2 1|3 3|4"},
		{[]string{"k,1,2\na,1,x\nb,y,2\n"}, combine.Unpivoting{From: "1"}, "#value", `!column "2": "x"`},
		{[]string{wide}, combine.Unpivoting{From: "2002"}, "k", `!0.csv:2: there is no column "2002"; did you mean "2020"`},
		{[]string{wide}, years, "yeer", `!0.csv:2: there is no column "yeer"; did you mean "year"`},
		{[]string{wide}, years, "k 2020", `!there is no column "2020"`},
	} {
		sourcetest.Expect(t, combine.Unpivot(files(t, c.contents...), c.how), c.columns, c.want)
	}
}

func TestUnpivotPicksRows(t *testing.T) {
	long := combine.Unpivot(files(t, "k,1,2\nTotal,x,2\nb,,4.5\n"), combine.Unpivoting{From: "1"})
	request := sourcetest.Request(1, "k", "name", "#value")
	var got string
	err := long.Scan(t.Context(), request, func(_ int, batch source.Batch) error {
		got += fmt.Sprintf("%s %s", sourcetest.Cells(batch, request.Needs, source.Rows{1, 2, 2}), batch.Lead(1))
		return nil
	})
	if want := "[[Total 2 2] [b 2 4.5] [b 2 4.5]] Total"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

type sized struct {
	source.Source
	bytes int64
}

func (s sized) Size() int64 { return s.bytes }

// A list without a size is taken for a pipe, of which a job reads every column.
func TestAListHasASizeIfAllItsPartsDo(t *testing.T) {
	for last, want := range map[int64]int64{5: 12, 0: 0} {
		if got := ability.Size(combine.Concat(sized{bytes: 7}, sized{bytes: last})); got != want {
			t.Errorf("parts of 7 and %d bytes have the size %d, not %d", last, got, want)
		}
	}
}
