package graph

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
		if first := l.Links[known.link]; first.ID != id { // facts could not tell the two leaves apart
			return &Clash[Origin]{name, parent, at, first.Parent, l.Origins[known.link]}
		}
		return nil
	}
	l.note(name, namesake[Origin]{len(l.Links), clash})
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
	number, _ := l.single.Find([]byte(clash.ID))
	first := l.linkOf[number]
	l.note(clash.ID, namesake[Origin]{first, clash})
	l.Links[first].ID = clash.FirstParent + namesakeSeparator + clash.ID
	l.linkOf[number] = len(l.Links)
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
	for i, link := range l.Links {
		n, ok := l.namesakes[link.Parent]
		if !ok || i == n.link {
			continue
		}
		if number, _ := l.single.Find([]byte(link.Parent)); i < l.linkOf[number] { // the one that yielded was no leaf
			return nil, n.clash
		}
		aliases[link.Parent] = l.Links[n.link].ID
	}
	// Without other children, the first bearer is a leaf as well.
	needless := map[int]*Clash[Origin]{}
	for name, n := range l.namesakes {
		if aliases[name] == "" {
			needless[n.link] = n.clash
		}
	}
	kept := 0
	for i := range l.Links {
		clash, isNeedless := needless[i]
		if clash != nil {
			return nil, clash
		}
		if !isNeedless {
			l.Links[kept] = l.Links[i]
			l.Origins[kept] = l.Origins[i]
			kept++
		}
	}
	l.Links = l.Links[:kept]
	l.Origins = l.Origins[:kept]
	return aliases, nil
}
