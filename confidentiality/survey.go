package confidentiality

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/skeleton"
)

// A survey is the facts and tables of one call, as the engine takes them.
type survey struct {
	study  disclosure.Study
	space  *skeleton.Space // nil while there are no facts
	tables []*table

	plain, grossed decimal.Vector
	contributors   map[string]uint32
}

// A table is a [Table] that knows its place in the study.
type table struct {
	Table
	space  *skeleton.Space
	axes   []disclosure.Axis
	passes []uint32 // by fact, 1 if Where takes it
}

func newSurvey(ctx context.Context, facts skeleton.Stream[Fact], rules Rules, tables []Table) (*survey, error) {
	if err := rules.Validate(); err != nil {
		return nil, err
	}
	if facts == nil {
		return nil, errors.New("the stream of facts is nil")
	}
	s := &survey{contributors: map[string]uint32{}, study: disclosure.Study{Tester: disclosure.NewTester(rules)}}
	if len(tables) == 0 {
		tables = []Table{{}}
	}
	for _, t := range tables {
		s.tables = append(s.tables, &table{Table: t})
	}
	for fact, err := range facts {
		if err == nil {
			err = cmp.Or(ctx.Err(), s.add(fact.Key, fact.Value))
		}
		if err != nil {
			return nil, err
		}
	}
	s.study.Measures = []disclosure.Amounts{{Plain: &s.plain, Grossed: &s.grossed}}
	for i := 0; i < len(s.tables) && s.space != nil; i++ {
		if err := s.addTable(s.tables[i]); err != nil {
			return nil, fmt.Errorf("table %d: %w", i, err)
		}
	}
	return s, nil
}

func (s *survey) add(key skeleton.Skeleton, fact Fact) (err error) {
	if s.space == nil && key.Space() != nil {
		s.space, s.study.Keys = key.Space(), make([][]uint32, key.Space().Len())
	}
	if s.space == nil {
		return errors.New("a fact has no key")
	}
	if err := s.space.Check(key); err != nil {
		return err
	}
	grossed := fact.Value
	switch {
	case fact.Contributor == "":
		return fmt.Errorf("a fact of %v has no contributor", key)
	case fact.Weight != nil && fact.Weight.Sign() < 0:
		return fmt.Errorf("a fact of %v has a negative sampling weight", key)
	case fact.Weight != nil:
		grossed, err = grossed.Mul(*fact.Weight)
	}
	if _, known := s.contributors[fact.Contributor]; !known {
		s.contributors[fact.Contributor] = uint32(len(s.contributors))
	}
	row := len(s.study.Contributors)
	s.study.Contributors = append(s.study.Contributors, s.contributors[fact.Contributor])
	s.plain.Resize(row + 1)
	s.plain.Set(row, fact.Value)
	s.grossed.Resize(row + 1)
	s.grossed.Set(row, grossed)
	for i, code := range codesOf(key) {
		s.study.Keys[i] = append(s.study.Keys[i], code)
	}
	for _, t := range s.tables {
		if t.passes = append(t.passes, 0); t.Where == nil || t.Where(key) {
			t.passes[row] = 1
		}
	}
	return err
}

func (s *survey) addTable(t *table) (err error) {
	all := s.space.Frames()
	frames := all
	if t.By != nil {
		frames = make([]*frame.Frame, len(t.By))
		for i, name := range t.By {
			at, err := s.space.Index(name)
			if err != nil {
				return err
			}
			frames[i] = all[at]
		}
	}
	if t.space, err = skeleton.NewSpace(frames...); err != nil {
		return err
	}
	for _, f := range frames {
		t.axes = append(t.axes, disclosure.Axis{Key: slices.Index(all, f), Graph: (*graph.Graph)(f)})
	}
	made := disclosure.Table{Axes: t.axes, Columns: []disclosure.Column{{Conditions: []int{len(s.study.Keys)}}}}
	if t.Targets != nil {
		made.Targets = &roll.Targets{Len: len(t.Targets), Codes: make([][]uint32, len(frames))}
	}
	for _, target := range t.Targets {
		if err := t.space.Check(target); err != nil {
			return err
		}
		for i, code := range codesOf(target) {
			made.Targets.Codes[i] = append(made.Targets.Codes[i], code)
		}
	}
	s.study.Keys, s.study.Tables = append(s.study.Keys, t.passes), append(s.study.Tables, made)
	return nil
}

// factsOf yields the facts that a table takes, under its keys and with their sampling weights.
func (s *survey) factsOf(t *table) skeleton.Stream[decimal.Decimal] {
	return func(yield func(skeleton.Keyed[decimal.Decimal], error) bool) {
		members := make([]uint32, len(t.axes))
		for fact, passes := range t.passes {
			for i, axis := range t.axes {
				members[i] = s.study.Keys[axis.Key][fact]
			}
			if passes == 1 && !yield(skeleton.Keyed[decimal.Decimal]{Key: t.keyOf(members), Value: s.grossed.Decimal(fact)}, nil) {
				return
			}
		}
	}
}

func (t *table) keyOf(members []uint32) skeleton.Skeleton {
	bones := make([]bone.Bone, len(members))
	for i, member := range members {
		bones[i] = bone.Bone(t.axes[i].Graph.Node(member))
	}
	key, _ := t.space.Of(bones...) // they are of its frames
	return key
}

func codesOf(key skeleton.Skeleton) (codes []uint32) {
	for _, b := range key.Bones() {
		codes = append(codes, graph.Node(b).Code())
	}
	return codes
}
