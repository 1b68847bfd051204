package source

import "testing"

func TestTimestampsMoveIntoTheZone(t *testing.T) {
	berlin := &Notation{Zone: "Europe/Berlin"}
	for text, want := range map[string]string{
		"2024-03-31T22:30:00Z":          "2024-04-01",
		"2024-01-31T22:30:00Z":          "2024-01-31",
		"2024-03-31 22:00:00+00":        "2024-04-01",
		"2024-04-01 03:00 +0530":        "2024-03-31",
		"31.03.2024 22:30:00.5 UTC":     "2024-04-01",
		"3/31/2024 6:30 PM EDT":         "2024-04-01",
		"3/31/2024 11:30 PM":            "2024-03-31",
		"2024-03-31 23:30:00":           "2024-03-31",
		"2024-03-31 23:30:00 GMT-1":     "2024-04-01",
		"2024-03-31 23:30:00 +0000 UTC": "2024-04-01",
		"2024-03-31 23:30:00 CST":       "",
	} {
		got, err := berlin.ParseDate("at", text)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q, %v; want %q", text, got, err, want)
		}
	}
	if (Spelling{Zone: "Europe/Berlim"}).Validate() == nil {
		t.Error("a zone that does not exist is taken")
	}
}
