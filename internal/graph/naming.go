package graph

import "github.com/marrow-olap/marrow/internal/text"

// Naming says how facts name the members of a graph that package factory built.
// The zero value is by id.
type Naming struct {
	ByLabel bool
	// Aliases leads from the clean values that the graph was made of to the ids that
	// they became, where the two differ. It comes before the ids: among codes that
	// are padded to four digits, the value 11 is 0011, even if 11 is also a prefix.
	Aliases map[string]string
	// Respell, if set, gives the id for any other name that is none, such as a day's month.
	Respell func(name string) string
	// Dates says that the members are periods, which facts name by their dates.
	Dates bool
}

// Naming returns what [Graph.WithNaming] set.
func (g *Graph) Naming() Naming { return g.naming }

// WithNaming returns the same members, named in another way.
func (g *Graph) WithNaming(naming Naming) *Graph {
	named := *g
	named.naming = naming
	return &named
}

// Resolve is [Graph.Find] for the value of a fact, which the graph's [Naming] may
// lead to a member of another spelling.
func (g *Graph) Resolve(value string, byLabel bool) (c uint32, ok bool) {
	if len(g.naming.Aliases) > 0 {
		if id, ok := g.naming.Aliases[text.Clean(value)]; ok {
			return g.Find(id, false)
		}
	}
	c, ok = g.Find(value, byLabel)
	if !ok && g.naming.Respell != nil {
		return g.Find(g.naming.Respell(value), false)
	}
	return c, ok
}

// isAlias reports whether facts that spell a member's id mean another member.
func (g *Graph) isAlias(c uint32) bool {
	if len(g.naming.Aliases) == 0 {
		return false
	}
	_, ok := g.naming.Aliases[g.ID(c)]
	return ok
}
