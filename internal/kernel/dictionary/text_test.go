package dictionary

import (
	"fmt"
	"slices"
	"testing"
)

func TestTextsOutlastGrowth(t *testing.T) {
	var table Table
	var want, early []string
	for i := range 5000 {
		want = append(want, fmt.Sprintf("%0*d", i%40, i))
		id, _ := table.Add([]byte(want[i]))
		early = append(early, table.Text(id))
	}
	if !slices.Equal(early, want) {
		t.Error("the texts are not the keys that were added")
	}
}
