package graph

import (
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A namesake is a leaf that bears the name of a wider member, as the city of New York
// does. The wider member keeps the id, and the leaf's is "New York > New York": its parent's,
// and then its name.
type namesake[Origin any] struct {
	// link is the leaf's own.
	link int
	// clash is the error if the other bearer turns out to be no wider. It is nil for a leaf
	// right under that bearer, which may only pad a short branch.
	clash *Clash[Origin]
}

const namesakeSeparator = " > "

// AddBranchWithNamesakes is [List.AddBranch], but the last id may be that of a wider member
// too. [List.SettleNamesakes] must follow the last branch.
func (l *List[Origin]) AddBranchWithNamesakes(root string, ids []string, at Origin) *Clash[Origin] {
	leaf, parent := ends(root, ids)
	for {
		clash := l.AddBranch(root, ids, at)
		last := len(ids) - 1
		switch {
		case clash == nil && last > 0 && leaf != root && ids[last] == leaf && ids[last-1] == leaf:
			return l.addNamesake(leaf, leaf, at, nil)
		case clash == nil || clash.FirstParent == "":
			return clash
		case clash.ID == leaf && clash.Parent == parent:
			return l.addNamesake(leaf, parent, at, clash)
		case !l.yieldID(clash):
			return clash
		}
	}
}

// ends returns a branch's last member, and its parent.
func ends(root string, ids []string) (leaf, parent string) {
	leaf = root
	for _, id := range ids {
		if id != "" && id != leaf {
			parent = leaf
			leaf = id
		}
	}
	return leaf, parent
}

func (l *List[Origin]) addNamesake(name, parent string, at Origin, clash *Clash[Origin]) *Clash[Origin] {
	l.last = l.last[:0] // its branch has not been added as it is spelled
	id := parent + namesakeSeparator + name
	if known, ok := l.namesakes[name]; ok {
		if l.columns.IDs[known.link] != l.NumberOf(id) { // facts could not tell the two leaves apart
			return &Clash[Origin]{name, parent, at, l.name(l.columns.Parents[known.link]), l.Origins[known.link]}
		}
		return nil
	}
	l.note(name, namesake[Origin]{l.Len(), clash})
	l.Add(Link{ID: id, Parent: parent}, at)
	return nil
}

func (l *List[Origin]) note(name string, n namesake[Origin]) {
	if l.namesakes == nil {
		l.namesakes = map[string]namesake[Origin]{}
	}
	l.namesakes[name] = n
}

// yieldID makes a namesake of a member that was listed before the wider one of its name.
func (l *List[Origin]) yieldID(clash *Clash[Origin]) bool {
	if _, taken := l.namesakes[clash.ID]; taken {
		return false
	}
	number := l.NumberOf(clash.ID)
	first := int(l.onlyLink[number]) - 1
	l.note(clash.ID, namesake[Origin]{first, clash})
	l.columns.IDs[first] = l.NumberOf(clash.FirstParent + namesakeSeparator + clash.ID)
	l.onlyLink[number] = uint32(l.Len() + 1)
	l.Add(Link{ID: clash.ID, Parent: clash.Parent}, clash.Origin)
	l.last = l.last[:0]
	return true
}

// SettleNamesakes returns the id of the leaf that facts mean by each such name. Nothing may be added afterwards.
func (l *List[Origin]) SettleNamesakes() (aliases map[string]string, _ *Clash[Origin]) {
	if len(l.namesakes) == 0 {
		return nil, nil
	}
	aliases = map[string]string{}
	for i, parent := range l.columns.Parents {
		name := l.name(parent)
		n, ok := l.namesakes[name]
		if !ok || i == n.link {
			continue
		}
		if i+1 < int(l.onlyLink[parent]) { // the one that yielded was no leaf
			return nil, n.clash
		}
		aliases[name] = l.name(l.columns.IDs[n.link])
	}
	// Without other children, the first bearer is a leaf as well.
	needless := map[int]*Clash[Origin]{}
	for name, n := range l.namesakes {
		if aliases[name] == "" {
			needless[n.link] = n.clash
		}
	}
	var kept []uint32
	for i := range l.Len() {
		clash, isNeedless := needless[i]
		if clash != nil {
			return nil, clash
		}
		if !isNeedless {
			kept = append(kept, uint32(i))
		}
	}
	l.columns.keep(kept)
	l.Origins = mem.Gather(l.Origins, l.Origins, kept)
	return aliases, nil
}
