package load

import (
	"errors"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/source"
)

func readHRC(t *testing.T, content, lead string) (*Hierarchy, error) {
	t.Helper()
	h := new(Hierarchy)
	if err := h.AddRoot("T", source.Place{}); err != nil {
		t.Fatal(err)
	}
	return h, h.ReadHRC(t.Context(), HRC{Path: "-", Input: input.Options{Stdin: strings.NewReader(content)}, Lead: lead}, "T")
}

func TestLeadStrings(t *testing.T) {
	const tree = "T/N N/a a/x N/b T/S"
	for _, c := range []struct{ content, lead, want string }{
		{"N\n@ a\n@@x\n @b\nS", "", tree},
		{"\nN\r\n#a\r\n##x\r\n# b\r\nS\r\n", "", tree},
		{"N\n..a\n....x\n..b\nS", "", tree},
		{"N\n>a\n>>x\n>b\nS", "", tree},
		{"N\n\ta\n\t\tx\n\tb\nS", "", tree},
		{"N\n  a\n    x\n  b\nS", "  ", tree},
		{"N\nlva\nlvlvx\nlvb\nS", "lv", tree},
		{"N\n+1\n++2", "", "T/N N/1 1/2"},
		{"N\n@#a\n#b\n#c", "", "T/N N/#a T/#b T/#c"},
		{"5\n<1\n<3\n#N/A", "", "T/5 T/<1 T/<3 T/#N/A"},
		{"10\n 1\n 2", "", "T/10 T/1 T/2"},
		{"#a\n#b\n#c", "", "T/#a T/#b T/#c"},
		{"0\n-1\n-2", "@", "T/0 T/-1 T/-2"},
		{"0\n-1\n-2", "-", "T/0 0/1 0/2"},
		{"0\n-1\n-2", "", `!set lead: "-"`},
		{"N\n  a\n  b", "", `!set lead: "  "`},
		{"N\n#a\n###b", "", "!:3: \"###b\" has no parent above it: it may have at most 2 #"},
	} {
		h, err := readHRC(t, c.content, c.lead)
		if fragment, fails := strings.CutPrefix(c.want, "!"); fails {
			if err == nil || !strings.Contains(err.Error(), fragment) {
				t.Errorf("%q gives the error %v, want %s", c.content, err, fragment)
			}
			continue
		}
		g, buildErr := h.Build("d", graph.Options{})
		if buildErr != nil {
			t.Fatal(buildErr)
		}
		var links []string
		for member := uint32(1); int(member) < g.Len(); member++ {
			links = append(links, g.ID(g.Parents(member)[0].Member)+"/"+g.ID(member))
		}
		if got := strings.Join(links, " "); got != c.want || err != nil {
			t.Errorf("%q gives %s, %v; want %s", c.content, got, err, c.want)
		}
	}
}

// FuzzHRC wants every file to give either an error with its place or a tree.
func FuzzHRC(f *testing.F) {
	for _, seed := range []string{"North\r\n@ 1\r\n@@1a\r\nSouth \r\n@2", "@orphan", "a\n@a", "a\n@b\nc\n@b", "T", "a\n#b\n##c"} {
		f.Add(seed, "")
	}
	f.Fuzz(func(t *testing.T, content, lead string) {
		h, err := readHRC(t, content, lead)
		if err != nil {
			if _, placed := errors.AsType[*source.Error](err); !placed {
				t.Errorf("%v has no place", err)
			}
			return
		}
		g, err := h.Build("d", graph.Options{})
		if err != nil && !errors.Is(err, graph.ErrTooDeep) || err == nil && (!g.IsTree() || len(g.Roots()) != 1 || g.Len() != h.list.Len()) {
			t.Errorf("the links of %q make no tree: %v", content, err)
		}
	})
}
