package cube

import "context"

// SortedTargets returns a spec's targets without repeats, and in the order of a
// result that has no targets.
func SortedTargets(ctx context.Context, spec Spec) (*Targets, error) {
	p, err := newProblem(ctx, Spec{Axes: spec.Axes, Targets: spec.Targets})
	if err != nil {
		return nil, err
	}
	return &Targets{p.targets.count, p.targets.codes}, nil
}
