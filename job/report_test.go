package job_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/job"
)

func TestReadersAreToldWhatTheJobKnows(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"facts.csv": "state,county,day,amount\nOhio,Lake,2026-03-14,5\n",
		"job.yaml": `
title: Sales & more
notes: Unaudited.
facts: facts.csv
dimensions:
  place: {levels: [state, county]}
  period: {column: day, calendar: [year, month]}
measures: {amount: sum(amount)}
tables:
  sales: {by: [place, period], pivot: period, title: By county, notes: [One., Two.], output: [out.html, out.xlsx]}
`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	j, err := job.Load(filepath.Join(folder, "job.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := j.Run(t.Context(), job.Options{}); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(folder, "out.html"))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"<h1>Sales &amp; more</h1>", "<p>Unaudited.</p>", `"title":"By county","notes":["One.","Two."]`,
		`"parts":{"2":"Lake"}`, `"headings":{"name":"period","calendar":true`,
	} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	book, err := excelize.OpenFile(filepath.Join(folder, "out.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	notes, err := book.GetCols("Notes")
	if want := []string{"Sales & more", "Unaudited.", "", "sales: By county", "One.", "Two."}; err != nil || !slices.Equal(notes[0], want) {
		t.Errorf("got %q, %v", notes, err)
	}
}
