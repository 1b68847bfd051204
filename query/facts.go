package query

import (
	"errors"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// Facts returns the plan's facts for whoever would copy them, as to Parquet or into
// memory. Their computed columns have the values that they have in a run: the
// condition account = 'Revenue' holds for all that lies under Revenue.
func Facts(plan *Plan) (_ source.Source, err error) {
	if plan == nil {
		return nil, errNoPlan
	}
	if sourcekit.IsNil(plan.Facts) {
		return nil, errors.New("the plan has no facts")
	}
	p := &preparer{plan: plan}
	if p.measures, err = formula.NewMeasures(definitions(plan.Measures)); err != nil {
		return nil, err
	}
	declared, err := prepareDimensions(plan.Dimensions)
	if err != nil {
		return nil, err
	}
	return where.NewGlossary(declared, p.namedTexts()).Apply(plan.Facts), nil
}
