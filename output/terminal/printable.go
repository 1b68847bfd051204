package terminal

import "github.com/marrow-olap/marrow/internal/text"

// Printable spells out the characters that would steer a terminal, or break or
// reorder a line, as in \x1b. Use it for any text that came from a file.
func Printable(s string) string { return text.Printable(s) }

// PrintableLines is [Printable] for a text that is laid out with line feeds and tabs.
func PrintableLines(s string) string { return text.PrintableLines(s) }
