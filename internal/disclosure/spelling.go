package disclosure

import (
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
)

// PlainID returns one spelling for all the ids that differ only in letter case or leading zeros.
func PlainID(id string) string {
	if bare := strings.TrimLeft(id, "0"); bare != "" || id == "" {
		return text.Caseless(bare)
	}
	return "0"
}
