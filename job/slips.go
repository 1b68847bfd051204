package job

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A slip is a name in by or where that is nearly that of a declared dimension,
// and so stands for a column, with no hierarchy.
type slip struct {
	name string
	// onlyCase marks a slip that nothing else would notice, since columns are
	// found in any letter case.
	onlyCase bool
	err      error
}

func (j *Job) slips() (slips []slip) {
	var declared []string
	for _, d := range j.Dimensions {
		declared = append(declared, d.Name)
	}
	judge := func(name string, at source.Place) {
		i := slices.IndexFunc(declared, func(other string) bool { return text.Caseless(other) == text.Caseless(name) })
		if slices.Contains(declared, name) || i >= 0 && j.Dimensions[i].Column == name {
			return
		}
		if advice := text.Suggest(name, slices.Values(declared)); advice != "" {
			slips = append(slips, slip{name, i >= 0, at.Errorf("%s is no declared dimension%s", text.Quote(name), advice)})
		}
	}
	for _, t := range j.Tables {
		for _, by := range t.By {
			judge(by.Dimension, by.At)
		}
		for _, filter := range t.Where {
			judge(filter.Name, filter.At)
		}
	}
	return slips
}

// blameSlip adds the likely cause to the error for a column that does not exist.
func (j *Job) blameSlip(err error) error {
	missing, ok := errors.AsType[*source.NoColumnError](err)
	if !ok {
		return err
	}
	for _, slip := range j.slips() {
		if slip.name == missing.Name {
			return errors.Join(err, slip.err)
		}
	}
	return err
}
