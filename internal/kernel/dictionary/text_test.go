package dictionary

import (
	"fmt"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

func TestTextsOutlastGrowth(t *testing.T) {
	var shared Shared
	var want, early []string
	for i := range 5000 {
		want = append(want, fmt.Sprintf("%0*d", i%40, i))
		id, _ := shared.Alone().Add([]byte(want[i]))
		early = append(early, shared.Text(id))
	}
	if late := shared.Alone().Texts(nil, mem.AppendRange(nil, 0, len(want))); !slices.Equal(early, want) || !slices.Equal(late, want) {
		t.Error("the texts are not the keys that were added")
	}
}
