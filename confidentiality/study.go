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
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/skeleton"
)

// A study is the facts and tables of one call. It only puts keys and Go values into
// columns: all that bears on protection is for package disclosure to decide.
type study struct {
	disclosure.Study
	given []Table

	space  *skeleton.Space   // of the facts; nil while there are none
	spaces []*skeleton.Space // by table

	values, weights decimal.Vector
	contributors    map[string]uint32
	spellings       map[string]spelling // the first, by its plain form
}

func newStudy(ctx context.Context, facts skeleton.Stream[Fact], rules Rules, tables []Table) (*study, error) {
	if err := rules.Validate(); err != nil {
		return nil, err
	}
	if facts == nil {
		return nil, errors.New("the stream of facts is nil")
	}
	if len(tables) == 0 {
		tables = []Table{{}}
	}
	s := &study{given: tables, contributors: map[string]uint32{}, spellings: map[string]spelling{}}
	s.Rules = disclosure.RulesOf(rules)
	s.Conditions = make([][]uint32, len(tables))
	for fact, err := range facts {
		if err == nil {
			err = cmp.Or(ctx.Err(), s.addFact(fact.Key, fact.Value))
		}
		if err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(tables) && s.space != nil; i++ {
		if err := s.addTable(i); err != nil {
			return nil, fmt.Errorf("table %d: %w", i, err)
		}
	}
	return s, s.addMeasure()
}

func (s *study) addFact(key skeleton.Skeleton, fact Fact) error {
	if s.space == nil {
		s.space = key.Space()
		for _, f := range s.space.Frames() {
			if err := (*graph.Graph)(f).CheckUndated(); err != nil {
				return err
			}
			s.Dimensions = append(s.Dimensions, disclosure.Dimension{Graph: (*graph.Graph)(f)})
		}
	}
	if err := s.space.Check(key); err != nil {
		return fmt.Errorf("a fact's key: %w", err)
	}
	contributor := text.Clean(fact.Contributor)
	if contributor == "" {
		return fmt.Errorf("a fact of %v has no contributor", key)
	}
	if _, ok := s.contributors[contributor]; !ok {
		if err := s.checkSpelling(spelling{contributor, fact.Exact}); err != nil {
			return err
		}
		s.contributors[contributor] = uint32(len(s.contributors))
	}
	s.Contributors = append(s.Contributors, s.contributors[contributor])
	push(&s.values, fact.Value)
	push(&s.weights, *cmp.Or(fact.Weight, &one))
	for i := range s.Dimensions {
		s.Dimensions[i].Codes = append(s.Dimensions[i].Codes, codeAt(key, i))
	}
	for i, t := range s.given {
		var passes uint32
		if t.Where == nil || t.Where(key) {
			passes = 1
		}
		s.Conditions[i] = append(s.Conditions[i], passes)
	}
	return nil
}

type spelling struct {
	id    string
	exact bool
}

// checkSpelling refuses a new contributor that may be a known one. As two, they would be cover for each other.
func (s *study) checkSpelling(next spelling) error {
	plain := disclosure.PlainID(next.id)
	first, known := s.spellings[plain]
	if !known {
		s.spellings[plain] = next
	} else if !first.exact || !next.exact {
		return fmt.Errorf("the contributors %s and %s differ only in letter case or leading zeros; "+
			"spell them alike if they are one, or set Exact on their facts if they are two", text.Quote(next.id), text.Quote(first.id))
	}
	return nil
}

var one = decimal.New(1, 0)

func push(column *decimal.Vector, value decimal.Decimal) {
	row := column.Len()
	column.Resize(row + 1)
	column.Set(row, value)
}

func codeAt(key skeleton.Skeleton, dimension int) uint32 { return graph.Node(key.At(dimension)).Code() }

func (s *study) addMeasure() (err error) {
	amounts := disclosure.Amounts{Plain: &s.values, Grossed: &decimal.Vector{}}
	amounts.GrossUp(&s.weights, func(fact int, fault error) {
		if err != nil {
			return
		}
		codes := make([]uint32, len(s.Dimensions))
		for i, d := range s.Dimensions {
			codes[i] = d.Codes[fact]
		}
		if errors.Is(fault, disclosure.ErrWeight) {
			fault = fmt.Errorf("%s %w", s.weights.Append(nil, fact, 0), fault)
		}
		err = fmt.Errorf("a fact of %v: %w", keyIn(s.space, codes), fault)
	})
	s.Measures = []disclosure.Amounts{amounts}
	return err
}

func (s *study) addTable(number int) error {
	given := s.given[number]
	space, err := s.spaceOf(given)
	if err != nil {
		return err
	}
	t := disclosure.Table{Name: fmt.Sprint("table ", number), Conditions: []int{number}, Columns: []disclosure.Column{{Name: "the sum"}}}
	for _, f := range space.Frames() {
		t.By = append(t.By, disclosure.Axis{Dimension: slices.Index(s.space.Frames(), f)})
	}
	if given.Targets != nil {
		t.Targets = &roll.Targets{Len: len(given.Targets), Codes: make([][]uint32, space.Len())}
	}
	for _, target := range given.Targets {
		if err := checkTarget(space, target); err != nil {
			return err
		}
		for i := range t.By {
			t.Targets.Codes[i] = append(t.Targets.Codes[i], codeAt(target, i))
		}
	}
	t.Released = given.Released != nil
	if t.Decisions, err = decisionsOf(space, given); err != nil {
		return err
	}
	s.Tables = append(s.Tables, t)
	s.spaces = append(s.spaces, space)
	return nil
}

func checkTarget(space *skeleton.Space, target skeleton.Skeleton) error {
	for _, b := range target.Bones() {
		if node := graph.Node(b); node.Graph().Hidden(node.Code()) {
			return fmt.Errorf("%v is no cell: %s has several members labelled %q; name one by its id", target, b.Dimension(), b)
		}
	}
	return space.Check(target)
}

func (s *study) spaceOf(t Table) (*skeleton.Space, error) {
	if t.By == nil {
		return s.space, nil
	}
	frames := make([]*frame.Frame, len(t.By))
	for i, name := range t.By {
		at, err := s.space.Index(name)
		if err != nil {
			return nil, err
		}
		frames[i] = s.space.Frames()[at]
	}
	return skeleton.NewSpace(frames...)
}

func keyIn(space *skeleton.Space, codes []uint32) skeleton.Skeleton {
	bones := make([]bone.Bone, len(codes))
	for i, f := range space.Frames() {
		bones[i] = f.At(int(codes[i]))
	}
	key, _ := space.Of(bones...) // they are of its frames
	return key
}
