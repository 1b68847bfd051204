package confidentiality_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/testkit/graphtest"
	"github.com/marrow-olap/marrow/skeleton"
)

type fact = skeleton.Keyed[confidentiality.Fact]

// A world is random facts and tables, under at least 3 contributors and p = 40.
type world struct {
	space  *skeleton.Space
	facts  []fact
	bases  []skeleton.Skeleton
	tables []confidentiality.Table
}

var worldRules = confidentiality.Rules{confidentiality.Frequency{Min: 3}, confidentiality.PPercent{P: decimal.New(40, 0)}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func randomWorld(r *rand.Rand, linked bool) *world {
	var frames []*frame.Frame
	var names []string
	for i, dimensions := 0, 1+r.IntN(3); i < dimensions; i++ {
		h := graphtest.Valid(r, 2+8/dimensions)
		names = append(names, fmt.Sprint("d", i))
		frames = append(frames, (*frame.Frame)(must(graph.Build(names[i], h.Links, graph.Options{ManyRoots: true, Overlap: h.Overlap}))))
	}
	w, space, least := &world{}, must(skeleton.NewSpace(frames...)), []int{0, 0, 0, -20}[r.IntN(4)]
	w.space = space
	for range 2 + r.IntN(8) {
		var bones []bone.Bone
		for _, f := range frames {
			bones = append(bones, f.At(r.IntN(f.Len())))
		}
		key, size := must(space.Of(bones...)), []int{1, 5, 100, 1000}[r.IntN(4)]
		if !slices.Contains(w.bases, key) {
			w.bases = append(w.bases, key)
		}
		for range []int{1, 2, 4, 5, 6, 7}[r.IntN(6)] {
			value := decimal.New(int64(least+r.IntN(size)), 1)
			w.facts = append(w.facts, fact{Key: key, Value: confidentiality.Fact{Contributor: fmt.Sprint(r.IntN(14)), Value: value}})
		}
	}
	w.tables = []confidentiality.Table{{By: names}}
	for i := 0; linked && i < 2; i++ {
		left := slices.DeleteFunc(slices.Clone(w.bases), func(skeleton.Skeleton) bool { return r.IntN(4) > 0 })
		w.tables = append(w.tables[:i], confidentiality.Table{
			By:    slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.IntN(3) == 0 && w.mayOmit(name) }),
			Where: func(key skeleton.Skeleton) bool { return !slices.Contains(left, key) },
		})
	}
	return w
}

func hasWeights(f *frame.Frame) bool { return (*graph.Graph)(f).SumsDependOnMember() }

func (w *world) mayOmit(dimension string) bool {
	f := w.space.Frames()[must(w.space.Index(dimension))]
	return !hasWeights(f) || len(slices.Collect(f.Roots())) == 1
}

// axes returns a table's dimensions, and then the others that have weights.
func (w *world) axes(t confidentiality.Table) []string {
	names := slices.Clone(t.By)
	for _, f := range w.space.Frames() {
		if hasWeights(f) && !slices.Contains(names, f.Name()) {
			names = append(names, f.Name())
		}
	}
	return names
}

// A naiveCell is worked out from the facts alone.
type naiveCell struct {
	table   int
	key     skeleton.Skeleton
	written bool
	form    []*big.Rat // over the world's bases
	bases   []int
	sums    map[string]*big.Rat // by contributor
}

// cells lists each table's cells, its parents' own facts, and what the other tables leave out of both.
func (w *world) cells() (cells []*naiveCell) {
	for number, t := range w.tables {
		for other := -1; other < len(w.tables); other++ {
			type place struct {
				key skeleton.Skeleton
				own int // a bit per dimension
			}
			found := map[place]*naiveCell{}
			for _, f := range w.facts {
				if !takes(t, f.Key) || other >= 0 && takes(w.tables[other], f.Key) {
					continue
				}
				base := must(f.Key.Keep(w.axes(t)...))
				for _, key := range append(slices.Collect(base.Ancestors()), base) {
					for own := 0; own < 1<<base.Space().Len() && base.Composes(key); own++ {
						if !owns(base, key, own) {
							continue
						}
						if found[place{key, own}] == nil {
							unshown := must(key.Drop(t.By...))
							c := &naiveCell{table: number, key: must(key.Keep(t.By...)), written: other < 0 && own == 0 && unshown == unshown.Root(), sums: map[string]*big.Rat{}}
							c.form = slices.Repeat([]*big.Rat{new(big.Rat)}, len(w.bases))
							found[place{key, own}], cells = c, append(cells, c)
						}
						found[place{key, own}].add(slices.Index(w.bases, f.Key), must(base.WeightIn(key)).Rat(), f.Value)
					}
				}
			}
		}
	}
	return cells
}

func takes(t confidentiality.Table, key skeleton.Skeleton) bool {
	return t.Where == nil || t.Where(key)
}

func owns(base, key skeleton.Skeleton, own int) bool {
	for i, b := range key.Bones() {
		if own>>i&1 == 1 && (b != base.At(i) || b.IsLeaf()) {
			return false
		}
	}
	return true
}

func (c *naiveCell) add(base int, weight *big.Rat, f confidentiality.Fact) {
	if c.sums[f.Contributor] == nil {
		c.sums[f.Contributor] = new(big.Rat)
	}
	c.form[base], c.bases = weight, append(c.bases, base)
	c.sums[f.Contributor].Add(c.sums[f.Contributor], new(big.Rat).Mul(weight, f.Value.Rat()))
}

// level is nil if the cell is safe.
func (c *naiveCell) level() *big.Rat {
	sizes, total := []*big.Rat{new(big.Rat)}, new(big.Rat)
	for _, sum := range c.sums {
		sizes = append(sizes, new(big.Rat).Abs(sum))
		total.Add(total, sizes[len(sizes)-1])
	}
	slices.SortFunc(sizes, func(a, b *big.Rat) int { return b.Cmp(a) })
	short := new(big.Rat).Mul(sizes[0], big.NewRat(140, 100))
	if short.Add(short, sizes[1]).Sub(short, total).Sign() > 0 {
		return short
	}
	nonZero := slices.IndexFunc(sizes, func(size *big.Rat) bool { return size.Sign() == 0 })
	if cmp.Or(nonZero, len(c.sums)) < 3 {
		return total.Mul(total, big.NewRat(1, 10))
	}
	return nil
}

// outsider returns a reader who has been told nothing yet.
func (w *world) outsider() (outsider reader) {
	for range w.bases {
		outsider.values = append(outsider.values, new(big.Rat))
	}
	for _, f := range w.facts {
		value := outsider.values[slices.Index(w.bases, f.Key)]
		value.Add(value, f.Value.Value.Rat())
	}
	return outsider
}

// leak describes something that a reader of the published cells can do and should not.
func (w *world) leak(published func(table int, key skeleton.Skeleton) bool) string {
	outsider := w.outsider()
	cells, lone := w.cells(), map[string][]*naiveCell{}
	for _, c := range cells {
		if c.written && published(c.table, c.key) {
			if outsider.known = addForm(outsider.known, c.form); c.level() != nil {
				return fmt.Sprintf("%v is published", c.key)
			}
		}
		if len(c.sums) == 1 {
			only := slices.Collect(maps.Keys(c.sums))[0]
			lone[only] = append(lone[only], c)
		}
	}
	for _, c := range w.remainders(cells, func(c *naiveCell) bool { return published(c.table, c.key) }) {
		if c.level() != nil {
			return fmt.Sprintf("what %v of table %d leaves is sensitive", c.key, c.table)
		}
	}
	seen := map[string]bool{}
	for _, c := range cells {
		name := fmt.Sprint(c.form, c.level())
		if c.level() == nil || seen[name] || !slices.ContainsFunc(c.form, func(weight *big.Rat) bool { return weight.Sign() != 0 }) {
			continue
		}
		if seen[name] = true; outsider.computes(c.form) || outsider.bounds(c.form, c.level()) {
			return fmt.Sprintf("%v of table %d is too closely bounded", c.key, c.table)
		}
		for contributor, own := range lone {
			insider := reader{outsider.values, slices.Clone(outsider.known)}
			for _, other := range own {
				insider.known = addForm(insider.known, other.form)
			}
			if !slices.ContainsFunc(own, c.contains) && insider.computes(c.form) {
				return fmt.Sprintf("%s computes %v of table %d", contributor, c.key, c.table)
			}
		}
	}
	return ""
}

func addForm(forms [][]*big.Rat, form []*big.Rat) [][]*big.Rat {
	if slices.ContainsFunc(forms, func(other []*big.Rat) bool {
		return slices.EqualFunc(form, other, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
	}) {
		return forms
	}
	return append(forms, form)
}

func (c *naiveCell) contains(other *naiveCell) bool {
	return !slices.ContainsFunc(other.bases, func(base int) bool { return other.form[base].Sign() != 0 && c.form[base].Sign() == 0 })
}

// protect returns the status of each table's cells.
func (w *world) protect(t *testing.T) (statuses []map[skeleton.Skeleton]string) {
	t.Helper()
	results, err := confidentiality.Protect(t.Context(), skeleton.Values(w.facts), worldRules, w.tables...)
	if err != nil {
		t.Fatal(err)
	}
	for i, result := range results {
		statuses = append(statuses, map[skeleton.Skeleton]string{})
		for key, cell := range result.Review() {
			statuses[i][key] = cell.Status
		}
	}
	return statuses
}

const seeds = 150

func TestAReaderLearnsNothingFromProtectedTables(t *testing.T) {
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 1))
		w := randomWorld(r, seed%2 == 1)
		statuses := w.protect(t)
		if leak := w.leak(func(table int, key skeleton.Skeleton) bool { return statuses[table][key] == confidentiality.Safe }); leak != "" {
			t.Fatalf("seed %d: %s", seed, leak)
		}
		for _, c := range w.cells() {
			status := statuses[c.table][c.key]
			if sensitive := status != confidentiality.Safe && status != confidentiality.Secondary; c.written && sensitive != (c.level() != nil) {
				t.Fatalf("seed %d: %v is %q, with a level of %v", seed, c.key, status, c.level())
			}
		}
		r.Shuffle(len(w.facts), func(i, j int) { w.facts[i], w.facts[j] = w.facts[j], w.facts[i] })
		if !slices.EqualFunc(statuses, w.protect(t), maps.Equal) {
			t.Fatalf("seed %d: the order of the facts changes the pattern", seed)
		}
	}
}

func TestNoCellIsHiddenInVain(t *testing.T) {
	for seed := range uint64(seeds) {
		w := randomWorld(rand.New(rand.NewPCG(seed, 2)), false)
		statuses := w.protect(t)[0]
		for spared, status := range statuses {
			published := func(_ int, key skeleton.Skeleton) bool { return key == spared || statuses[key] == confidentiality.Safe }
			if status == confidentiality.Secondary && w.leak(published) == "" && !w.coversASum(func(c *naiveCell) bool { return published(0, c.key) }) {
				t.Fatalf("seed %d: %v could be published", seed, spared)
			}
		}
	}
}

func TestAuditAgreesWithAReader(t *testing.T) {
	leaks := 0
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 3))
		w, shown := randomWorld(r, false), map[skeleton.Skeleton]bool{}
		for _, c := range w.cells() {
			if c.written {
				shown[c.key] = c.level() == nil && r.IntN(3) > 0
			}
		}
		published := func(_ int, key skeleton.Skeleton) bool { return shown[key] }
		findings, err := confidentiality.Audit(t.Context(), skeleton.Values(w.facts), worldRules, published)
		if leak := w.leak(published); err != nil || (leak == "") != (len(findings) == 0) {
			t.Fatalf("seed %d: the reader says %q, and the audit %v, %v", seed, leak, findings, err)
		}
		leaks += min(1, len(findings))
	}
	if leaks < seeds/10 || leaks > seeds*9/10 {
		t.Errorf("%d of %d patterns leak, which tests only one side", leaks, seeds)
	}
}
