package totals

import "slices"

// This file finds what else counts twice, once some totals are certain. That takes far less
// evidence than it does to stop a job.

// totalsOver returns the totals of totals, such as a country above its regions. They are
// the sums of their neighbours only when the totals beneath them are left out.
func (s *rowSearch) totalsOver(known []hit, leftOut map[int]bool) (totals []hit) {
	down, across := partsOf(known)
	for _, h := range s.hitsWithout(leftOut, known) {
		parts := down
		if h.isAcross() {
			parts = across
		}
		if parts[uint32(h.fact)] || !slices.ContainsFunc(h.run, func(part uint32) bool { return parts[part] }) {
			continue
		}
		h.sum = s.sumOf(h)
		candidates := max(1, len(s.facts)-len(leftOut)-len(parts))
		if (s.wording(h.fact) != saysNothing || h.odds() >= rareOdds*float64(candidates)) && s.isAdded(h) {
			h.lane = nil // the known hits have it whole
			totals = append(totals, h)
		}
	}
	return totals
}

// hitsWithout looks once more at the columns and lines of some hits, and passes over the facts that are left out.
func (s *rowSearch) hitsWithout(leftOut map[int]bool, known []hit) (hits []hit) {
	seen := map[*uint32]bool{}
	for _, h := range known {
		if len(h.lane) == 0 || seen[&h.lane[0]] {
			continue
		}
		seen[&h.lane[0]] = true
		lane := slices.DeleteFunc(slices.Clone(h.lane), func(fact uint32) bool { return leftOut[int(fact)] })
		if h.isAcross() {
			hits = s.appendHits(hits, lane, "before", "after")
		} else {
			hits = s.appendHits(hits, lane, "above", "below")
		}
	}
	return hits
}

// partsOf marks the parts of the hits down a column, and of those along a line.
func partsOf(hits []hit) (down, across map[uint32]bool) {
	down, across = map[uint32]bool{}, map[uint32]bool{}
	for _, h := range hits {
		for _, part := range h.run {
			if h.isAcross() {
				across[part] = true
			} else {
				down[part] = true
			}
		}
	}
	return down, across
}

// totalsOfOne returns the rows that repeat their one part, as a region with one town does.
// They lie outside the known groups, and on the same side of their part as the known totals.
func (s *rowSearch) totalsOfOne(known []hit, leftOut map[int]bool) (totals []hit) {
	parts, _ := partsOf(known)
	like := known[0]
	lane := slices.Clone(like.lane)
	if like.direction() < 0 {
		slices.Reverse(lane)
	}
	for i := 0; i+1 < len(lane) && !like.isAcross(); i++ {
		h := hit{fact: int(lane[i]), run: lane[i+1 : i+2], side: like.side}
		h.sum = s.sumOf(h)
		isRound := h.total%100 == 0 || abs(h.total) <= alwaysRound
		if h.total == s.units[lane[i+1]] && !isRound && !parts[uint32(h.fact)] && !leftOut[h.fact] && !leftOut[int(lane[i+1])] && s.isAdded(h) {
			totals = append(totals, h)
		}
	}
	return totals
}

// shorterLists is for totals whose parts are listed in several ways, as by region and then
// by state. It returns the rows of all lists but the longest, each with that one for its parts.
func (s *rowSearch) shorterLists(totals []hit, leftOut map[int]bool) (rows []hit) {
	for _, h := range totals {
		lists := s.listsOf(h, leftOut)
		longest := slices.MaxFunc(lists, func(a, b []uint32) int { return len(a) - len(b) })
		for _, fact := range slices.Concat(lists...) {
			if row := (hit{fact: int(fact), run: longest, side: h.side}); len(lists) > 1 && !slices.Contains(longest, fact) && s.isAdded(row) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// listsOf returns a hit's parts, and each further run beyond them that has the same sum.
func (s *rowSearch) listsOf(h hit, leftOut map[int]bool) [][]uint32 {
	lists := [][]uint32{h.run}
	var list []uint32
	rest := h.total
	at, _ := slices.BinarySearch(h.lane, uint32(h.fact))
	step := h.direction()
	for i := at + step*(len(h.run)+1); 0 <= i && i < len(h.lane) && !leftOut[int(h.lane[i])] && h.odds() >= footerOdds; i += step {
		fact := h.lane[i]
		list = append(list, fact)
		if rest -= s.units[fact]; rest == 0 && len(list) > 1 {
			lists = append(lists, list)
			list, rest = nil, h.total
		}
	}
	return lists
}
