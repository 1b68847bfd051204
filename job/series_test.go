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
