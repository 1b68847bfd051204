package protect

import (
	"context"

	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/source"
)

// A Finding is a query.Finding.
type Finding struct {
	Table, Cell, Problem string
	Interval             disclosure.Interval
}

// Audit judges the files that show the published tables, by name.
func (r *Run) Audit(ctx context.Context, files map[string]source.Source) (findings []Finding, err error) {
	study, err := r.decidedStudy(ctx)
	if err != nil {
		return nil, err
	}
	shown := make([]map[string]*fileCell, len(r.Tables))
	for i, t := range r.Tables {
		// The file may hold rows that the table would not write.
		study.Tables[i].Targets = nil
		for axis := range t.By {
			study.Tables[i].By[axis].Wanted = nil
		}
		if !r.tables[i].Publish {
			continue
		}
		file, err := r.releaseOf(ctx, t, files[t.Name])
		if err != nil {
			return nil, err
		}
		shown[i] = file.shown
	}
	found, err := study.Audit(ctx, func(table int, members []uint32) bool { return shown[table][disclosure.RowKey(members)] != nil })
	for _, f := range found {
		findings = append(findings, Finding{f.TableName, f.Describe(), f.Sentence(), f.Interval})
	}
	return findings, err
}
