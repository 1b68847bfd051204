package perturb

import (
	"context"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/result"
)

// A stage takes a count and its sum of keys for each aggregate, and gives the measures.
type stage struct {
	measures
	// noise is nil in a review, which has the true counts.
	noise *confidentiality.NoiseTable
	// dropsZeros leaves out the rows whose counts are all 0, as the rollup does those without facts.
	dropsZeros bool
}

func (stage) String() string {
	return "perturb the counts by their cell keys, and work out the measures"
}

func (s stage) Apply(_ context.Context, in *result.Result) (*result.Result, error) {
	samples := make([]*decimal.Vector, len(s.formulas.Aggregates))
	for i := range samples {
		samples[i] = &decimal.Vector{}
	}
	measures, err := s.formulas.NewCombiner().Combine(0, samples)
	out := &result.Result{Name: in.Name, Keys: in.Keys}
	for i, values := range measures {
		out.Columns = append(out.Columns, result.Column{Name: s.names[i], Float: values.Form == decimal.Float, Scale: values.Scale})
	}
	out.Stream = func(ctx context.Context, newPart func() result.Part) error {
		return in.Stream(ctx, func() result.Part {
			return &part{Part: newPart(), stage: s, counts: newCounts(s.noise), combiner: s.formulas.NewCombiner()}
		})
	}
	return out, err
}

type part struct {
	result.Part
	stage
	counts   *counts
	combiner *formula.Combiner

	members [][]uint32
	out     result.Block
}

func (p *part) Add(block *result.Block) error {
	if err := p.counts.read(block); err != nil {
		return err
	}
	p.out = result.Block{Len: block.Len, Members: block.Members, Values: p.out.Values[:0]}
	if p.dropsZeros {
		p.keep(p.counts.rowsAboveZero())
	}
	if p.out.Len == 0 {
		return nil
	}
	measures, err := p.combiner.Combine(p.out.Len, p.counts.columns)
	if err != nil {
		return err
	}
	for _, values := range measures {
		p.out.Values = append(p.out.Values, result.Values{Numbers: values})
	}
	return p.Part.Add(&p.out)
}

func (p *part) keep(rows []uint32) {
	if len(rows) == p.out.Len {
		return
	}
	if p.members == nil {
		p.members = make([][]uint32, len(p.out.Members))
	}
	for key, members := range p.out.Members {
		p.members[key] = mem.Gather(p.members[key], members, rows)
	}
	for _, column := range p.counts.columns {
		column.Ints = mem.Gather(column.Ints, column.Ints, rows)
	}
	p.out.Len, p.out.Members = len(rows), p.members
}

// counts are those of one block, with their noise.
type counts struct {
	perturber
	columns []*decimal.Vector
	rows    []uint32
}

func newCounts(noise *confidentiality.NoiseTable) *counts {
	return &counts{perturber: perturber{table: noise}}
}

func (c *counts) read(block *result.Block) (err error) {
	for i := 0; i < len(block.Values)/2 && err == nil; i++ {
		if i == len(c.columns) {
			c.columns = append(c.columns, &decimal.Vector{})
		}
		own, trueCounts := c.columns[i], block.Values[2*i].Numbers.Ints
		if c.table == nil {
			own.Ints = append(own.Ints[:0], trueCounts...)
		} else {
			own.Ints, err = c.perturb(own.Ints, trueCounts, block.Values[2*i+1].Numbers)
		}
	}
	return err
}

func (c *counts) rowsAboveZero() []uint32 {
	c.rows = mem.Sized(c.rows, c.columns[0].Len())
	kept := 0
	for row := range c.rows {
		all := int64(0)
		for _, column := range c.columns {
			all |= column.Ints[row]
		}
		c.rows[kept] = uint32(row)
		kept += mem.Bit(all != 0)
	}
	return c.rows[:kept]
}
