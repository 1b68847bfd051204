package html

import (
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// A dimension is the members that a table shows, numbered anew.
type dimension struct {
	Name     string         `json:"name"`
	Calendar bool           `json:"calendar,omitempty"`
	IDs      []string       `json:"ids"`
	Labels   []string       `json:"labels"`
	Parts    map[int]string `json:"parts,omitempty"`
	Heads    map[int]string `json:"heads,omitempty"`
	Kinds    map[int]string `json:"kinds,omitempty"`
	Links    []link         `json:"links"`
	Rows     []int          `json:"rows"`
}

type link struct {
	Parent int    `json:"parent"`
	Child  int    `json:"child"`
	Weight string `json:"weight,omitempty"`
}

var kindNames = map[result.Derivation]string{result.Calculated: "calculated", result.Other: "other"}

func emptyDimension(name string) *dimension {
	return &dimension{
		Name: name, IDs: []string{}, Labels: []string{}, Links: []link{}, Rows: []int{},
		Parts: map[int]string{}, Heads: map[int]string{}, Kinds: map[int]string{},
	}
}

// newDimension also returns the new number of each shown member.
func newDimension(key *query.Key, outline *layout.Outline) (_ *dimension, numbers []int, err error) {
	l := linker{emptyDimension(key.Name), key, outline, make([]int, outline.Len()), make([]uint32, outline.Len())}
	l.Calendar = key.Calendar
	for member := range uint32(outline.Len()) {
		if outline.IsShown(member) {
			l.add(member)
		}
	}
	for member := range uint32(outline.Len()) {
		if outline.IsShown(member) && err == nil {
			err = l.linkBelow(member, member)
		}
	}
	return l.dimension, l.numbers, err
}

// A linker ties each shown member to the nearest shown ones below it.
type linker struct {
	*dimension
	key     *query.Key
	outline *layout.Outline
	numbers []int
	reached []uint32 // from which parent last, plus one
}

func (l *linker) add(member uint32) {
	number := len(l.IDs)
	id, label := l.outline.ID(member), l.outline.Label(member)
	if label == id {
		label = ""
		l.splitPath(member, number)
	}
	if kind, ok := kindNames[l.key.Derived[member]]; ok {
		l.Kinds[number] = kind
	}
	l.numbers[member] = number
	l.IDs = append(l.IDs, id)
	l.Labels = append(l.Labels, label)
}

// splitPath names "Ohio > Lake" by its last part. It keeps the head only if no row says "Ohio".
func (l *linker) splitPath(member uint32, number int) {
	parents := l.outline.Parents(member)
	if l.key.Separator == "" || len(parents) == 0 {
		return
	}
	head := l.outline.ID(parents[0].Member)
	part, ok := strings.CutPrefix(l.outline.ID(member), head+l.key.Separator)
	if !ok {
		return
	}
	l.Parts[number] = part
	if !l.outline.IsShown(parents[0].Member) {
		l.Heads[number] = head
	}
}

func (l *linker) linkBelow(parent, through uint32) (err error) {
	for _, edge := range l.outline.Children(through) {
		child := edge.Member
		if l.reached[child] == parent+1 {
			continue
		}
		l.reached[child] = parent + 1
		switch {
		case l.outline.IsShown(child) && through == parent:
			l.link(parent, child, edge.Weight)
		case l.outline.IsShown(child):
			err = l.linkPast(parent, child)
		case l.outline.IsTotal(child):
			err = l.linkBelow(parent, child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// linkPast links past members that are left out, and takes their weights in: with
// no row for Costs, Rent has the minus that Costs has in Profit.
func (l *linker) linkPast(ancestor, member uint32) error {
	weight := decimal.New(1, 0)
	if l.outline.SumsDependOnMember() {
		over, err := l.outline.Over(member, nil)
		if err != nil {
			return err
		}
		weight = decimal.Decimal{}
		if i := slices.IndexFunc(over, func(e graph.Edge) bool { return e.Member == ancestor }); i >= 0 {
			weight = over[i].Weight
		}
	}
	l.link(ancestor, member, weight)
	return nil
}

func (l *linker) link(parent, child uint32, weight decimal.Decimal) {
	next := link{Parent: l.numbers[parent], Child: l.numbers[child]}
	if weight.Cmp(decimal.New(1, 0)) != 0 && l.key.Derived[child] != result.Calculated && !l.outline.Moves(child) {
		next.Weight = weight.Trim(0).String()
	}
	l.Links = append(l.Links, next)
}

func keyDimension(key *query.Key, outline *layout.Outline, blocks []*query.Block, index int) (*dimension, error) {
	d, numbers, err := newDimension(key, outline)
	for _, block := range blocks {
		for _, member := range block.Members[index][:block.Len] {
			d.Rows = append(d.Rows, numbers[member])
		}
	}
	return d, err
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
