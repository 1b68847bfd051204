package frame_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
)

// build reads rows of id, parent and label.
func build(rows string, options ...factory.Option) *frame.Frame {
	f, err := factory.FromParents("geo", strings.Fields(rows), func(row string) factory.Link {
		fields := strings.Split(row+",,", ",")
		return factory.Link{ID: fields[0], Parent: fields[1], Label: fields[2]}
	}, options...)
	if err != nil {
		log.Fatal(err)
	}
	return f
}

const towns = "IL,US,Illinois MA,US s1,IL,Springfield s2,MA,Springfield b,MA,Boston"

func Example() {
	geo := build(towns)
	fmt.Println(slices.Collect(geo.All()), slices.Collect(geo.Leaves()))
	fmt.Println(geo.ByLabel("boston"))
	fmt.Println(geo.AllByLabel("Springfield"), geo.RepeatedLabels())
	// Output:
	// [US IL s1 MA s2 b] [s1 s2 b]
	// b <nil>
	// [s1 s2] [[s1 s2]]
}

func ExampleFrame_Overlaps() {
	geo := build("Rich,World EU,Rich G7,Rich FR,EU FR,G7 Lyon,FR FR,Francophone Francophone,World")
	for overlap := range geo.Overlaps() {
		fmt.Println(overlap.Bone, "reaches", overlap.Ancestor, "by", overlap.Paths)
	}
	// Output:
	// FR reaches World by [[FR EU Rich World] [FR G7 Rich World] [FR Francophone World]]
	// FR reaches Rich by [[FR EU Rich] [FR G7 Rich]]
}

func ExampleFrame_Split() {
	for _, part := range build("EU G7 FR,EU PL,EU JP,G7 FR,G7").Split() {
		root := part.At(0)
		fmt.Println(part.Rename(root.ID()), slices.Collect(part.Leaves()))
	}
	// Output:
	// EU [FR PL]
	// G7 [JP FR]
}

func TestOverlapsAreListedWhereTheyFirstMeet(t *testing.T) {
	got := fmt.Sprint(slices.Collect(build("A,T B,A x,B x,A y,x").Overlaps()))
	if want := "[{x A [[x B A] [x A]]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLookUpsExplainThemselves(t *testing.T) {
	byID, byLabel, fanned := build(towns), build(towns, factory.MatchLabels()), build(towns, factory.AmbiguousAll())
	for _, c := range []struct {
		find       func(string) (bone.Bone, error)
		name, want string
		kind       error
	}{
		{byID.Find, "USA", `geo has no member "USA"; did you mean "US"?`, frame.ErrUnknown},
		{byID.Find, "Boston", `that is the label of "b"`, frame.ErrUnknown},
		{byLabel.Find, "Bostn", `did you mean "Boston"?`, frame.ErrUnknown},
		{byLabel.Find, "Springfield", `"s1" and "s2"`, frame.ErrAmbiguous},
		{fanned.ByLabel, "Springfield", `"s1" and "s2"`, frame.ErrAmbiguous},
	} {
		if _, err := c.find(c.name); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		}
	}
	if got := fmt.Sprint(slices.Collect(fanned.All()), slices.Collect(fanned.At(0).Leaves())); got != "[US IL s1 MA s2 b] [s1 s2 b]" {
		t.Errorf("a shared label shows among the bones: %s", got)
	}
	if byID.At(99) != (bone.Bone{}) || byID.Rename("home").At(0) == byID.At(0) {
		t.Error("a bone is in the wrong frame")
	}
}

func TestNilAndZeroFramesHaveNoBones(t *testing.T) {
	for _, f := range []*frame.Frame{nil, {}} {
		_, err := f.Find("FR")
		found := len(f.Split()) + len(f.RepeatedLabels()) + len(f.AllByLabel("")) + len(slices.Collect(f.Overlaps())) + f.Rename("geo").Len()
		if !errors.Is(err, frame.ErrUnknown) || found > 0 {
			t.Errorf("got %v, and %d bones", err, found)
		}
	}
}
