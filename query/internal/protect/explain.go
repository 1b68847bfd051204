package protect

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/text"
)

// Explain says what protection takes from each table that is published or released.
func (r *Run) Explain(ctx context.Context, out io.Writer) error {
	if r.joint == nil {
		return nil
	}
	report, err := r.report(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "protection")
	for i, t := range r.tables {
		if !t.isPublic() {
			continue
		}
		loss := report.Loss(i)
		fmt.Fprintf(out, "  table %s: %s, %d primary (%.2f%% of the value), %d secondary (a loss of %.2f%%)\n",
			t.Name, text.Plural(loss.Rows, "cell"), loss.Primary, 100*loss.PrimaryShare, loss.Secondary, 100*loss.SecondaryShare)
	}
	return nil
}

func (r *Run) report(ctx context.Context) (*disclosure.Report, error) {
	study, err := r.decidedStudy(ctx)
	if err != nil {
		return nil, err
	}
	report, err := study.Explain(ctx)
	return report, r.placed(ctx, err)
}

// ExplainCell says why a cell is hidden or not. A dimension that is left out stands at its root.
func (r *Run) ExplainCell(ctx context.Context, out io.Writer, table int, cell map[string]string) error {
	members, err := r.membersOf(table, cell)
	if err != nil {
		return err
	}
	report, err := r.report(ctx)
	if err != nil {
		return err
	}
	account, err := report.Account(ctx, table, members)
	if err != nil {
		return err
	}
	words := disclosure.Words(r.Rules)
	fmt.Fprintf(out, "status: %s%s\n", words[account.Status], r.reasonOf(table, account.Decision))
	for _, test := range account.Tests {
		verdict := "passes the rules"
		if test.Status != disclosure.Safe {
			verdict = fmt.Sprintf("sensitive by the rule %s, with a protection level of %v", words[test.Status], test.Level)
		} else if account.Decision.Sensitive {
			verdict += fmt.Sprintf(", but is decided to be unsafe, with a protection level of %v", test.Level)
		}
		fmt.Fprintf(out, "%s: %s, %s\n  largest parts: %s\n", test.Name, text.Plural(test.Contributors, "contributor"), verdict, r.listOf(test.Largest))
	}
	if len(account.Protects) > 0 {
		fmt.Fprintln(out, "it protects these cells; if it were published:")
	} else if account.Status != disclosure.Safe {
		fmt.Fprintln(out, "it protects no other cell by itself")
	}
	for _, f := range account.Protects {
		fmt.Fprintf(out, "  %v\n", &f)
	}
	return nil
}

func (r *Run) membersOf(table int, cell map[string]string) (members []uint32, err error) {
	t := r.Tables[table]
	for _, a := range t.Axes[:len(t.By)] {
		name, named := cell[a.Name]
		if !named && len(a.Graph.Roots()) != 1 {
			return nil, t.Fail(fmt.Errorf("%s has no single root, so name a member", a.Name))
		}
		if !named {
			name = a.Graph.ID(a.Graph.Roots()[0])
		}
		member, err := a.Find(name)
		if err != nil {
			return nil, t.Fail(err)
		}
		members = append(members, member)
	}
	return members, nil
}

func (r *Run) reasonOf(table int, d disclosure.Decision) string {
	switch {
	case r.tables[table].Released != nil:
		return ", as it was released"
	case d.Publish || d.Hide:
		return ", as it was decided"
	}
	return ""
}

func (r *Run) listOf(shares []disclosure.Share) string {
	var parts []string
	for _, s := range shares {
		if identity := r.contributor.identity; identity != nil {
			s.Value += " from " + text.Quote(identity.Text(r.Scan.Pass, s.Contributor))
		}
		parts = append(parts, s.Value)
	}
	return strings.Join(parts, ", ")
}
