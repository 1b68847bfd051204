package job

import (
	"errors"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/source"
)

// FuzzHRC wants every file to give either an error with its place or a tree.
func FuzzHRC(f *testing.F) {
	for _, seed := range []string{"North\r\n@ 1\r\n@@1a\r\nSouth \r\n@2", "@orphan", "a\n@a", "a\n@b\nc\n@b", "Total"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var d declared
		_ = d.addOnce("Total", "", source.Place{})
		if err := d.addHRC(t.Context(), "-", input.Options{Stdin: strings.NewReader(content)}, "Total"); err != nil {
			if _, placed := errors.AsType[*source.Error](err); !placed {
				t.Errorf("%v has no place", err)
			}
			return
		}
		g, err := graph.Build("d", d.Links, graph.Options{})
		if err != nil && !errors.Is(err, graph.ErrTooDeep) || err == nil && (!g.IsTree() || len(g.Roots()) != 1 || g.Len() != len(d.Links)) {
			t.Errorf("the links %v make no tree: %v", d.Links, err)
		}
	})
}
