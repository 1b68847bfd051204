package join

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/sourcekit"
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
		left, right, _ := strings.Cut(written, "=")
		parsed = append(parsed, Equality{strings.TrimSpace(left), strings.TrimSpace(right)})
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
			faults := source.RowFaults(b, nil)
			for i, need := range request.Needs {
				if need.Kind == source.Number {
					faults = append(faults, b.Numbers(i, nil).Faults...)
				}
			}
			if len(faults) > 0 {
				return sourcekit.Placed(b.Place(faults[0].Row), faults[0].Err)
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

func TestBadJoinsAreRefusedAtOnce(t *testing.T) {
	src := newFile(t, "t.csv", "id\n")
	at := source.Place{File: "job.yaml", Line: 4}
	for want, j := range map[string]Join{
		"name is taken":        {Name: "Facts", Source: src, On: on("a = b"), At: at},
		"the source is nil":    {Name: "t", At: at},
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
		"none has it":      {"shop\n1\n", shops, "shop = id", []string{"towm"}, []string{"facts or shops", `did you mean "town"`}},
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
	const rows = 3 << 14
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

func TestEveryRepeatedKeyCanBeListed(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "k\n"), Join{Name: "t", Source: newFile(t, "t.csv", "id\n1\n2\n1\n2\n1\n"), On: on("k = id")})
	var repeated []int64
	request := needs()
	request.Skip = func(problem *source.Error) { repeated = append(repeated, problem.Place.Line) }
	if wantLines(t, j, request); !slices.Equal(repeated, []int64{4, 5, 6}) {
		t.Errorf("got lines %v", repeated)
	}
}
