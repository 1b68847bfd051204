package draft

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// A part is what a column does in the job.
type part struct {
	role role
	// keys are those of its dimension. The job has that if the column is shown or needed.
	keys            query.Dimension
	shown, isNeeded bool
	// marksTotals says that its values only follow another column's totals, and so must stay out of the job.
	marksTotals bool
	// leavesOnly shows no total over the column.
	leavesOnly bool
	// remark says why it is not summed, and keysRemark why it has its keys.
	remark, keysRemark string
}

type role uint8

const (
	ignored role = iota
	amount
	category
	date
)

// manyValues is where a column stops being of use as a first dimension.
const manyValues = 200

func hasRole(r role) func(*column) bool { return func(c *column) bool { return c.role == r } }

func (d *drafter) assignRoles() {
	for _, c := range d.columns {
		d.assignRole(c)
	}
	amounts := d.those(hasRole(amount))
	if len(amounts) == 0 {
		d.doubt("no column was found that can safely be summed, so the job only counts rows")
	}
	for _, c := range d.those(hasRole(category)) {
		d.giveKeys(c, amounts)
		d.leaveOutDerivedLines(c)
	}
	d.chooseShown()
	d.doubtSheets()
}

func (d *drafter) assignRole(c *column) {
	c.keys.Name = c.name
	u := d.facts.Unpivot
	switch unreadable := c.whyUnreadable(); {
	case len(c.filled) == 0 || c.name == d.packed:
	case u != nil && slices.Contains(u.Names, c.name):
		c.role = category
	case unreadable != nil:
		c.remark = "Left out for now: " + unreadable.Error()
		d.doubt("%s", unreadable)
	case u != nil && c.name == u.Value && c.all(isNumber):
		c.role = amount
	case c.all(isDate) && (!c.all(isNumber) || c.isNamed("date", "day", "period", "month") && !c.all(isYearValue)):
		c.role = date
	case !c.all(isNumber):
		c.role = category
	default:
		d.assignNumbers(c)
	}
}

func (d *drafter) assignNumbers(c *column) {
	reason := d.whyNoAmount(c)
	switch {
	case reason == likeYears || reason == likeCodes:
		c.role = category
	case reason == "" && d.facts.Unpivot != nil:
		reason = "unpivoting repeats it for each period"
	case reason == "" && c.mentions(balanceWords) && d.isRunningBalance(c):
		reason = "it is a running balance"
	case reason == "":
		c.role = amount
		return
	}
	c.remark = "Not summed: " + text.Quote(c.name) + ", since " + reason + "."
}

// whyUnreadable is for a column that is mostly figures, and yet neither numbers nor dates.
func (c *column) whyUnreadable() error {
	var notNumber, notDate error
	for _, v := range slices.Backward(c.filled) {
		notNumber, notDate = cmp.Or(v.notNumber, notNumber), cmp.Or(v.notDate, notDate)
	}
	hasLetter := func(v value) bool { return strings.ContainsFunc(v.text, unicode.IsLetter) }
	switch {
	case notNumber == nil || notDate == nil:
		return nil
	case 3*c.count(isNumber) > 2*len(c.filled) && !c.any(hasLeadingZero) && !c.isNamed(codeWords...):
		return notNumber
	case needsOtherNotation(notDate) && !c.any(hasLetter):
		return notDate
	case needsOtherNotation(notNumber) && !c.any(hasLetter), c.isNamed(amountWords...) && !c.any(func(v value) bool { return unicode.IsLetter([]rune(v.text)[0]) }):
		return notNumber
	}
	return nil
}

func needsOtherNotation(err error) bool {
	bad, ok := errors.AsType[*source.ValueError](err)
	return ok && bad.OtherNotation
}

// The words in a heading that tell what its numbers are.
var (
	amountWords = strings.Fields("amount value sum total debit credit balance revenue sales cost costs profit qty quantity count population " +
		"employed betrag saldo soll haben umsatz wert anzahl menge montant")
	codeWords = strings.Fields("id code key no nr num number zip postcode plz fips account acct accountno gl konto kontonummer kostenstelle compte sku ean isbn " +
		"phone month quarter week day period level region division state county district class category type group sex gender age rank center centre decimals mult")
	ratioWords = strings.Fields("rate ratio percent percentage pct share price preis mean average avg median index per density margin growth " +
		"temperature temp anomaly latitude longitude lat lon lng anteil quote % °")
	balanceWords = strings.Fields("balance bal running cumulative ytd saldo kontostand solde")
	unitWords    = strings.Fields("unit units uom einheit unité currency ccy währung scenario indicator series variable measure metric statistic element parameter")
)

var word = regexp.MustCompile(`\p{Lu}?[\p{Ll}]+|\p{L}+?(?:\b|$)|\p{L}+|[%°]`)

// words splits a heading, also one such as accountNo, and gives them in lower case.
func (c *column) words() []string {
	words := word.FindAllString(c.name, -1)
	for i := range words {
		words[i] = text.Caseless(words[i])
	}
	return words
}

// isNamed reports whether the heading's last word is one of these.
func (c *column) isNamed(names ...string) bool {
	words := c.words()
	return len(words) > 0 && slices.Contains(names, words[len(words)-1])
}

func (c *column) mentions(names []string) bool {
	return slices.ContainsFunc(c.words(), func(word string) bool { return slices.Contains(names, word) })
}

func isYearValue(v value) bool { return isYear(v.text) }

func hasLeadingZero(v value) bool {
	return len(v.text) > 1 && v.text[0] == '0' && unicode.IsDigit(rune(v.text[1]))
}

func isDigits(v value) bool {
	return strings.TrimFunc(v.text, unicode.IsDigit) == "" && !strings.ContainsAny(v.text, ".,")
}

const (
	likeYears = "it holds years"
	likeCodes = "it looks like codes"
)

// whyNoAmount says why a column of numbers must not be added up, or is "".
func (d *drafter) whyNoAmount(c *column) string {
	isLong := func(v value) bool { return v.figure.Exact.Scale() >= 6 }
	isWhole := func(other *column) bool {
		return other.all(isNumber) && !other.any(func(v value) bool { return v.figure.Exact.Scale() > 0 })
	}
	switch {
	case c.isNamed("year", "yr", "fy", "jahr", "année") && c.all(isDigits), c.all(isYearValue) && !c.mentions(amountWords):
		return likeYears
	case c.mentions(ratioWords):
		return "its name says that it is a rate, a price or a share"
	case c.any(hasLeadingZero) && c.all(isDigits), c.isNamed(codeWords...) && c.all(isDigits):
		return likeCodes
	case c.mentions(amountWords):
		return ""
	case c.all(isDigits) && d.standsAmongLabels(c):
		return likeCodes
	case 2*c.count(isLong) > len(c.filled) && 2*len(d.those(isWhole)) > len(d.columns):
		return "its long fractions among whole numbers look like rates"
	}
	return ""
}

// standsAmongLabels reports whether whole numbers are all of one width or number the rows, and
// have other numbers to their right, with a label between or none before them.
func (d *drafter) standsAmongLabels(c *column) bool {
	values, at := c.filled, slices.Index(d.columns, c)
	numbersRows := len(values) > 2 && len(values) == len(c.rows)
	for i, v := range values {
		numbersRows = numbersRows && v.text == strconv.Itoa(i+int(values[0].size()))
	}
	isOneWidth := c.all(func(v value) bool { return len(v.text) == len(values[0].text) && len(v.text) >= 3 })
	isNumbers := func(other *column) bool { return other.all(isNumber) }
	later := d.columns[at+1:]
	return (numbersRows || isOneWidth) && slices.ContainsFunc(later, isNumbers) && (at == 0 || !isNumbers(later[0]) || len(values) <= len(c.rows)/3)
}

// unitInLabel matches the end of "Emissions (Mt)", and signs that only units have.
var unitInLabel = regexp.MustCompile(`[(\[][^()\[\]]*[)\]]$|°\pL?|%`)

// namesUnits reports whether a column's values are things that are measured in different ways.
func (c *column) namesUnits() bool {
	units, labelled := map[string]bool{}, 0
	for _, v := range c.filled {
		if unit := unitInLabel.FindString(v.text); unit != "" {
			units[unit] = true
			labelled++
		}
	}
	isOrganisation := c.mentions([]string{"business", "org", "organisational", "organizational"})
	return len(c.filled) > 1 && (c.mentions(unitWords) && !isOrganisation || len(units) > 1 && 3*labelled >= 2*len(c.filled))
}

// giveKeys settles what the values alone show of a dimension.
func (d *drafter) giveKeys(c *column, amounts []*column) {
	if c.name == d.facts.Outline {
		c.keys = d.outlined
		c.keys.Name = c.name
		c.need("The indents make a hierarchy, whose subtotals must not be added again.")
	}
	spellings := map[string]bool{}
	for _, v := range c.values {
		spellings[text.Caseless(v.text)] = true
		if text.IsWordForTotal(v.text) {
			c.keys.Inner = query.Drop
			c.need(holdsTotals)
		}
	}
	if len(spellings) < len(c.values) {
		c.keys.Case = query.Fold
	}
	isHeading := d.facts.Unpivot != nil && slices.Contains(d.facts.Unpivot.Names, c.name) && c.name != d.period
	switch {
	case c.name == d.period && (strings.HasPrefix(c.name, years) || strings.HasPrefix(c.name, days)), c.all(isYearValue) && d.whyNoAmount(c) == likeYears:
		c.leavesOnly = true
		c.shown = true
	case c.name == d.period:
		c.shown = true
	case c.namesUnits() || (d.namesSheet(c) || isHeading) && len(c.filled) > 1:
		c.keepApart()
	case len(amounts) > 0 && c.name != d.facts.Outline && codesNest(c, amounts[0]):
		c.keepApart()
		d.doubt("the codes in %s lie within each other, so they are kept apart. To add them up, give their dimension `prefixes` and `inner: rest` in place of `additive`",
			text.Quote(c.name))
	}
}

const (
	holdsTotals = "The facts hold totals, which must not be added again."
	keepsTotals = "The facts hold totals that their parts do not add up to. They are kept as reported."
)

func (c *column) need(remark string) {
	c.isNeeded = true
	c.keysRemark = remark
}

func (c *column) keepApart() {
	c.keys.Additive = new(false)
	c.shown = true
	c.need("These are kept apart, as units must be. If they may be added, say additive: true.")
}

// calendar goes down to the finest period where there are several kinds. Only then does
// a run see that a year stands beside its own quarters.
func (c *column) calendar() []string {
	units := []string{years, quarters, months, days}
	kinds := slices.DeleteFunc(slices.Clone(units), func(kind string) bool { return !c.any(func(v value) bool { return periodOf(v.text) == kind }) })
	if len(kinds) > 1 || slices.Contains(kinds, years) {
		return units[:1+slices.Index(units, kinds[len(kinds)-1])]
	}
	return units[:2]
}

// isTotal reports whether a value stands for others of its column.
func (c *column) isTotal(v value) bool {
	if finest := len(c.keys.Calendar) - 1; finest > 0 && slices.Contains(c.keys.Calendar[:finest], periodOf(v.text)) {
		return true
	}
	return text.IsWordForTotal(v.text) || v.text != "" && v.text == c.keys.Total
}

// chooseShown adds the outline, the categories with the fewest values, and the first dates.
func (d *drafter) chooseShown() {
	const mostCategories = 2
	if outline := d.column(d.facts.Outline); outline != nil && outline.role == category {
		outline.shown = true
	}
	short := d.those(func(c *column) bool { return c.role == category && !c.shown && len(c.filled) <= manyValues })
	// Names make a better table than codes, and a column that never varies makes none.
	length := func(c *column) int {
		if len(c.filled) == 1 {
			return 2 * manyValues
		} else if c.all(isNumber) {
			return manyValues + len(c.filled)
		}
		return len(c.filled)
	}
	slices.SortStableFunc(short, func(a, b *column) int { return length(a) - length(b) })
	for i, c := range short {
		c.shown = i < mostCategories && (i == 0 && d.facts.Outline == "" || length(c) <= manyValues)
	}
	if dates := d.those(hasRole(date)); len(dates) > 0 {
		dates[0].shown = true
		dates[0].keys.Calendar = dates[0].calendar()
	}
	for _, c := range d.columns {
		hasWord := slices.ContainsFunc(c.values, func(v value) bool { return text.IsWordForTotal(v.text) })
		if c.keys.Inner == "" && (c.inFooter || hasWord) && (c.role == category || c.shown) {
			c.keys.Inner = query.Drop
			c.keysRemark = holdsTotals
		}
	}
}
