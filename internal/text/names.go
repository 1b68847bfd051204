package text

// NameSpellings are the ways in which a name may fit a heading, the strictest first.
var NameSpellings = [...]func(string) string{
	func(s string) string { return s },
	func(s string) string { return Caseless(Clean(s)) },
	func(s string) string { return Caseless(Squeeze(s)) },
}

// A NameIndex finds many names among many headings, without a search for each.
type NameIndex struct {
	Headings []string
	// fits are made when first needed, one for each of the [NameSpellings].
	fits [len(NameSpellings)]map[string]fit
}

type fit struct{ position, count int }

// Find counts the headings that fit a name in the strictest way that any does, and returns one of them.
func (x *NameIndex) Find(name string) (position, count int) {
	for way, spell := range NameSpellings {
		if x.fits[way] == nil {
			x.fits[way] = make(map[string]fit, len(x.Headings))
			for i, heading := range x.Headings {
				spelled := spell(heading)
				x.fits[way][spelled] = fit{i, x.fits[way][spelled].count + 1}
			}
		}
		if found, ok := x.fits[way][spell(name)]; ok {
			return found.position, found.count
		}
	}
	return -1, 0
}
