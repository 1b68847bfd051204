package join

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

var _ query.Folder = (*joined)(nil)

// newFile returns a CSV source that gives a batch for every few rows.
func newFile(t *testing.T, name, content string) source.Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return csv.New(path, csv.Options{ChunkSize: max(32, len(content)/8)})
}

// numbered returns a source whose rows are made from 0, 1, 2 and so on.
func numbered(t *testing.T, header string, rows int, line func(i int) string) source.Source {
	var content strings.Builder
	content.WriteString(header + "\n")
	for i := range rows {
		content.WriteString(line(i) + "\n")
	}
	return newFile(t, "numbered.csv", content.String())
}

func on(equalities ...string) []Equality {
	var parsed []Equality
	for _, written := range equalities {
		e, err := ParseEquality(written)
		if err != nil {
			panic(err)
		}
		parsed = append(parsed, e)
	}
	return parsed
}

func mustJoin(t *testing.T, facts source.Source, joins ...Join) *joined {
	t.Helper()
	src, err := New(facts, joins)
	if err != nil {
		t.Fatal(err)
	}
	return src.(*joined)
}

// needs reads the columns as text, but those that end in # as numbers.
func needs(columns ...string) source.Request {
	request := source.Request{Workers: 2}
	for _, column := range columns {
		if name, isNumber := strings.CutSuffix(column, "#"); isNumber {
			request.Need(name, source.Number)
		} else {
			request.Need(name, source.Text)
		}
	}
	return request
}

// lines scans a source, and returns its rows in sorted order, or the first fault.
func lines(t *testing.T, src source.Source, request source.Request) ([]string, error) {
	rows, err := collect(t, request.Needs, func(visit source.Visit) error {
		return src.Scan(t.Context(), request, func(worker int, b source.Batch) error {
			faults := faultsOf(b, nil)
			for i, need := range request.Needs {
				if need.Kind == source.Number {
					faults = append(faults, b.Numbers(i, nil).Faults...)
				}
			}
			if len(faults) > 0 {
				return placed(b.Place(faults[0].Row), faults[0].Err)
			}
			return visit(worker, b)
		})
	})
	var lines []string
	for _, r := range rows {
		var fields []string
		for _, need := range request.Needs {
			fields = append(fields, r[need.Column])
		}
		lines = append(lines, strings.Join(fields, ","))
	}
	slices.Sort(lines)
	return lines, err
}

func wantLines(t *testing.T, src source.Source, request source.Request, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got, err := lines(t, src, request); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.200q, %v; want %.200q", got[:min(len(got), 20)], err, want[:min(len(want), 20)])
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v lacks %q", err, part)
		}
	}
}

func TestParseEquality(t *testing.T) {
	for written, want := range map[string]Equality{
		"facts.shop = shops.id":      {"facts.shop", "shops.id"},
		" shop no=shops.Shop No ":    {"shop no", "shops.Shop No"},
		"facts.`a = b` = `t.x <= y`": {"facts.a = b", "t.x <= y"},
	} {
		if got, err := ParseEquality(written); err != nil || got != want {
			t.Errorf("%s: got %q, %v", written, got, err)
		}
	}
	for _, written := range []string{"", "shop", "a =", "a == b", "a = b and c = d", "a <= b", "a != b", "`a = b", "a = `b"} {
		_, err := ParseEquality(written)
		wantError(t, err, "is not one equality")
	}
}

func FuzzParseEquality(f *testing.F) {
	f.Add("facts.`a = b` = t.id")
	f.Fuzz(func(t *testing.T, written string) {
		e, err := ParseEquality(written)
		if err != nil {
			return
		}
		if again, err := ParseEquality("`" + e.Left + "` = `" + e.Right + "`"); err != nil || again != e {
			t.Errorf("%q gives %q, but quoted %q, %v", written, e, again, err)
		}
	})
}

func TestBadJoinsAreRefusedAtOnce(t *testing.T) {
	src := newFile(t, "t.csv", "id\n")
	at := source.Place{File: "job.yaml", Line: 4}
	for want, j := range map[string]Join{
		"name is taken":        {Name: "Facts", Source: src, On: on("a = b"), At: at},
		"a name and a source":  {Name: "t", At: at},
		"on: facts.key = t.id": {Name: "t", Source: src, At: at},
		"drop or keep":         {Name: "t", Source: src, On: on("a = b"), Unmatched: "skip", At: at},
	} {
		_, err := New(src, []Join{j})
		wantError(t, err, "job.yaml:4", want)
	}
}

func TestErrorsNameThePlaceAndTheFix(t *testing.T) {
	const shops = "id,town,area\n1,Ely,5\n2,Rye,6\n"
	for name, c := range map[string]struct {
		facts, shops, on string
		columns, want    []string
	}{
		"no match":         {"shop\n1\n9\n", shops, "shop = id", nil, []string{"facts.csv:3", `"9" has no match in shops`, "unmatched: drop"}},
		"empty key":        {"shop,v\n1,1\n,1\n", shops, "shop = id", nil, []string{"facts.csv:3", `"" has no match`}},
		"lost zero":        {"shop\n01\n", shops, "shop = id", nil, []string{"facts.csv:2", `which has "1"`}},
		"repeated key":     {"shop\n1\n", shops + "\n1,Hay,7\n", "shop = id", nil, []string{"shops.csv:5", "shops.csv:2", "many: true"}},
		"bad number":       {"shop\n1\n3\n", shops + "3,Hay,big\n", "shop = id", []string{"area#"}, []string{"shops.csv:4", `"big"`}},
		"bad joined key":   {"shop\n1\n", shops + "\xff,Hay,7\n", "shop = id", nil, []string{"shops.csv:4", "encoding"}},
		"bad key in facts": {"shop\n1\n\xff\n", shops, "shop = id", nil, []string{"facts.csv:3", "encoding"}},
		"two have it":      {"shop,Town\n1,Ely\n", shops, "shop = id", []string{"town"}, []string{"facts.Town or shops.town"}},
		"none has it":      {"shop\n1\n", shops, "shop = id", []string{"twon"}, []string{"facts or shops", `did you mean "town"`}},
		"slip in on":       {"shop\n1\n", shops, "facts.shop = shops.idd", nil, []string{`join "shops"`, `did you mean "id"`}},
		"own table absent": {"shop,v\n1,1\n", shops, "shop = v", nil, []string{"one of its columns"}},
	} {
		t.Run(name, func(t *testing.T) {
			j := mustJoin(t, newFile(t, "facts.csv", c.facts), Join{Name: "shops", Source: newFile(t, "shops.csv", c.shops), On: on(c.on)})
			_, err := lines(t, j, needs(c.columns...))
			wantError(t, err, c.want...)
		})
	}
}

func TestJoinsMayNameLaterOnesButNotEachOther(t *testing.T) {
	facts, pairs := newFile(t, "facts.csv", "k\n1\n"), newFile(t, "pairs.csv", "id,next\n1,2\n2,3\n")
	second := Join{Name: "b", Source: pairs, On: on("a.next = b.id")}
	wantLines(t, mustJoin(t, facts, second, Join{Name: "a", Source: pairs, On: on("k = a.id")}), needs("b.next"), "3")

	circular := Join{Name: "a", Source: pairs, On: on("b.next = a.id")}
	_, err := lines(t, mustJoin(t, facts, second, circular), needs())
	wantError(t, err, "depend on each other")
	second.Unmatched, circular.Unmatched = Drop, Drop
	_, err = lines(t, mustJoin(t, facts, second, circular), needs())
	wantError(t, err, "nothing links it to the facts")
}

func TestAMissingLinkOfAChainSaysWhereItsKeyIs(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "k\n1\n2\n"),
		Join{Name: "contracts", Source: newFile(t, "contracts.csv", "id,client\n1,a\n3,z\n2,b\n"), On: on("k = contracts.id")},
		Join{Name: "clients", Source: newFile(t, "clients.csv", "id\na\n"), On: on("client = clients.id")})
	_, err := lines(t, j, needs())
	wantError(t, err, "facts.csv:3", `"b" has no match in clients`, "contracts.csv:4")
}

func TestFaultsThatNoFactReachesDoNoHarm(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "k\n1\n"), Join{Name: "t", Source: newFile(t, "t.csv", "id,v\n1,2.5\n2,big\n"), On: on("k = id")})
	wantLines(t, j, needs("v#"), "2.5")
}

func TestColumnsAndOptionalNeeds(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "id,t.x\n1,own\n"), Join{Name: "t", Source: newFile(t, "t.csv", "ID,y\n1,b\n"), On: on("facts.id = T.id")})
	if got, err := j.Columns(t.Context(), nil); err != nil || !slices.Equal(got, []string{"id", "t.x", "y", "facts.id", "facts.t.x", "t.ID", "t.y"}) {
		t.Errorf("got %q, %v", got, err)
	}
	request := needs("t.x", "Y")
	request.Needs = append(request.Needs, source.Need{Column: "t.z", Optional: true})
	wantLines(t, j, request, "own,b,")
}

func TestLargeTablesWithEveryKindOfKey(t *testing.T) {
	const rows = 3 * partitionRows
	for name, key := range map[string]func(i int) string{
		"dense":  func(i int) string { return fmt.Sprint(i - 7) },
		"gaps":   func(i int) string { return fmt.Sprint(3 * i) },
		"sparse": func(i int) string { return fmt.Sprint(i << 24) },
		"text":   func(i int) string { return fmt.Sprint("k", i) },
		"mixed":  func(i int) string { return fmt.Sprint(strings.Repeat("0", i%2), i/2) },
	} {
		t.Run(name, func(t *testing.T) {
			// Five columns of 16 bits make records of two words.
			line := func(i int) string { return strings.Repeat(key(i)+",", 4) + key(rows-1-i) }
			var want []string
			facts := numbered(t, "k", 1000, func(i int) string {
				if i *= 53; i < rows {
					want = append(want, line(i))
				}
				return key(i)
			})
			j := mustJoin(t, facts, Join{Name: "t", Source: numbered(t, "a,b,c,d,e", rows, line), On: on("k = a"), Unmatched: Drop})
			wantLines(t, j, needs("a", "b", "c", "d", "e"), want...)
		})
	}
}

func TestLongChains(t *testing.T) {
	next := numbered(t, "id,next", 50, func(i int) string { return fmt.Sprint(i, ",", (i+1)%50) })
	for _, unmatched := range []Unmatched{"", Drop} {
		joins, from := []Join(nil), "k"
		for i := range 3 * maxExhaustive {
			name := fmt.Sprint("t", i)
			joins, from = append(joins, Join{Name: name, Source: next, On: on(from + "=" + name + ".id"), Unmatched: unmatched}), name+".next"
		}
		wantLines(t, mustJoin(t, newFile(t, "facts.csv", "k\n1\n20\n"), joins...), needs(from), "37", "6")
	}
}

func TestAJoinOfAJoinKeepsItsFaults(t *testing.T) {
	table := Join{Name: "a", Source: newFile(t, "t.csv", "id\n1\n"), On: on("k = a.id")}
	inner := mustJoin(t, newFile(t, "facts.csv", "k,n\n1,1\n2,1\n"), table)
	table.Name, table.On = "b", on("n = b.id")
	_, err := lines(t, mustJoin(t, inner, table), needs())
	wantError(t, err, "facts.csv:3", "no match in a")
}

func TestATableMustFitInMemory(t *testing.T) {
	table := numbered(t, "id", 5000, func(i int) string { return fmt.Sprint(i) })
	j, request := mustJoin(t, newFile(t, "facts.csv", "k\n1\n"), Join{Name: "t", Source: table, On: on("k = id")}), needs("id")
	request.Memory = 100_000
	_, err := lines(t, j, request)
	wantError(t, err, `join "t"`, "--memory")
	request.Memory = 300_000
	wantLines(t, j, request, "1")

	sparse := numbered(t, "id", 5000, func(i int) string { return fmt.Sprint(1 + i<<20) })
	_, err = lines(t, mustJoin(t, newFile(t, "facts.csv", "k\n1\n"), Join{Name: "t", Source: sparse, On: on("k = id")}), request)
	wantError(t, err, `join "t"`, "--memory")
}

// counted counts how often each column of a source is read.
type counted struct {
	source.Source
	scans, columns atomic.Int64
}

func (c *counted) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	c.scans.Add(1)
	c.columns.Add(int64(len(request.Needs)))
	return c.Source.Scan(ctx, request, visit)
}

func TestJoinsOfOneCacheReadEachColumnOnce(t *testing.T) {
	facts, table := &counted{Source: newFile(t, "facts.csv", "k,v\n1,5\n2,6\n")}, &counted{Source: newFile(t, "t.csv", "id,x,y\n2,c,d\n1,a,b\n")}
	var cache Cache
	var scans []func()
	for column, want := range map[string][]string{"x": {"a", "c"}, "y": {"b", "d"}, "v": {"5", "6"}} {
		src, err := cache.New(facts, []Join{{Name: "t", Source: table, On: on("k = id")}})
		if err != nil {
			t.Fatal(err)
		}
		scans = append(scans, func() { wantLines(t, src, needs(column), want...) })
	}
	var group sync.WaitGroup
	for _, scan := range slices.Repeat(scans, 3) {
		group.Go(scan)
	}
	if group.Wait(); facts.columns.Load() != 2 || table.columns.Load() != 3 {
		t.Errorf("read %d columns of the facts and %d of the table", facts.columns.Load(), table.columns.Load())
	}
}

func TestExpectedColumnsAreReadTogether(t *testing.T) {
	table := &counted{Source: newFile(t, "t.csv", "id,x,y\n1,a,b\n")}
	var cache Cache
	joins := map[string]source.Source{}
	for _, column := range []string{"x", "y"} {
		joins[column], _ = cache.New(newFile(t, "facts.csv", "k\n1\n"), []Join{{Name: "t", Source: table, On: on("k = id")}})
		if err := joins[column].(*joined).Expect(t.Context(), needs(column), nil); err != nil {
			t.Fatal(err)
		}
	}
	wantLines(t, joins["x"], needs("x"), "a")
	if wantLines(t, joins["y"], needs("y"), "b"); table.scans.Load() != 1 {
		t.Errorf("the table was read %d times", table.scans.Load())
	}
}

func TestLoadedFactsKeepTheirPlacesAndLeads(t *testing.T) {
	both := csv.New("-", csv.Options{Stdin: strings.NewReader("name,id,boss\nAnn,1,1\n\nTotal,,\n")})
	j := mustJoin(t, both, Join{Name: "boss", Source: both, On: on("facts.boss = boss.id"), Unmatched: Keep})
	var got []string
	err := j.Scan(t.Context(), source.Request{Workers: 1}, func(_ int, b source.Batch) error {
		for row := range b.Len() {
			got = append(got, fmt.Sprintf("%d %s", b.Place(row).Line, b.Lead(row)))
		}
		return nil
	})
	if err != nil || !slices.Equal(got, []string{"2 Ann", "4 Total"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

// star joins a table of equal keys to itself, so that each join multiplies the rows.
func star(t *testing.T, rows, joins int, value string) *joined {
	table := numbered(t, "k,v", rows, func(int) string { return "1," + value })
	var tables []Join
	for i := range joins {
		name := fmt.Sprint("t", i)
		tables = append(tables, Join{Name: name, Source: table, On: on("facts.k = " + name + ".k"), Many: true, Unmatched: Drop})
	}
	return mustJoin(t, table, tables...)
}

func foldSum(t *testing.T, j *joined, column string) ([]row, error) {
	partials := []expr.Aggregate{{Func: expr.Count}, {Func: expr.Sum, Value: expr.Column(column)}}
	return collect(t, needs("count#", "sum#").Needs, func(visit source.Visit) error { return j.Fold(t.Context(), needs(), partials, visit) })
}

func TestFoldDoesNotBuildTheRows(t *testing.T) {
	rows, err := foldSum(t, star(t, 1000, 4, "90000000000.5"), "t2.v")
	if err != nil || len(rows) != 1000 || rows[0]["count"] != "1000000000000" || rows[0]["sum"] != "90000000000500000000000" {
		t.Errorf("got %d rows, %v, %v", len(rows), rows[:min(len(rows), 1)], err)
	}
	_, err = foldSum(t, star(t, 1000, 7, "1"), "t2.v")
	wantError(t, err, "more than 1000000000000000000 rows")
	_, err = foldSum(t, star(t, 1000, 4, "1e30"), "t2.v")
	wantError(t, err, "t2.v", "38 digits")
}

func TestFoldKeepsApartWhatIsNeeded(t *testing.T) {
	table := numbered(t, "k,parity", 1000, func(i int) string { return fmt.Sprint("1,", i%2) })
	j := mustJoin(t, newFile(t, "facts.csv", "key\n1\n"), Join{Name: "t", Source: table, On: on("key = k"), Many: true})
	rows, err := collect(t, needs("parity", "count#").Needs, func(visit source.Visit) error {
		return j.Fold(t.Context(), needs("parity"), []expr.Aggregate{{Func: expr.Count}}, visit)
	})
	if got := fmt.Sprint(rows); err != nil || got != "[map[count:500 parity:0] map[count:500 parity:1]]" {
		t.Errorf("got %.200s, %v", got, err)
	}
}

func TestFoldDeclinesWithoutGainOrWithFaults(t *testing.T) {
	for name, j := range map[string]*joined{"no key repeats": star(t, 1, 1, "1"), "a bad number": star(t, 2, 1, "many")} {
		if _, err := foldSum(t, j, "t0.v"); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAHugeJoinCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := star(t, 1000, 4, "1").Scan(ctx, needs(), func(int, source.Batch) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestExplain(t *testing.T) {
	facts := &counted{Source: newFile(t, "facts.csv", "a,b\n1,1\n")}
	wide := numbered(t, "id,v", 40, func(i int) string { return fmt.Sprint(i%4, ",", i) })
	narrow := numbered(t, "id,v", 10, func(i int) string { return fmt.Sprint(i*1000, ",", i) })
	j := mustJoin(t, facts,
		Join{Name: "wide", Source: wide, On: on("a = wide.id", "wide.id = a"), Many: true, Unmatched: Drop},
		Join{Name: "narrow", Source: narrow, On: on("b = narrow.id"), Unmatched: Drop},
		Join{Name: "next", Source: narrow, On: on("narrow.v = next.v"), Unmatched: Keep})
	request := needs("narrow.v#")
	request.Wanted, request.Tested = [][]source.Condition{{{Max: "1"}}}, []int{0}
	got, err := j.Explain(t.Context(), request, []expr.Aggregate{{Func: expr.Count}})
	want := `1. facts: streamed
2. narrow on facts.b = narrow.id: 2 of 10 rows pass, 10 keys in a hash table; looked up; estimated rows per fact: 0.2
3. wide on facts.a = wide.id: 40 rows, 4 keys in an array; added up by key first; estimated rows per fact: 2
4. next on narrow.v = next.v: 10 rows, 10 keys in an array; looked up once for each row of narrow; estimated rows per fact: 2
`
	if err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}

	request.Wanted = [][]source.Condition{{{Min: "10"}}}
	got, _ = j.Explain(t.Context(), request, nil)
	if wantLines(t, j, request); !strings.Contains(got, "no row of narrow passes") || facts.columns.Load() > 0 {
		t.Errorf("read %d columns of the facts, and explained %s", facts.columns.Load(), got)
	}
}

func TestKeysThatCannotMeetProveAJoinEmpty(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "k\n1\n"),
		Join{Name: "low", Source: newFile(t, "low.csv", "id\n1\n5\n"), On: on("k = low.id"), Unmatched: Drop},
		Join{Name: "high", Source: newFile(t, "high.csv", "id\n6\n9\n"), On: on("k = high.id"), Unmatched: Drop})
	if got, err := j.Explain(t.Context(), needs(), nil); err != nil || !strings.Contains(got, "low.id and high.id have no key in common") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestExplainShowsWhatAServerIsAsked(t *testing.T) {
	table := newTable(t, [][]string{{"1", "1", "1", "x", "1"}})
	j := mustJoin(t, &server{Source: table}, Join{Name: "t", Source: table, On: on("facts.a = t.a")})
	if got, err := j.Explain(t.Context(), needs("t.g"), []expr.Aggregate{{Func: expr.Count}}); err != nil || !strings.HasSuffix(got, "for each key:\nSELECT\n") {
		t.Errorf("got %q, %v", got, err)
	}
}
