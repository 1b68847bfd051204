package calendar

import "strings"

// CutTime returns a timestamp without its time of day and its zone. Any other
// text comes back whole.
func CutTime(text string) string {
	const shortestDate = len("1/1/24")
	colon := strings.IndexByte(text, ':')
	if colon < shortestDate+2 || !isDigit(text[colon-1]) {
		return text
	}
	end := colon - 2
	if isDigit(text[end]) {
		end--
	}
	if text[end] != ' ' && text[end] != 'T' || !isRestOfTime(text[colon+1:]) {
		return text
	}
	return strings.TrimSuffix(text[:end], ",")
}

// isRestOfTime accepts minutes, seconds and an offset, and then words such as PM and CET.
func isRestOfTime(text string) bool {
	i := 0
	for i < len(text) && (isDigit(text[i]) || text[i] == ':' || text[i]-'+' <= '.'-'+') {
		i++
	}
	return i >= 2 && isDigit(text[0]) && isDigit(text[1]) &&
		(i == len(text) || text[i:] == "Z" || len(text)-i <= 16 && !strings.ContainsAny(text[i:], `/"`))
}

func isDigit(c byte) bool { return c-'0' <= 9 }
