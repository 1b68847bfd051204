package protect

import (
	"context"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A Finding is a query.Finding.
type Finding struct{ Table, Cell, Problem string }

// Audit judges the files that show the published tables, by name.
func (r *Run) Audit(ctx context.Context, files map[string]source.Source) (findings []Finding, err error) {
	study, err := r.study(ctx)
	if err != nil {
		return nil, err
	}
	shown := make([]map[string]bool, len(r.Tables))
	for i, t := range r.Tables {
		// The file may hold rows that the table would not write.
		study.Tables[i].Targets = nil
		for axis := range t.By {
			study.Tables[i].By[axis].Wanted = nil
		}
		if !r.tables[i].Publish {
			continue
		}
		if shown[i], err = shownCells(ctx, t, files[t.Name]); err != nil {
			return nil, err
		}
	}
	found, err := study.Audit(ctx, func(table int, members []uint32) bool { return shown[table][string(mem.Bytes(members))] })
	for _, f := range found {
		subject := f.Subject
		if f.Partial {
			subject = "a part of " + subject + " that filters or conditions set apart"
		}
		if f.Less != "" {
			subject += ", less the published cells beneath it along " + f.Less + ","
		}
		findings = append(findings, Finding{r.Tables[f.Table].Name, f.Describe(), subject + " " + f.Problem})
	}
	return findings, err
}
