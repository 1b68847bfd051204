package join

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
)

// Origins implements [ability.Tracer], for each name that [joined.Columns] lists.
func (j *joined) Origins(ctx context.Context, likely []string) ability.Origins {
	origins := ability.Origins{}
	all, err := j.relations(ctx, likely)
	if err != nil {
		return origins
	}
	for _, r := range slices.Backward(all) { // a plain name that the facts have too is theirs, or an error
		own := ability.OriginsOf(ctx, r.Source, r.header)
		key, foreign := all.keyOf(r)
		for _, column := range r.header {
			origin := own.Of(column)
			origin.From = slices.Concat(origin.From, foreign)
			if !r.Many {
				origin.LookUp, origin.Key = r.Name, key
			}
			origins.Set(column, origin)
			origins.Set(r.Name+"."+column, origin)
		}
	}
	return origins
}

// keyOf lists a table's own columns in its equalities, and those of other tables.
func (all relations) keyOf(r *relation) (key, foreign []string) {
	for _, e := range r.On {
		for _, name := range []string{e.Left, e.Right} {
			owner, column, err := all.find(name)
			switch {
			case err != nil:
			case owner != r:
				foreign = append(foreign, name)
			case !slices.Contains(key, r.Name+"."+column):
				key = append(key, r.Name+"."+column)
			}
		}
	}
	if r.isAsOf() {
		_, column, _ := all.find(r.AsOf.Row)
		key = append(key, r.Name+"."+column)
	}
	return key, foreign
}
