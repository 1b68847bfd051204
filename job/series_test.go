package job

import "testing"

func FuzzAPriori(f *testing.F) {
	for _, seed := range []string{"North, 10-19, p\r\n", "\"a\";b;PL;5;40\n\nc;d;u", "a\tb\tc\t3", "a,b,ab,1,2", ",,", "a|b|pl|x|1|"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		const dimensions = 2
		rows, _ := parseAPriori("d.hst", content, dimensions)
		for _, row := range rows {
			if len(row.fields) != dimensions+2 || row.fields[dimensions] == "" || row.line < 1 {
				t.Errorf("%q gives the row %v", content, row)
			}
		}
	})
}

func TestAnAPrioriFileIsDecodedLikeAnySource(t *testing.T) {
	job := func(decisions string) string {
		return "facts: f.csv\nconfidentiality: {contributor: row(), min_contributors: 2}\nmeasures: {n: count()}\n" +
			"tables: {t: {by: {k: leaves}, decisions: " + decisions + "}}\n"
	}
	const facts, windows = "k\nà\nà\nb\nb\n", "\xe0,m\r\n"
	for content, decisions := range map[string]string{
		windows:                      "{path: d.hst, encoding: windows-1252}",
		"\xff\xfe\xe0\x00,\x00m\x00": "d.hst",
		"\ufeffà,m":                  "d.hst",
	} {
		inFolder(t, "job.yaml", job(decisions), "f.csv", facts, "d.hst", content)
		expectPrinted(t, "k,n,status\nb,2,safe\nà,,hidden\n")
	}
	inFolder(t, "job.yaml", job("d.hst"), "f.csv", facts, "d.hst", windows)
	expectFailure(t, "d.hst:1: the line is not UTF-8")
}
