package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// manyValues is where a column stops being of use as a first dimension.
const manyValues = 200

// A column is what the first rows show of it.
type column struct {
	name string
	// spellings holds up to manyValues values, by their folded form.
	spellings map[string]string
	// notNumber and notDate are the first reasons why it is neither.
	notNumber, notDate error
	// numbers and others count its different values, but for marks such as ":".
	numbers, others int
	// unreadable is the first value that is not even text.
	unreadable error
	// The rest say what some of its values are like.
	hasLetters, hasLeadingZero, hasNonYear bool
	hasTotal, hasCaseTwins                 bool

	seen source.Memo[struct{}]
}

var errEnough = errors.New("enough rows were seen")

// profile looks at the columns that have a name of their own.
func profile(ctx context.Context, rows source.Source, names []string) ([]*column, error) {
	const enough = 200_000
	var columns []*column
	request := source.Request{Workers: 1}
	for i, name := range names {
		if at, err := source.Find(names, name); err == nil && at == i && text.Clean(name) != "" {
			columns = append(columns, &column{name: text.Clean(name), spellings: map[string]string{}})
			request.Need(name, source.Text)
		}
	}
	count := 0
	err := rows.Scan(ctx, request, func(_ int, batch source.Batch) error {
		for need, c := range columns {
			c.see(batch, batch.Texts(need, nil))
		}
		if count += batch.Len(); count >= enough {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return columns, err
}

func (c *column) see(batch source.Batch, texts source.Texts) {
	c.seen.Table(texts.Dict, func(code uint32) struct{} {
		if fault := texts.Dict.Fault(code); fault != nil && c.unreadable == nil {
			c.unreadable = placed(batch.Place(max(0, slices.Index(texts.Codes, code))), fault)
		}
		c.seeValue(texts.Dict.Text(code), batch.Notation())
		return struct{}{}
	})
	for row, code := range texts.Codes {
		if !c.hasTotal && texts.Dict.Text(code) == "" {
			c.hasTotal = text.IsTotal(text.Clean(string(batch.Lead(row))))
		}
	}
}

func (c *column) seeValue(value string, notation *source.Notation) {
	if isTotal := text.IsTotal(value); value == "" || isTotal {
		c.hasTotal = c.hasTotal || isTotal
		return
	}
	if len(c.spellings) <= manyValues {
		other, known := c.spellings[text.Caseless(value)]
		c.hasCaseTwins = c.hasCaseTwins || known && other != value
		c.spellings[text.Caseless(value)] = value
	}
	_, err := notation.ParseNumber(c.name, value)
	if c.notNumber = cmp.Or(c.notNumber, err); err == nil {
		c.numbers++
	} else if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		c.others++
	}
	if c.notDate == nil {
		_, c.notDate = notation.ParseDate(c.name, value)
	}
	c.hasLetters = c.hasLetters || strings.ContainsFunc(value, unicode.IsLetter)
	c.hasLeadingZero = c.hasLeadingZero || len(value) > 1 && value[0] == '0' && unicode.IsDigit(rune(value[1]))
	c.hasNonYear = c.hasNonYear || !isYear(value)
}

func isYear(s string) bool {
	year, err := strconv.Atoi(strings.TrimSpace(s))
	return err == nil && 1900 <= year && year <= 2100
}

// isAmount tells numbers that are worth adding up from codes and years.
func (c *column) isAmount() bool {
	words := strings.FieldsFunc(text.Caseless(c.name), func(r rune) bool { return !unicode.IsLetter(r) })
	namesCode := len(words) > 0 && slices.Contains([]string{"id", "code", "key", "no", "nr", "zip", "month", "quarter", "week", "account"}, words[len(words)-1])
	return c.notNumber == nil && c.hasNonYear && !c.hasLeadingZero && !namesCode
}

func (c *column) isDate() bool { return c.notDate == nil && c.notNumber != nil }

// categories returns the columns that would make a short table, the shortest
// first. One that never varies comes last.
func categories(columns []*column) []*column {
	short := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		return c.isAmount() || c.isDate() || c.doubt() != nil || len(c.spellings) == 0 || len(c.spellings) > manyValues
	})
	length := func(c *column) int {
		if len(c.spellings) == 1 {
			return manyValues
		}
		return len(c.spellings)
	}
	slices.SortStableFunc(short, func(a, b *column) int { return length(a) - length(b) })
	return short
}

// doubt says why a column that is mostly figures can be read neither as numbers
// nor as dates.
func (c *column) doubt() error {
	switch {
	case c.notNumber == nil || c.notDate == nil:
		return nil
	case c.numbers > 2*c.others && !c.hasLeadingZero:
		return c.notNumber
	case c.hasLetters:
		return nil
	case needsOtherNotation(c.notDate):
		return c.notDate
	case needsOtherNotation(c.notNumber):
		return c.notNumber
	}
	return nil
}

func needsOtherNotation(err error) bool {
	bad, ok := errors.AsType[*source.ValueError](err)
	return ok && bad.OtherNotation
}

// yearColumns finds the run of columns that a wide file has for its years. A few
// other periods may stand among them, such as a transitional quarter.
func yearColumns(names []string) *combine.Unpivoting {
	from, to, years := slices.IndexFunc(names, isYear), 0, 0
	for i, name := range names {
		if isYear(name) {
			to, years = i, years+1
		}
	}
	if others := to - from + 1 - years; years < 2 || others > years/10 {
		return nil
	}
	return &combine.Unpivoting{From: names[from], To: names[to], Name: unused("year", names), Value: unused("value", names)}
}

// unused returns a name that no column has.
func unused(name string, columns []string) string {
	for slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(text.Clean(column), name) }) {
		name += "_"
	}
	return name
}
