package rollup_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

var errBoom = errors.New("boom")

func expectBoom(t *testing.T, do func()) {
	t.Helper()
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, errBoom) {
			t.Errorf("recovered %v", err)
		}
	}()
	do()
}

func expectExit(t *testing.T, do func()) {
	t.Helper()
	returned := make(chan bool, 1)
	go func() {
		defer close(returned)
		do()
		returned <- true
	}()
	if <-returned {
		t.Error("the caller went on")
	}
}

// eachInterruption runs a test with each way in which a function may fail to return.
func eachInterruption(t *testing.T, test func(t *testing.T, interrupt func() int, expect func(*testing.T, func()))) {
	t.Run("panic", func(t *testing.T) { test(t, func() int { panic(errBoom) }, expectBoom) })
	t.Run("Goexit", func(t *testing.T) { test(t, func() int { runtime.Goexit(); return 0 }, expectExit) })
}

func TestInterruptionsReachTheCaller(t *testing.T) { eachInterruption(t, testInterruptedRollups) }

func testInterruptedRollups(t *testing.T, interrupt func() int, expect func(*testing.T, func())) {
	// No two facts share a key, so that they first meet on the workers.
	space := copies(2, 100)
	var facts []skeleton.Keyed[int]
	for i := range 10_000 {
		facts = append(facts, skeleton.Keyed[int]{Key: must(space.Find(fmt.Sprint(i/100), fmt.Sprint(i%100)))})
	}
	merge := rollup.Merge(func(int, int) int { return interrupt() })
	group := rollup.Group(func([]int, []decimal.Decimal) int { return interrupt() })
	// The bubble fails the test if a goroutine is left behind.
	synctest.Test(t, func(t *testing.T) {
		for _, aggregator := range []rollup.Aggregator[int, int]{merge, group} {
			for _, strategy := range strategies {
				for _, targets := range [][]skeleton.Skeleton{nil, {facts[0].Key.Root()}} {
					options := rollup.Options{Strategy: strategy, Targets: targets, Threads: 3}
					expect(t, func() { _, _ = rollup.Run(t.Context(), skeleton.Values(facts), aggregator, options) })
					expect(t, func() { _, _ = rollup.Stream(t.Context(), skeleton.Values(facts), aggregator, options).Collect() })
				}
			}
		}
		expect(t, func() {
			cells := rollup.Stream(t.Context(), skeleton.Values(facts), rollup.Sum[int](), rollup.Options{})
			cells(func(skeleton.Keyed[int], error) bool { return interrupt() == 0 })
		})
	})
}

func TestLiveCubeAdmitsAHalfAddedFact(t *testing.T) { eachInterruption(t, testInterruptedLiveCube) }

func testInterruptedLiveCube(t *testing.T, interrupt func() int, expect func(*testing.T, func())) {
	space := copies(1, 2)
	live := must(rollup.NewLive(space, rollup.Merge(func(int, int) int { return interrupt() })))
	first, second := must(space.Find("0")), must(space.Find("1"))
	if err := live.Add(first, 1); err != nil {
		t.Fatal(err)
	}
	before := live.Snapshot()
	expect(t, func() { _ = live.Add(second, 2) })
	_, getErr := live.Get(first.Root())
	_, snapshotErr := live.Snapshot().Get(first.Root())
	if addErr := live.Add(first, 1); addErr == nil || getErr == nil || snapshotErr == nil {
		t.Errorf("Add gave %v, Get %v, and a snapshot %v", addErr, getErr, snapshotErr)
	}
	if total, err := before.Get(first.Root()); total != 1 || err != nil {
		t.Errorf("the earlier snapshot has %v, %v", total, err)
	}
}
