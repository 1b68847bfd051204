package join

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A row of the model maps qualified column names to texts.
type row map[string]string

// lostMark is a column of the model's rows that lack a match which they should have.
const lostMark = "lost"

var header = []string{"a", "b", "c", "g", "v"}

// A scenario is a random join, and a random request to it.
type scenario struct {
	contents [][][]string // by table, the facts first
	tables   []Join
	groups   []string
	filters  []source.Condition // on the columns in filtered
	filtered []source.Need
	// rival is how many of the filters another reader of the scan has, or -1.
	rival    int
	partials []formula.Aggregate
}

func randomContent(r *rand.Rand, keys []string) [][]string {
	content := make([][]string, r.IntN(9))
	unique := r.IntN(2) == 0
	for i, shuffled := range r.Perm(len(content)) {
		content[i] = []string{oneOf(r, keys), oneOf(r, keys), oneOf(r, keys), oneOf(r, []string{"x", "y", "7", ""}), oneOf(r, []string{"", "1", "2", "-3", "40"})}
		if unique {
			if content[i][0] = fmt.Sprint(100 + shuffled); shuffled < len(keys) {
				content[i][0] = keys[shuffled]
			}
		}
		if strings.Join(content[i], "") == "" {
			content[i][3] = "x" // an empty row would be skipped
		}
	}
	return content
}

func oneOf[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

func randomScenario(t *testing.T, r *rand.Rand) *scenario {
	keys := oneOf(r, [][]string{{"1", "2"}, {"1", "2", "4", ""}, {"-5", "900000000000", "3"}, {"p", "q", ""}, {"1", "01", "p"}})
	s := &scenario{contents: [][][]string{randomContent(r, keys)}}
	s.tables = []Join{{Name: factsName, Source: newTable(t, s.contents[0])}}
	allInner := r.IntN(2) == 0
	for i := 1; i <= 1+r.IntN(5); i++ {
		j := Join{Name: fmt.Sprint("t", i), Unmatched: oneOf(r, []Unmatched{Drop, Keep, ""})}
		if allInner {
			j.Unmatched = Drop
		}
		content := randomContent(r, keys)
		if again := r.IntN(3 * i); again < i {
			content, j.Source = s.contents[again], s.tables[again].Source
		} else {
			j.Source = newTable(t, content)
		}
		var own []int
		for range oneOf(r, []int{1, 1, 1, 2, 3}) {
			own = append(own, oneOf(r, []int{0, 0, 1, 2}))
			j.On = append(j.On, Equality{oneOf(r, s.tables).Name + "." + oneOf(r, header[:3]), j.Name + "." + header[own[len(own)-1]]})
		}
		j.Many = repeats(content, own) || r.IntN(4) == 0
		s.contents, s.tables = append(s.contents, content), append(s.tables, j)
	}
	s.randomRequest(t, r)
	return s
}

func repeats(content [][]string, columns []int) bool {
	seen := map[string]bool{}
	for _, values := range content {
		var key []string
		for _, column := range columns {
			key = append(key, values[column])
		}
		if !slices.Contains(key, "") && seen[fmt.Sprint(key)] {
			return true
		}
		seen[fmt.Sprint(key)] = true
	}
	return false
}

func (s *scenario) randomRequest(t *testing.T, r *rand.Rand) {
	column := func(name string) string { return oneOf(r, s.tables).Name + "." + name }
	for range r.IntN(3) {
		s.groups = append(s.groups, column(oneOf(r, header[:4])))
	}
	for range r.IntN(3) {
		need, filter := source.Need{Column: column("v"), Kind: source.Number}, source.Condition{Min: oneOf(r, []string{"", "0.5", "2"}), Max: "40"}
		if r.IntN(4) == 0 {
			need, filter = source.Need{Column: column("g")}, source.Condition{Values: []string{"x", "7"}}
		}
		filter.Not = r.IntN(4) == 0
		s.filtered, s.filters = append(s.filtered, need), append(s.filters, filter)
	}
	s.rival = max(-1, r.IntN(len(s.filters)+4)-3)
	s.partials = []formula.Aggregate{{Func: formula.Count}}
	for range r.IntN(4) {
		a := formula.Aggregate{Func: oneOf(r, []formula.Func{formula.Sum, formula.Sum, formula.Count, formula.Min, formula.Max})}
		written := oneOf(r, []string{"%[1]s", "%[1]s", "coalesce(%[1]s, 5)", "coalesce(%[1]s, 2) * coalesce(%[2]s, 3)"})
		var err error
		if a.Value, err = formula.Parse(fmt.Sprintf(written, column("v"), column("v"))); err != nil {
			t.Fatal(err)
		}
		s.partials = append(s.partials, a)
	}
}

func (s *scenario) request() source.Request {
	request := source.Request{Workers: 3}
	for _, name := range s.groups {
		request.Needs = append(request.Needs, source.Need{Column: name})
	}
	var list []source.Condition
	for i, filter := range s.filters {
		filter.Need = request.Need(s.filtered[i].Column, s.filtered[i].Kind)
		list = append(list, filter)
	}
	for _, filter := range list {
		differs := s.rival >= 0 && slices.ContainsFunc(list[s.rival:], func(c source.Condition) bool { return c.Need == filter.Need })
		if filter.Values == nil && !differs {
			request.Tested = append(request.Tested, filter.Need)
		}
	}
	if list != nil && s.rival != 0 {
		request.Wanted = [][]source.Condition{list}
	}
	if s.rival > 0 {
		request.Wanted = append(request.Wanted, list[:s.rival])
	}
	return request
}

// nestedLoops joins the tables one after another, as they are written.
func (s *scenario) nestedLoops() []row {
	rows := []row{{}}
	for i, table := range s.tables {
		var next []row
		for _, so := range rows {
			before := len(next)
			lost := slices.ContainsFunc(table.On, func(e Equality) bool { return so[e.Left] == lostMark })
			for _, values := range s.contents[i] {
				joined := so.with(table.Name, values)
				if !slices.ContainsFunc(table.On, func(e Equality) bool { return joined[e.Left] == "" || joined[e.Left] != joined[e.Right] }) {
					next = append(next, joined)
				}
			}
			switch {
			case len(next) > before || i == 0:
			case lost || table.Unmatched == "":
				next = append(next, so.with(table.Name, slices.Repeat([]string{lostMark}, len(header))))
				next[before][lostMark] = lostMark
			case table.Unmatched == Keep:
				next = append(next, so.with(table.Name, make([]string, len(header))))
			}
		}
		rows = next
	}
	return rows
}

func (r row) with(table string, values []string) row {
	joined := maps.Clone(r)
	for i, value := range values {
		joined[table+"."+header[i]] = value
	}
	return joined
}

func (s *scenario) passes(r row) bool {
	for i, filter := range s.filters {
		value := r[s.filtered[i].Column]
		inside := slices.Contains(filter.Values, value)
		if number, err := strconv.ParseFloat(value, 64); filter.Values == nil && err == nil {
			low, _ := strconv.ParseFloat(filter.Min, 64)
			inside = filter.Min == "" || number >= low
		}
		if value != lostMark && inside == filter.Not {
			return false
		}
	}
	return true
}

// evaluate works out the formulas that scenarios use. Nil is the empty value.
func evaluate(n *formula.Node, r row) *int {
	switch n.Op {
	case formula.OpColumn:
		return number(r[n.Text])
	case formula.OpNumber:
		return new(n.Int())
	case formula.OpMultiply:
		return new(*evaluate(n.Args[0], r) * *evaluate(n.Args[1], r))
	}
	if first := evaluate(n.Args[0], r); first != nil {
		return first
	}
	return evaluate(n.Args[1], r)
}

func number(text string) *int {
	if n, err := strconv.Atoi(text); err == nil {
		return &n
	}
	return nil
}

// partialsOf gives the partials of a single row.
func partialsOf(partials []formula.Aggregate, r row) []*int {
	values := make([]*int, len(partials))
	for i, a := range partials {
		if values[i] = new(1); a.Value == nil {
			continue
		}
		if value := evaluate(a.Value, r); a.Func != formula.Count {
			values[i] = value
		} else if value == nil {
			values[i] = new(0)
		}
	}
	return values
}

// A tally adds up partials by key.
type tally map[string][]*int

func (t tally) add(key string, partials []formula.Aggregate, values []*int) {
	if t[key] == nil {
		t[key] = make([]*int, len(values))
	}
	for i, value := range values {
		switch held := &t[key][i]; {
		case value == nil:
		case *held == nil:
			*held = value
		case partials[i].Func == formula.Min:
			*held = new(min(**held, *value))
		case partials[i].Func == formula.Max:
			*held = new(max(**held, *value))
		default:
			*held = new(**held + *value)
		}
	}
}

// lines prints each key with its partials, as CSV.
func (t tally) lines() []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(t)) {
		fields := []string{key}
		for _, value := range t[key] {
			if fields = append(fields, ""); value != nil {
				fields[len(fields)-1] = strconv.Itoa(*value)
			}
		}
		lines = append(lines, strings.Join(fields, ","))
	}
	return lines
}

// answer filters rows and adds them up. Of those that are lost it only counts the facts.
func (s *scenario) answer(rows []row, partials func(row) []*int) []string {
	t := tally{}
	for _, r := range rows {
		if !s.passes(r) {
			continue
		}
		if r[lostMark] != "" {
			t.add(lostMark, s.partials, partials(r)[:1])
			continue
		}
		var key []string
		for _, name := range s.groups {
			key = append(key, r[name])
		}
		t.add(strings.Join(key, "|"), s.partials, partials(r))
	}
	return t.lines()
}

// collect turns the batches of a scan into rows of the model.
func collect(t *testing.T, needs []source.Need, scan func(source.Visit) error) ([]row, error) {
	var (
		lock sync.Mutex
		rows []row
	)
	err := scan(func(_ int, b source.Batch) error {
		// Picking each row twice shows that picks work, and that rows may repeat.
		twice := source.Rows{}
		for i := range 2 * b.Len() {
			twice = append(twice, uint32(i/2))
		}
		all, picked := readRows(t, needs, b, nil, b.Len()), readRows(t, needs, b, twice, len(twice))
		for i, r := range picked {
			if !maps.Equal(r, all[i/2]) {
				t.Errorf("row %d is %v when picked, and otherwise %v", i/2, r, all[i/2])
			}
		}
		lock.Lock()
		defer lock.Unlock()
		rows = append(rows, all...)
		return nil
	})
	return rows, err
}

func readRows(t *testing.T, needs []source.Need, b source.Batch, picks source.Rows, count int) []row {
	rows := make([]row, count)
	for i := range rows {
		rows[i] = row{}
	}
	for _, fault := range source.RowFaults(b, picks) {
		rows[fault.Row][lostMark] = lostMark
	}
	for n, need := range needs {
		if need.Kind == source.Number {
			numbers := b.Numbers(n, picks)
			for i, r := range rows {
				r[need.Column] = string(numbers.Append(nil, i, 0))
			}
			for _, fault := range numbers.Faults {
				rows[fault.Row][need.Column] = lostMark
			}
			continue
		}
		integers, ok := b.Integers(n, picks)
		integers = slices.Clone(integers)
		texts := b.Texts(n, picks)
		for i, r := range rows {
			if r[need.Column] = texts.Dict.Text(texts.Codes[i]); texts.Dict.Fault(texts.Codes[i]) != nil {
				r[need.Column] = lostMark
			}
			if ok && strconv.FormatInt(integers[i], 10) != r[need.Column] {
				t.Errorf("%s is %d as an integer, and %q as text", need.Column, integers[i], r[need.Column])
			}
		}
	}
	return rows
}

// A server is a source of facts that adds them up by itself.
type server struct {
	source.Source
	t       *testing.T
	content [][]string
	folds   int
}

func (s *server) Explain(context.Context, source.Request, []formula.Aggregate) (string, error) {
	return "SELECT", nil
}

func (s *server) Fold(ctx context.Context, request source.Request, partials []formula.Aggregate, visit source.Visit) error {
	s.folds++
	groups := tally{}
	for _, values := range s.content {
		r := row{}
		for i, value := range values {
			r[header[i]] = value
		}
		var key []string
		for _, need := range request.Needs {
			key = append(key, r[need.Column])
		}
		groups.add(strings.Join(key, ","), partials, partialsOf(partials, r))
	}
	var (
		names []string
		needs []source.Need
	)
	for i := range len(request.Needs) + len(partials) {
		need := source.Need{Column: fmt.Sprint("c", i), Kind: source.Number}
		if i < len(request.Needs) {
			need.Kind = request.Needs[i].Kind
		}
		names, needs = append(names, need.Column), append(needs, need)
	}
	folded := newFile(s.t, "folded.csv", strings.Join(names, ",")+"\n"+strings.Join(groups.lines(), "\n"))
	return folded.Scan(ctx, source.Request{Needs: needs, Workers: request.Workers}, visit)
}
