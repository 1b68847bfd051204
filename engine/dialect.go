package engine

import (
	"fmt"
	"slices"
	"strings"
)

// A Dialect is where one server's SQL differs from another's.
type Dialect struct {
	// Name is what messages call the server.
	Name string
	// NameQuote stands around a name, and is doubled inside it.
	NameQuote string
	// Literal quotes a text.
	Literal func(text string) string
	// Decimal names a type that holds so many digits and places.
	Decimal func(digits, scale int) string
	// Float and Text name the types of 64-bit floats and of texts.
	Float, Text string
	// Bytewise follows a text to have it compared byte by byte, whatever its collation.
	Bytewise string

	// These are formats. Matches searches a text for a regular expression, and
	// Month gives the first day of a date's month.
	Matches, Month string
	// InZone is the format that gives an instant's clock in a zone.
	InZone string

	// MaxDigits is the most that an exact number may have, or 0 for any amount.
	MaxDigits int
	// MaxColumns is the most that a SELECT may give and group by, or 0 for any amount.
	MaxColumns int
	// SumsWiden is set if a sum of 64-bit integers is not limited to 64 bits.
	SumsWiden bool
	// OddDecimals is set if a Decimal may be NaN, infinite or longer than 38 digits.
	OddDecimals bool
}

func (d *Dialect) name(name string) string {
	return d.NameQuote + strings.ReplaceAll(name, d.NameQuote, d.NameQuote+d.NameQuote) + d.NameQuote
}

// tableName quotes each part of a name. A part that has a point in it may come in quotes.
func (d *Dialect) tableName(name string) string {
	parts := []string{""}
	pieces := strings.Split(name, d.NameQuote)
	for i, piece := range pieces {
		split := []string{piece}
		if outside := i%2 == 0; outside && piece == "" && i > 0 && i < len(pieces)-1 {
			split[0] = d.NameQuote
		} else if outside {
			split = strings.Split(piece, ".")
		}
		parts[len(parts)-1] += split[0]
		parts = append(parts, split[1:]...)
	}
	for i, part := range parts {
		parts[i] = d.name(part)
	}
	return strings.Join(parts, ".")
}

func (d *Dialect) text(sql string) string  { return cast(sql, d.Text) + d.Bytewise }
func (d *Dialect) month(sql string) string { return fmt.Sprintf(d.Month, sql) }

func (d *Dialect) matches(sql, pattern string) string {
	return fmt.Sprintf(d.Matches, sql, d.Literal(pattern))
}

// in tests for one of some texts. No server holds a text with a NUL in it.
func (d *Dialect) in(sql string, texts []string) string {
	var literals []string
	for _, text := range texts {
		if !strings.ContainsRune(text, 0) {
			literals = append(literals, d.Literal(text))
		}
	}
	return in(sql, literals)
}

func in(sql string, literals []string) string {
	if len(literals) == 0 {
		return "FALSE"
	}
	return sql + " IN (" + strings.Join(literals, ", ") + ")"
}

// mostArguments is what PostgreSQL lets a function take, less one for a separator.
const mostArguments = 99

// nested calls a function that joins texts, such as concat, on any number of them.
func nested(opening string, parts []string) string {
	if len(parts) <= mostArguments {
		return opening + strings.Join(parts, ", ") + ")"
	}
	var calls []string
	for some := range slices.Chunk(parts, mostArguments) {
		calls = append(calls, nested(opening, some))
	}
	return nested(opening, calls)
}

func cast(sql, to string) string         { return "CAST(" + sql + " AS " + to + ")" }
func when(condition, sql string) string  { return "CASE WHEN " + condition + " THEN " + sql + " END" }
func either(conditions ...string) string { return "(" + strings.Join(conditions, " OR ") + ")" }
