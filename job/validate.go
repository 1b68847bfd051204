package job

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/job/internal/form"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// validate lists the keys that are missing, or make no sense together. It reads
// no file, and leaves to package query what any plan must satisfy.
func (j *Job) validate() []error {
	var problems []error
	if len(j.Measures) == 0 {
		problems = append(problems, j.lines.Of("measures").Errorf("the job has no measures; add one such as revenue: sum(amount)"))
	}
	if len(j.Tables) == 0 {
		problems = append(problems, j.lines.Of("tables").Errorf("the job has no tables; add one such as sales: {by: [region]}"))
	}
	for i := range j.Dimensions {
		problems = append(problems, j.Dimensions[i].validate())
	}
	for i := range j.Tables {
		problems = append(problems, j.Tables[i].validate(j))
	}
	for _, slip := range j.slips() {
		if slip.onlyCase {
			problems = append(problems, slip.err)
		}
	}
	if c := j.Confidentiality; c != nil && c.Contributor == "" && c.Perturb == nil {
		problems = append(problems, c.lines.Of("").Errorf("confidentiality needs contributor and a rule, or else perturb"))
	}
	if c := j.Confidentiality; c != nil && c.Margin != nil && c.MinContributors == 0 {
		problems = append(problems, c.lines.Of("margin").Errorf("margin goes only with min_contributors"))
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

// kind returns the first of the keys that make a dimension other than flat.
func (d *Dimension) kind() string {
	for _, key := range d.keys().Given() {
		if slices.Equal(key.For, only(key.Name)) {
			return key.Name
		}
	}
	if d.Frame != nil {
		return kindHierarchy
	}
	return kindFlat
}

func (d *Dimension) validate() error {
	fail := func(key, format string, args ...any) error {
		return d.lines.Of(key).Errorf("dimension %s: %s", text.Quote(d.Name), fmt.Sprintf(format, args...))
	}
	kind := d.kind()
	if key, found := d.keys().Misfit(kind); found {
		if kind == kindFlat {
			return fail(key.Name, "%s goes only with %s", key.Name, form.Or(key.For))
		}
		return fail(key.Name, "%s does not go with %s", key.Name, kind)
	}
	switch {
	case d.Ambiguous != "" && !d.MatchLabel:
		return fail("ambiguous", "ambiguous goes only with match: label")
	case d.Total != "" && kind == kindHierarchy && !slices.ContainsFunc(d.Hierarchy, Hierarchy.hangsUnderTotal):
		return fail("total", "this hierarchy names its own roots, so it has no Total to rename")
	case d.Frame != nil && d.Hierarchy != nil:
		return fail(kindHierarchy, "it has both a frame and a hierarchy")
	}
	for _, h := range d.Hierarchy {
		key, found := h.keys().Misfit(h.kind())
		if others := h.Source.keys().Given(); h.kind() == kindTree && others != nil {
			key, found = others[0], true
		}
		if found {
			return h.Source.lines.Of(key.Name).Errorf("dimension %s: %s does not go with %s", text.Quote(d.Name), key.Name, h.kind())
		}
	}
	return nil
}

func (t *Table) validate(j *Job) error {
	fail := func(key, problem string) error {
		return t.lines.Of(key).Errorf("table %s: %s", text.Quote(t.Name), problem)
	}
	selects := func(b query.By) bool { return b.Leaves || b.Levels != nil || b.Members != nil || b.Under != "" }
	switch {
	case len(t.Facts) == 0 && len(j.Facts) == 0:
		return fail("facts", "there are no facts; add facts: FILE to the job")
	case len(t.Reviews) > 0 && j.Confidentiality == nil:
		return fail("review", "review goes only with a confidentiality section; else use output")
	case t.Released != nil && j.Confidentiality == nil:
		return fail("released", "released goes only with a confidentiality section")
	case t.Released != nil && len(t.Outputs) > 0:
		return fail("released", "released takes the place of output, since the table is public already")
	case t.Decisions != nil && (j.Confidentiality == nil || len(t.outputs()) == 0):
		return fail("decisions", "decisions goes only with a confidentiality section, on a table that has an output")
	case j.Confidentiality != nil && (t.Facts != nil || t.Joins != nil):
		return fail("facts", "under confidentiality a table cannot have its own facts or joins")
	case len(t.Targets) > 0 && len(t.By) == 0:
		return fail("targets", "targets needs by, to name its dimensions")
	case len(t.Targets) > 0 && slices.ContainsFunc(t.By, selects):
		return fail("targets", "targets picks the cells, so by can only list the dimensions")
	}
	return nil
}

// inOrder joins problems, those of each file by their lines, without repeats.
func inOrder(problems []error) error {
	seen, files := map[string]bool{}, map[string]int{}
	problems = slices.DeleteFunc(problems, func(err error) bool {
		message := err.Error()
		repeated := seen[message]
		seen[message] = true
		if file := placeOf(err).File; files[file] == 0 {
			files[file] = len(files) + 1
		}
		return repeated
	})
	slices.SortStableFunc(problems, func(a, b error) int {
		p, q := placeOf(a), placeOf(b)
		return cmp.Or(cmp.Compare(files[p.File], files[q.File]), cmp.Compare(p.Line, q.Line))
	})
	return errors.Join(problems...)
}

func placeOf(err error) source.Place {
	if placed, ok := errors.AsType[*source.Error](err); ok {
		return placed.Place
	}
	return source.Place{}
}

// placed gives an error a place, unless it has one.
func placed(at source.Place, err error) error {
	if err == nil || placeOf(err).File != "" {
		return err
	}
	return &source.Error{Place: at, Err: err}
}

func cannotRead(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
