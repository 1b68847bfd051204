package rollup_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

// checkSums fails unless, along every dimension, each total is the sum of its children.
func checkSums(t *testing.T, snapshot *rollup.Snapshot[int]) {
	cells := must(snapshot.All().Collect())
	ofChildren := map[skeleton.Skeleton][3]int{}
	for _, cell := range cells {
		for d, b := range cell.Key.Bones() {
			for parent := range b.Parents() {
				above := must(cell.Key.Replace(b.Dimension(), parent))
				sums := ofChildren[above]
				sums[d] += cell.Value
				ofChildren[above] = sums
			}
		}
	}
	for key, sums := range ofChildren {
		value, err := snapshot.Get(key)
		for d, b := range key.Bones() {
			if err != nil || !b.IsLeaf() && sums[d] != value {
				t.Errorf("%v is %d (%v), but its children in %s add up to %d", key, value, err, b.Dimension(), sums[d])
				return
			}
		}
	}
}

func TestLiveCubeUnderManyWriters(t *testing.T) {
	const writers, snapshots, leaves = 16, 8, 12
	for name, aggregator := range map[string]rollup.Aggregator[int, int]{
		"built-in": rollup.Sum[int](), "generic": rollup.Merge(func(a, b int) int { return a + b }),
	} {
		t.Run(name, func(t *testing.T) {
			space := copies(3, leaves)
			live, root := must(rollup.NewLive(space, aggregator)), firstLeaf(space).Root()
			var writing, reading sync.WaitGroup
			var added atomic.Int64
			var done atomic.Bool
			for writer := range uint64(writers) {
				writing.Go(func() {
					r := rand.New(rand.NewPCG(writer, 0))
					for i := 0; i < 100 || !done.Load(); i++ {
						key := must(space.Find(fmt.Sprint(r.IntN(leaves)), fmt.Sprint(r.IntN(leaves)), fmt.Sprint(r.IntN(leaves))))
						if err := live.Add(key, 1); err != nil {
							t.Error(err)
						}
						added.Add(1)
						runtime.Gosched()
					}
				})
			}
			for range 2 {
				reading.Go(func() {
					for range snapshots {
						before := int(added.Load())
						snapshot := live.Snapshot()
						checkSums(t, snapshot)
						then, _ := snapshot.Get(root)
						if now, err := live.Get(root); then < before || now < then || err != nil && !errors.Is(err, rollup.ErrNoFacts) {
							t.Errorf("after %d facts a snapshot has %d, and the cube %d (%v)", before, then, now, err)
						}
					}
				})
			}
			reading.Wait()
			done.Store(true)
			writing.Wait()
			checkSums(t, live.Snapshot())
			if got := must(live.Get(root)); got != int(added.Load()) {
				t.Errorf("the total is %d after %d facts", got, added.Load())
			}
		})
	}
}
