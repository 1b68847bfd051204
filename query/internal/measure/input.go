// Package measure reads what each fact brings to the aggregates.
//
// An [Input] is a number for each fact, which sums, counts, minima and maxima
// merge. What cannot be merged rides as a key instead: an [Identity] for a distinct
// count, and a [Ranking] for percentiles.
package measure

import (
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// An Input is the value that each fact brings to a sum, a count, a minimum or a maximum.
type Input struct {
	formula.Aggregate
	// counts is set for the count under a mean, which counts that input's values.
	counts *Input
	// grossed and weights are set for an input that is another times the sampling weight.
	grossed, weights *Input
	isPlace          bool
}

// A Partial is an input, and how its values merge.
type Partial struct {
	Input *Input
	Op    state.Op
}

// Inputs are all that the measures read from one source, each once.
type Inputs struct {
	// List starts with the count of all facts.
	List []*Input
	// Keys lists those that read values.
	Keys []pass.Key

	weight    string
	inputs    map[string]*Input
	keys      map[string]pass.Key
	pers      map[perOf]*Per
	countOf   map[*Input]*Input
	grossedUp map[*Input]*Input
}

// NewInputs takes the column of sampling weights, if there is one.
func NewInputs(weight string) *Inputs {
	s := &Inputs{
		weight: weight, inputs: map[string]*Input{}, keys: map[string]pass.Key{},
		pers: map[perOf]*Per{}, countOf: map[*Input]*Input{}, grossedUp: map[*Input]*Input{},
	}
	s.Of(formula.Aggregate{Func: formula.Count})
	return s
}

// Facts is the input that is 1 for every fact.
func (s *Inputs) Facts() *Input { return s.List[0] }

// Summed lists the columns whose values some measure takes. It is never nil.
func (s *Inputs) Summed() []string {
	summed := []string{}
	for _, in := range s.List {
		summed = append(summed, in.Summed()...)
	}
	for _, key := range s.Keys {
		if ranking, ok := key.(*Ranking); ok {
			summed = append(summed, ranking.values.Summed()...)
		}
	}
	return summed
}

// Of returns the input of an aggregate.
func (s *Inputs) Of(a formula.Aggregate) *Input {
	a.PerRow = false
	return once(s.inputs, a.String(), func() *Input { return s.add(&Input{Aggregate: a}) })
}

// SumOf returns the input that adds up an aggregate's values, as a mean must.
func (s *Inputs) SumOf(a formula.Aggregate) *Input {
	return s.Of(formula.Aggregate{Func: formula.Sum, Value: a.Value, Where: a.Where})
}

// CountOf returns the input that counts the values of another.
func (s *Inputs) CountOf(values *Input) *Input {
	return once(s.countOf, values, func() *Input {
		return s.add(&Input{Aggregate: formula.Aggregate{Func: formula.Count, Value: values.Value, Where: values.Where}, counts: values})
	})
}

// GrossedUp returns an input times the sampling weight, or without weights the input itself.
func (s *Inputs) GrossedUp(values *Input) *Input {
	if s.weight == "" {
		return values
	}
	return once(s.grossedUp, values, func() *Input {
		weights := s.SumOf(formula.Aggregate{Value: formula.Column(s.weight)})
		return &Input{Aggregate: formula.Aggregate{Func: formula.Sum}, grossed: values, weights: weights}
	})
}

// NeedRows reports whether facts must come one by one, since each has its own sampling weight.
func (s *Inputs) NeedRows() bool { return len(s.grossedUp) > 0 }

func (s *Inputs) add(in *Input) *Input {
	s.List = append(s.List, in)
	return in
}

// keyFor returns the one key for an aggregate.
func (s *Inputs) keyFor(a formula.Aggregate, key pass.Key) pass.Key {
	return once(s.keys, a.String(), func() pass.Key {
		s.Keys = append(s.Keys, key)
		return key
	})
}

func once[K comparable, V any](known map[K]V, key K, create func() V) V {
	if _, ok := known[key]; !ok {
		known[key] = create()
	}
	return known[key]
}

func (in *Input) countsAll() bool { return in.Value == nil && in.Where == nil }
