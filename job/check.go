package job

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// A Report is what [Job.Check] found.
type Report struct {
	// Problems would each stop the job. They are in the order of their first places.
	Problems []*Problem
	Facts    int64
	Dropped  []query.Dropped
	LeftOut  []source.Omission
	// DifferingTotals is as in a [Summary].
	DifferingTotals int
	// Differences are those that the tables' checks find.
	Differences []Difference
}

// A Problem is one kind of mistake.
type Problem struct {
	// Count is how often it was made.
	Count int64
	// Examples are its earliest places, each with another value.
	Examples []error

	values []string
}

// Check does all that [Job.Run] does but write, and goes on past bad facts. Its
// error is that of the context. The report of a confidential job is for the
// office alone.
func (j *Job) Check(ctx context.Context, options Options) (*Report, error) {
	p := j.newPlanner(options)
	defer p.close()
	c := checker{kinds: map[string]*Problem{}}
	plan, err := p.plan(ctx)
	c.addEach(err)
	_, err = j.destinations(p.inputs)
	c.addEach(err)
	if plan != nil {
		options.Problem = func(err *source.Error) {
			_ = j.keepWhere(err)
			c.addFact(err)
		}
		c.addEach(j.blameSlip(j.keepWhere(c.rehearse(ctx, plan, options.Options))))
	}
	slices.SortStableFunc(c.Problems[c.ofJob:], func(a, b *Problem) int { return byPlace(a.Examples[0], b.Examples[0]) })
	return &c.Report, ctx.Err()
}

type checker struct {
	Report
	// ofJob counts the problems at the front, which are not those of single facts.
	ofJob int
	kinds map[string]*Problem
}

func (c *checker) addEach(err error) {
	for _, problem := range split(err) {
		c.Problems = slices.Insert(c.Problems, c.ofJob, &Problem{Count: 1, Examples: []error{problem}})
		c.ofJob++
	}
}

func (c *checker) addFact(err *source.Error) {
	kind, value := classify(err)
	problem := c.kinds[kind]
	if problem == nil {
		problem = &Problem{}
		c.kinds[kind], c.Problems = problem, append(c.Problems, problem)
	}
	problem.add(err, value)
}

// classify tells the kind of a mistake from the value with which it was made.
func classify(err *source.Error) (kind, value string) {
	if bad, ok := errors.AsType[*source.ValueError](err); ok {
		return bad.Column + "\n" + bad.Problem, bad.Value
	}
	value = err.Err.Error()
	kind, _, _ = strings.Cut(value, `"`)
	return strings.Join(strings.FieldsFunc(kind, unicode.IsDigit), ""), value
}

// add keeps the same examples in whatever order the workers come.
func (p *Problem) add(err error, value string) {
	const mostExamples = 10
	p.Count++
	if i := slices.Index(p.values, value); i >= 0 {
		if byPlace(p.Examples[i], err) <= 0 {
			return
		}
		p.Examples, p.values = slices.Delete(p.Examples, i, i+1), slices.Delete(p.values, i, i+1)
	}
	if i, _ := slices.BinarySearchFunc(p.Examples, err, byPlace); i < mostExamples {
		kept := min(len(p.values)+1, mostExamples)
		p.Examples, p.values = slices.Insert(p.Examples, i, err)[:kept], slices.Insert(p.values, i, value)[:kept]
	}
}

func byPlace(a, b error) int { return placeOf(a).Compare(placeOf(b)) }

// rehearse runs the plan, and works out every row only to throw it away.
func (c *checker) rehearse(ctx context.Context, plan *query.Plan, options query.Options) error {
	for i := range plan.Tables { // choosing the cells to hide is slow, and finds no mistakes
		plan.Tables[i].Publish, plan.Tables[i].Review = false, plan.Confidentiality != nil
	}
	outcome, err := query.Run(ctx, plan, options)
	if err != nil {
		return err
	}
	defer outcome.Close()
	c.Facts, c.Dropped = outcome.Facts, outcome.Dropped
	c.LeftOut = outcome.LeftOut
	c.DifferingTotals = outcome.DifferingTotals
	for i, made := range outcome.Tables {
		result := made.Result
		if plan.Confidentiality != nil {
			result = made.Review
		}
		if made.Differing > 0 {
			c.Differences = append(c.Differences, Difference{plan.Tables[i].Name, made.Differing})
		}
		if err := result.Each(ctx, func(*query.Block) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}
