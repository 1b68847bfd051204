package load

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// An HRC is a hierarchy file of τ-Argus. Each line is a code, with one lead
// string before it for each level that it lies below the first.
type HRC struct {
	Path  string
	Input input.Options
	// Lead is the lead string. By default it is found from the file.
	Lead string
}

const usualLead = "@"

// ReadHRC adds the file's codes under the root.
func (h *Hierarchy) ReadHRC(ctx context.Context, file HRC, root string) error {
	at := source.Place{File: input.Name(file.Path)}
	lines, err := file.lines(ctx)
	lead := file.Lead
	if err == nil && lead == "" {
		lead, err = findLead(lines)
	}
	if err != nil {
		return &source.Error{Place: at, Err: err}
	}
	ancestors := []string{root}
	for _, line := range lines {
		at.Line++
		depth, code := cutLead(line, lead)
		switch {
		case line == "":
			continue
		case strings.ContainsRune(line, utf8.RuneError): // as which invalid bytes read
			return at.Errorf("%s holds invalid bytes; name the file's encoding, as in encoding: windows-1252", text.Quote(line))
		case code == "":
			return at.Errorf("%s has no code", text.Quote(line))
		case depth >= len(ancestors):
			return at.Errorf("%s has no parent above it: it may have at most %d %s", text.Quote(line), len(ancestors)-1, lead)
		}
		if err := h.addOnce(code, ancestors[depth], at); err != nil {
			return err
		}
		ancestors = append(ancestors[:depth+1], code)
	}
	if len(ancestors) == 1 {
		return source.Place{File: at.File}.Errorf("the file is empty")
	}
	return nil
}

// lines returns the file's lines, without the spaces at their ends.
func (f HRC) lines(ctx context.Context) ([]string, error) {
	in, err := input.Open(ctx, f.Path, f.Input)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	content, err := io.ReadAll(in)
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return lines, err
}

func cutLead(line, lead string) (depth int, code string) {
	if strings.TrimSpace(lead) == lead {
		line = strings.TrimSpace(line)
	}
	for strings.HasPrefix(line, lead) {
		line = line[len(lead):]
		depth++
	}
	return depth, text.Clean(line)
}

// findLead tells the lead string, which τ-Argus keeps in another file. Unless
// some line has the usual one, it is a sign that starts two or more lines but not
// the first: the # in "North", "#Oslo", "#Bergen". Without such a sign the list is flat.
func findLead(lines []string) (string, error) {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })
	if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), usualLead) }) {
		return usualLead, nil
	}
	bySign := map[rune][]string{}
	for _, line := range lines {
		if sign := firstRune(line); !unicode.IsLetter(sign) && !unicode.IsNumber(sign) && sign != firstRune(lines[0]) {
			bySign[sign] = append(bySign[sign], line)
		}
	}
	for _, line := range lines {
		sign := firstRune(line)
		led := bySign[sign]
		delete(bySign, sign)
		if len(led) < 2 || isPartOfCodes(sign, led, lines[0]) {
			continue
		}
		// The first line that has the lead is on the second level, so it has just one.
		lead := line[:len(line)-len(strings.TrimLeft(line, string(sign)))]
		if sign == ' ' || every(led, isNumber) {
			return "", fmt.Errorf("%s may be a code, or lie under the one above it; set lead: %q if it lies under it, and else lead: %q",
				text.Quote(line), lead, usualLead)
		}
		return lead, nil
	}
	return usualLead, nil
}

// isPartOfCodes reports whether the sign that starts these lines pads them to
// the width of the first, or is one that codes have, as "<5" and "(none)" do.
func isPartOfCodes(sign rune, lines []string, first string) bool {
	if sign == ' ' {
		return every(lines, func(line string) bool { return len(line) == len(first) })
	}
	isSingle := func(line string) bool { return !strings.HasPrefix(line, string([]rune{sign, sign})) }
	isUsual := strings.ContainsRune(`<>≤≥([{"'_−`, sign) || unicode.Is(unicode.Sc, sign)
	return sign == utf8.RuneError || isUsual && every(lines, isSingle)
}

func firstRune(line string) rune {
	first, _ := utf8.DecodeRuneInString(line)
	return first
}

func isNumber(line string) bool {
	_, err := strconv.ParseFloat(line, 64)
	return err == nil
}

func every(lines []string, test func(string) bool) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return !test(line) })
}
