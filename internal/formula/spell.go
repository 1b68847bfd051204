package formula

import (
	"fmt"

	"github.com/marrow-olap/marrow/internal/calendar"
)

// IsNot writes the condition that a column has another value. A period stands for all its days there.
func IsNot(column, value string) string {
	return fmt.Sprintf("%s <> %s", Column(column), &Node{Op: OpText, Text: value})
}

// IsNotText is [IsNot] for the bare text, so that leaving out 2024 keeps that year's months.
func IsNotText(column, value string) string {
	if _, _, isPeriod := calendar.Parse(value); isPeriod {
		return fmt.Sprintf("concat('[', %s, ']') <> '[%s]'", Column(column), value)
	}
	return IsNot(column, value)
}
