package skeleton_test

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/skeleton"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func flat(name string, labels ...string) *frame.Frame {
	return must(factory.FromLabels(name, labels, func(label string) string { return label }))
}

func Example() {
	space := must(skeleton.NewSpace(flat("geo", "DE", "FR"), flat("channel", "shop", "web")))
	key := must(space.Find("FR", "web"))
	fmt.Println(key, "is one of", space.Cells(), "cells in", space)
	fmt.Println("above:", slices.Collect(key.Ancestors()))
	fmt.Println("leaves:", slices.Collect(key.Root().Leaves()))
	fmt.Println("below:", slices.Collect(must(space.Parse("FR|Total")).Descendants()))
	fmt.Println(key.Composes(key.Root()), key.Root().Composes(key))
	// Output:
	// FR|web is one of 9 cells in (geo, channel)
	// above: [Total|Total Total|web FR|Total]
	// leaves: [DE|shop DE|web FR|shop FR|web]
	// below: [FR|shop FR|web]
	// true false
}

func ExampleSkeleton_Keep() {
	space := must(skeleton.NewSpace(flat("geo", "DE", "FR"), flat("channel", "shop", "web")))
	visits := map[skeleton.Skeleton]int{}
	for _, printed := range []string{"FR|web", "DE|web", "FR|shop"} {
		visits[must(must(space.Parse(printed)).Keep("channel"))]++
	}
	fmt.Println(visits)
	// Output: map[shop:1 web:2]
}

func TestSkeletonsAreEqualHoweverMade(t *testing.T) {
	geo, channel := flat("geo", "DE", "FR"), flat("channel", "web")
	want := must(must(skeleton.NewSpace(geo, channel)).Find("FR", "web"))
	france, web := must(geo.Find("FR")), must(channel.Find("web"))
	runtime.GC()
	for i, got := range []skeleton.Skeleton{
		must(must(skeleton.NewSpace(geo, channel)).Of(france, web)),
		must(must(want.Drop("channel")).Add(web)),
		must(must(want.Keep("channel", "geo")).Keep("geo", "channel")),
		must(must(want.Replace("geo", flat("year", "2024").At(1))).Replace("year", france)),
	} {
		if got != want {
			t.Errorf("way %d gives %v in %v", i, got, got.Space())
		}
	}
}

func TestAnUnusedSpaceLetsItsFramesGo(t *testing.T) {
	held := weak.Make(must(skeleton.NewSpace(flat("geo", "FR"))).Frames()[0])
	for deadline := time.Now().Add(10 * time.Second); held.Value() != nil; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the frame is still held")
		}
		time.Sleep(time.Millisecond)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestMisuseIsAnError(t *testing.T) {
	geo := flat("geo", "FR")
	space := must(skeleton.NewSpace(geo))
	key := must(space.Find("FR"))
	for want, err := range map[string]error{
		"needs 1 names, not 2":    errorOf(space.Find("FR", "web")),
		"needs 1 bones, not 0":    errorOf(space.Of()),
		"bone of another frame":   errorOf(space.Of(flat("geo", "FR").At(1))),
		`no member "XX"`:          errorOf(space.Parse("XX")),
		`two dimensions are name`: errorOf(key.Add(geo.At(0))),
		"zero Bone":               errorOf(key.Add(bone.Bone{})),
		`did you mean "geo"`:      errorOf(key.Drop("goe")),
		"has no frame":            errorOf(skeleton.NewSpace(geo, nil)),
		"limit of 32":             errorOf(skeleton.NewSpace(make([]*frame.Frame, 33)...)),
		"there is no space":       errorOf(skeleton.Skeleton{}.Space().Find()),
		"zero Skeleton":           errorOf(key.WeightIn(skeleton.Skeleton{}.Root())),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParseReadsWhatStringPrints(f *testing.F) {
	f.Add(`a|b`, `c\`)
	f.Add(`\|`, ` é\\`)
	f.Fuzz(func(t *testing.T, a, b string) {
		pair, err := factory.FromLabels("a", []string{a, b}, func(label string) string { return label }, factory.KeepCase())
		if err != nil {
			t.Skip(err)
		}
		space := must(skeleton.NewSpace(pair, pair.Rename("b")))
		key := must(space.Find(a, b))
		if got, err := space.Parse(key.String()); got != key {
			t.Errorf("%q reads back as %q, %v", key, got, err)
		}
		if got, err := space.Parse(a); err == nil && must(space.Parse(got.String())) != got {
			t.Errorf("%q reads as %q, which does not read back", a, got)
		}
	})
}
