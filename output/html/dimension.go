package html

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// A dimension is the members that a table shows, numbered anew.
type dimension struct {
	Name   string   `json:"name"`
	IDs    []string `json:"ids"`
	Labels []string `json:"labels"`
	Links  []link   `json:"links"`
	Rows   []int    `json:"rows"`
}

type link struct {
	Parent int    `json:"parent"`
	Child  int    `json:"child"`
	Weight string `json:"weight,omitempty"`
}

func emptyDimension(name string) *dimension {
	return &dimension{name, []string{}, []string{}, []link{}, []int{}}
}

func newDimension(name string, outline *layout.Outline, blocks []*query.Block, key int) *dimension {
	l := linker{emptyDimension(name), outline, make([]int, outline.Len()), make([]uint32, outline.Len())}
	for member := range uint32(outline.Len()) {
		if !outline.IsShown(member) {
			continue
		}
		id, label := outline.ID(member), outline.Label(member)
		if label == id {
			label = ""
		}
		l.numbers[member] = len(l.IDs)
		l.IDs, l.Labels = append(l.IDs, id), append(l.Labels, label)
	}
	for member := range uint32(outline.Len()) {
		if outline.IsShown(member) {
			l.linkBelow(member, member)
		}
	}
	for _, block := range blocks {
		for _, member := range block.Members[key][:block.Len] {
			l.Rows = append(l.Rows, l.numbers[member])
		}
	}
	return l.dimension
}

// A linker ties each shown member to the nearest shown ones below it.
type linker struct {
	*dimension
	outline *layout.Outline
	numbers []int
	reached []uint32 // from which parent last, plus one
}

func (l *linker) linkBelow(parent, through uint32) {
	for _, edge := range l.outline.Children(through) {
		child := edge.Member
		if l.reached[child] == parent+1 {
			continue
		}
		l.reached[child] = parent + 1
		if l.outline.IsShown(child) {
			next := link{Parent: l.numbers[parent], Child: l.numbers[child]}
			if through == parent && edge.Weight != decimal.New(1, 0) {
				next.Weight = edge.Weight.String()
			}
			l.Links = append(l.Links, next)
		} else if l.outline.IsTotal(child) {
			l.linkBelow(parent, child)
		}
	}
}

func wordDimension(words query.Column, blocks []*query.Block, index int) *dimension {
	d := emptyDimension(words.Name)
	d.IDs, d.Labels = append(d.IDs, words.Words...), make([]string, len(words.Words))
	for _, block := range blocks {
		for _, mark := range block.Values[index].Marks[:block.Len] {
			d.Rows = append(d.Rows, int(mark)-1)
		}
	}
	return d
}
