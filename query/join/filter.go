package join

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// shareWanted gives each member the conditions on its own columns. A member that
// some list does not mention gets none, since any of its rows may pass that list.
func (p *plan) shareWanted() error {
	for _, m := range p.members {
		for _, list := range p.request.Wanted {
			var own []condition
			for _, c := range list {
				if r := p.served[c.Need]; r.member == m {
					c.Need = r.need
					compiled, err := newCondition(c, m.needs[r.need].Kind)
					if err != nil {
						return err
					}
					own = append(own, compiled)
				}
			}
			if own == nil {
				m.wanted = nil
				break
			}
			m.wanted = append(m.wanted, own)
		}
	}
	return nil
}

// filter sets the state of each of a loaded member's rows.
func (m *member) filter(ctx context.Context, workers int) error {
	t := m.table
	m.states, m.passing = make([]state, t.rows+spareRows), t.rows
	if m.isFiltered() {
		sieves := make([]sieve, workers)
		err := m.scan(ctx, workers, t.stretchesAndBlank(), func(worker int, s *span) error {
			return sieves[worker].sift(m, s, m.states[s.from:s.to])
		})
		if err != nil {
			return err
		}
		for _, state := range m.states[:t.rows] {
			m.passing -= int(state / dropped)
		}
	}
	if m.Unmatched == Drop {
		m.states[t.blank()] = dropped
	}
	m.states[t.lost()] = faulty
	return nil
}

func (m *member) isFiltered() bool { return m.wanted != nil || m.twins != nil }

// A sieve applies one member's filters, for one worker.
type sieve struct {
	memos   map[*condition]*source.Memo[bool]
	passes  []bool
	readers [][2]keyReader
}

func (s *sieve) sift(m *member, b source.Batch, states []state) error {
	if m.wanted == nil {
		clear(states)
	}
	for i, list := range m.wanted {
		s.passes = sized(s.passes, len(states))
		for row := range s.passes {
			s.passes[row] = true
		}
		for n := range list {
			s.test(&list[n], b)
		}
		for row, passes := range s.passes {
			if i == 0 || passes {
				states[row] = stateOf(passes)
			}
		}
	}
	return s.matchTwins(m, b, states)
}

func stateOf(passes bool) state {
	if passes {
		return kept
	}
	return dropped
}

func (s *sieve) test(c *condition, b source.Batch) {
	if c.kind == source.Number {
		c.testNumbers(b.Numbers(c.Need, nil), s.passes)
		return
	}
	if s.memos[c] == nil {
		if s.memos == nil {
			s.memos = map[*condition]*source.Memo[bool]{}
		}
		s.memos[c] = new(source.Memo[bool])
	}
	texts := b.Texts(c.Need, nil)
	byCode := s.memos[c].Table(texts.Dict, func(code uint32) bool {
		return texts.Dict.Fault(code) != nil || c.testText(texts.Dict.Text(code))
	})
	for row, code := range texts.Codes {
		s.passes[row] = s.passes[row] && byCode[code]
	}
}

func (s *sieve) matchTwins(m *member, b source.Batch, states []state) error {
	for i, twins := range m.twins {
		if i == len(s.readers) {
			reader := keyReader{lexicon: m.shelf.lexicon, learn: true}
			s.readers = append(s.readers, [2]keyReader{reader, reader})
		}
		left, right := s.readers[i][0].read(b, twins[0], nil), s.readers[i][1].read(b, twins[1], nil)
		for row, key := range left {
			if side := slices.Index([]int64{key, right[row]}, lostKey); side >= 0 && states[row] == kept {
				texts := b.Texts(twins[side], source.Rows{uint32(row)})
				return placed(b.Place(row), texts.Dict.Fault(texts.Codes[0]))
			}
			if key != right[row] || key == noKey {
				states[row] = dropped
			}
		}
	}
	return nil
}

// A condition is ready to test values. Its Need counts among its member's.
type condition struct {
	source.Condition
	kind     source.Kind
	values   map[string]bool
	min, max *decimal.Decimal
}

func newCondition(written source.Condition, kind source.Kind) (condition, error) {
	c := condition{Condition: written, kind: kind}
	if c.Values != nil {
		c.values = map[string]bool{}
		for _, value := range c.Values {
			if !c.Not {
				value = lookAlike(value)
			}
			c.values[value] = true
		}
	}
	for bound, text := range map[**decimal.Decimal]string{&c.min: c.Min, &c.max: c.Max} {
		if kind == source.Number && text != "" {
			number, err := decimal.Parse(text)
			if err != nil {
				return c, fmt.Errorf("the bound of a range: %w", err)
			}
			*bound = &number
		}
	}
	return c, nil
}

func lookAlike(value string) string {
	if number, err := decimal.Parse(value); err == nil {
		return number.Trim(0).String()
	}
	return text.Fold(value)
}

func (c *condition) testText(value string) bool {
	switch {
	case c.values != nil && c.Not:
		return !c.values[value]
	case c.values != nil:
		return c.kind == source.Date || c.values[lookAlike(value)]
	}
	inside := value != "" && (value >= c.Min || strings.HasPrefix(c.Min, value)) && (value <= c.Max || strings.HasPrefix(value, c.Max))
	return inside != c.Not
}

func (c *condition) testNumbers(numbers source.Numbers, passes []bool) {
	if c.values != nil {
		return
	}
	faults := numbers.Faults
	for row := range passes {
		if len(faults) > 0 && faults[0].Row == row {
			faults = faults[1:]
			continue
		}
		inside := !numbers.IsEmpty(row)
		if inside && numbers.Form == decimal.Float {
			v := numbers.Floats[row]
			inside = (c.min == nil || v >= c.min.Float64()) && (c.max == nil || v <= c.max.Float64())
		} else if inside {
			v := numbers.Decimal(row)
			inside = (c.min == nil || v.Cmp(*c.min) >= 0) && (c.max == nil || v.Cmp(*c.max) <= 0)
		}
		passes[row] = passes[row] && inside != c.Not
	}
}
