package form

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// slips are what commonly makes a line invalid YAML, the surest first.
var slips = []struct{ pattern, advice string }{
	{`^[ -]*\t`, "indent with spaces: YAML allows no tabs there"},
	{"^```", "remove this line, which is Markdown"},
	{`"[^"]*\\`, "between double quotes a backslash starts an escape; use single quotes or forward slashes"},
	{"(:|,|\\[|^ *-) *([*`%@|>,?][^\n]|[,:-] *([]},]|$))", "quote a value that starts with a punctuation mark"},
	{`[[{].*\$\{`, "between braces, quote a value that holds ${NAME}"},
	{`: +('[^']*'|"[^"]*") *[^ ,}\]#]`, "put quotes of the other kind around a value that starts with a quote"},
	{`^[ -]*\w+:[^ ]`, "put a space after the colon"},
	{`^[^{[]*: [^{[]*:( |$)`, "quote a value that holds a colon, or put each key on a line of its own"},
	{`^ *\w+( *=| [^:]*$)`, "write key: value"},
	{`[[{]`, "check that its brackets and quotes are closed"},
	{``, "check its indentation"},
}

// findNoBreakSpace reports one that stands where YAML needs a space, as in text
// copied from a web page. The parser would take it for a letter, and fail elsewhere.
func findNoBreakSpace(file string, content []byte) error {
	if !bytes.ContainsRune(content, '\u00a0') {
		return nil
	}
	found := regexp.MustCompile(`(?m)^[ -]*([\pL\d_]+:)?\x{a0}`).FindIndex(content)
	if found == nil {
		return nil
	}
	at := source.Place{File: file, Line: int64(bytes.Count(content[:found[0]], []byte("\n")) + 1)}
	return at.Errorf("this line has a no-break space; replace it with an ordinary one")
}

// explainSyntax gives an error of the YAML parser its line and its likely cause.
func explainSyntax(file, content string, err error) error {
	lines := strings.SplitAfter(content, "\n")
	at := func(index int) source.Place { return source.Place{File: file, Line: int64(index + 1)} }
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return at(i).Errorf("this line is not UTF-8 text; save the file with the encoding UTF-8")
		}
	}
	message := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(err.Error(), "")
	index := firstBadLine(lines, err)
	line := strings.TrimRight(lines[index], "\r\n")
	var advice string
	for _, slip := range slips {
		if advice = slip.advice; regexp.MustCompile(slip.pattern).MatchString(line) {
			break
		}
	}
	if !strings.Contains(line, "://") { // a url may hold a password
		message += " in " + text.Quote(strings.TrimSpace(line))
	}
	return at(index).Errorf("%s; %s", message, advice)
}

// firstBadLine returns the index of the line at fault. The parser names the line
// where the enclosing block starts, or one before that, or none. So from there
// on, look for the shortest part of the file that fails in the same way.
func firstBadLine(lines []string, failure error) int {
	const mostBytes = 1 << 20 // of parsing again
	var named int
	_, _ = fmt.Sscanf(failure.Error(), "yaml: line %d:", &named)
	start := min(max(named-1, 0), len(lines)-1)
	for index, spent := start, 0; index < len(lines); index++ {
		part := strings.Join(lines[:index+1], "")
		if spent += len(part); spent > mostBytes {
			break
		}
		if err := yaml.Unmarshal([]byte(part), new(yaml.Node)); err != nil && err.Error() == failure.Error() {
			return index
		}
	}
	return start
}
