package marrow_test

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

// samples has, by type, the arguments to try beside the zero value.
type samples map[reflect.Type][]reflect.Value

func (s samples) add(values ...any) {
	for _, value := range values {
		s[reflect.TypeOf(value)] = append(s[reflect.TypeOf(value)], reflect.ValueOf(value))
	}
}

// call tries a function with every mix of zero values and samples, and reads the iterators that it returns.
func (s samples) call(t *testing.T, name string, function reflect.Value, args ...reflect.Value) {
	kind := function.Type()
	if len(args) < kind.NumIn() {
		next := kind.In(len(args))
		choices := append([]reflect.Value{reflect.Zero(next)}, s[next]...)
		if next == reflect.TypeFor[context.Context]() {
			choices = []reflect.Value{reflect.ValueOf(t.Context())}
		}
		for _, choice := range choices {
			s.call(t, name, function, append(slices.Clip(args), choice)...)
		}
		return
	}
	defer func() {
		if value := recover(); value != nil {
			t.Errorf("%s%v panics: %v", name, args, value)
		}
	}()
	call := function.Call
	if kind.IsVariadic() {
		call = function.CallSlice
	}
	for _, result := range call(args) {
		exhaust(result)
	}
}

func exhaust(result reflect.Value) {
	switch {
	case result.Kind() != reflect.Func:
		_ = fmt.Sprint(result)
	case result.Type().CanSeq2():
		for range result.Seq2() {
		}
	default:
		for range result.Seq() {
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNilAndZeroValuesDoNotPanic(t *testing.T) {
	rows, itself := []string{"a"}, func(row string) string { return row }
	f := must(factory.FromLabels("d", rows, itself))
	space := must(skeleton.NewSpace(f))
	key := must(space.Find("a"))
	describe := func(row string) ([]string, int) { return []string{row}, 1 }
	facts, sum := factory.Facts(space, rows, describe), rollup.Sum[int]()
	live := must(rollup.NewLive(space, sum))
	returns := skeleton.Values([]skeleton.Keyed[confidentiality.Fact]{{Key: key, Value: confidentiality.Fact{Contributor: "x"}}})

	receivers := []any{
		bone.Bone{}, key.At(0), skeleton.Skeleton{}, key, skeleton.Stream[int](nil), rollup.Aggregator[int, int]{},
		(*frame.Frame)(nil), &frame.Frame{}, f, (*skeleton.Space)(nil), &skeleton.Space{}, space,
		(*rollup.Result[int])(nil), &rollup.Result[int]{}, must(rollup.Run(t.Context(), facts, sum, rollup.Options{})),
		(*rollup.Live[int])(nil), &rollup.Live[int]{}, live, (*rollup.Snapshot[int])(nil), &rollup.Snapshot[int]{}, live.Snapshot(),
		(*confidentiality.Result)(nil), &confidentiality.Result{},
	}
	s := samples{}
	s.add(receivers...)
	s.add("d", rows, slices.Values(rows), itself, describe, facts, sum, returns, []int{1}, []factory.Period{factory.Year}, []factory.Option{{}},
		func(string) time.Time { return time.Time{} }, []*frame.Frame{nil}, []*frame.Frame{{}}, []bone.Bone{{}},
		rollup.Options{Targets: []skeleton.Skeleton{{}}}, rollup.Merge[int](nil), rollup.MergeInPlace[int](nil, nil), rollup.Group[int, int](nil),
		rollup.Merge(func(a, _ int) int { return a }).Weigh(nil), rollup.WeightedMerge(nil, func(n int, _ decimal.Decimal) int { return n }),
		rollup.Detail(rollup.Aggregator[int, int]{}), skeleton.Values([]skeleton.Keyed[confidentiality.Fact]{{}}),
		skeleton.Values[confidentiality.Fact](nil), func(int, skeleton.Skeleton) bool { return true },
		confidentiality.Rules{confidentiality.Frequency{Min: 3}}, confidentiality.Rules{nil}, confidentiality.Rules{(*confidentiality.Frequency)(nil)},
		[]confidentiality.Table{{Targets: []skeleton.Skeleton{{}}}}, []confidentiality.Table{{By: []string{}}})

	for _, receiver := range receivers {
		for method, bound := range reflect.ValueOf(receiver).Methods() {
			s.call(t, fmt.Sprintf("%T.%s", receiver, method.Name), bound)
		}
	}
	for _, function := range []any{
		factory.FromParents[string], factory.FromChildLinks[string], factory.FromChildren[string], factory.FromLevels[string],
		factory.FromLabels[string], factory.FromPaths[string], factory.FromPrefixes[string], factory.FromDates[string],
		factory.Facts[string, int], factory.FactsSeq[string, int], skeleton.NewSpace, skeleton.Values[int],
		rollup.Run[int, int], rollup.Run[int, []rollup.Component[int]], rollup.Stream[int, int], rollup.Estimate[int], rollup.NewLive[int],
		confidentiality.Protect, confidentiality.Audit,
	} {
		value := reflect.ValueOf(function)
		s.call(t, runtime.FuncForPC(value.Pointer()).Name(), value)
	}
}
