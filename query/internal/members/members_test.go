package members_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// encode takes some values through a dimension, and says what becomes of each.
func encode(t *testing.T, spec members.Spec, values ...string) string {
	spec.Name, spec.Columns = "k", []string{"k"}
	d, err := members.Prepare(spec)
	if err != nil {
		return err.Error()
	}
	p := pass.New(1, &pass.Problems{})
	e := d.Encoder(p)
	j := members.Judgement{Verdicts: make([]members.Verdict, len(values))}
	var ids []uint32
	facts := memory.New(slices.Values(values), memory.Text("k", func(value string) string { return value }))
	err = facts.Scan(t.Context(), p.Request, func(_ int, batch source.Batch) error {
		c := &pass.Cursor{Batch: batch}
		ids, _ = e.Read(c, nil)
		e.Judge(c, nil, ids, &j)
		e.Keep(c, nil, ids)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(j.Doubts) > 0 {
		return j.Doubts[0].Err.Error()
	}
	if problems := e.Seal(nil, false); len(problems) > 0 {
		return problems[0].Err.Error()
	}
	axis := e.Axis()
	var fates []string
	for _, id := range ids {
		fate := "dropped"
		if code := axis.Codes()[id]; code != cube.Omitted {
			fate = fmt.Sprint(code, "=", axis.Graph.ID(code))
		}
		fates = append(fates, fate)
	}
	return strings.Join(fates, " ")
}

func TestFromValuesToCodes(t *testing.T) {
	paths := implied.Shape{Separator: ":"}
	for name, c := range map[string]struct {
		spec   members.Spec
		values []string
		want   string
	}{
		"codes follow the order of the members": {members.Spec{}, []string{"b", "a", "b"}, "2=b 1=a 2=b"},
		"a word for total is refused":           {members.Spec{}, []string{"a", "Total"}, "stands for all members of k"},
		"or counts at the root":                 {members.Spec{Inner: members.Add}, []string{"a", "Total"}, "1=a 0=Total"},
		"a later fact makes a total":            {members.Spec{Shape: paths, Inner: members.Drop}, []string{"a", "b", "a:x"}, "dropped 3=b 2=a:x"},
		"which sealing refuses":                 {members.Spec{Shape: paths}, []string{"a", "a:x"}, "has members under it"},
		"a policy of another key":               {members.Spec{Inner: members.Keep}, nil, "inner must be one of [add drop rest]"},
	} {
		if got := encode(t, c.spec, c.values...); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
