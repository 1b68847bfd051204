package bone_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
)

// groups has France in two groups, and a note that counts nowhere.
func groups() map[string]bone.Bone {
	f, err := factory.FromParents("geo", []factory.Link{
		{ID: "EU", Parent: "All"}, {ID: "G7", Parent: "All"},
		{ID: "FR", Parent: "EU", Label: "France"}, {ID: "PL", Parent: "EU", Weight: new(decimal.New(5, 1))},
		{ID: "FR", Parent: "G7"}, {ID: "JP", Parent: "G7"},
		{ID: "Note", Parent: "All", Weight: new(decimal.New(0, 0))},
		{ID: "JP", Parent: "Asia"},
	}, func(l factory.Link) factory.Link { return l }, factory.OverlapOnce(), factory.ManyRoots())
	if err != nil {
		log.Fatal(err)
	}
	bones := map[string]bone.Bone{}
	for b := range f.All() {
		bones[b.ID()] = b
	}
	return bones
}

func Example() {
	geo := groups()
	france := geo["FR"]
	fmt.Println(france.Label(), "at depth", france.Depth(), "by", france.Path())
	fmt.Println("ancestors:", slices.Collect(france.Ancestors()))
	fmt.Println("siblings:", slices.Collect(france.Siblings()))
	fmt.Println("roots of JP:", slices.Collect(geo["JP"].Roots()))
	fmt.Println("below G7:", slices.Collect(geo["G7"].Descendants()))
	fmt.Println("leaves:", slices.Collect(geo["All"].Leaves()))
	// Output:
	// France at depth 2 by [All EU FR]
	// ancestors: [All EU G7]
	// siblings: [PL JP]
	// roots of JP: [All Asia]
	// below G7: [FR JP]
	// leaves: [FR PL JP Note]
}

func ExampleBone_WeightIn() {
	geo := groups()
	fmt.Println(geo["PL"].WeightIn(geo["All"]))
	fmt.Println(geo["Note"].WeightIn(geo["All"]))
	// Output:
	// 0.5 <nil>
	// 0 "Note" does not count in "All"
}

func TestBonesOfNoFrameOrAnother(t *testing.T) {
	var zero bone.Bone
	if got := fmt.Sprintf("%q %v %v", zero.Label(), zero.Depth(), slices.Collect(zero.Siblings())); got != `"" 0 []` {
		t.Errorf("the zero Bone gives %s", got)
	}
	for _, foreign := range []bone.Bone{zero, groups()["All"]} {
		if _, err := groups()["FR"].WeightIn(foreign); err == nil || errors.Is(err, bone.ErrNotUnder) {
			t.Errorf("the weight in %q gives %v", foreign, err)
		}
	}
}

func TestJSONHasTheID(t *testing.T) {
	if got, err := json.Marshal(map[bone.Bone]bone.Bone{groups()["FR"]: groups()["EU"]}); string(got) != `{"FR":"EU"}` {
		t.Errorf("got %s, %v", got, err)
	}
}
