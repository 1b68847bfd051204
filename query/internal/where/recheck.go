package where

import "github.com/marrow-olap/marrow/source"

// Recheck looks for listed values that have not occurred, among the rows that the
// source skipped for another filter. With {year: 2024, code: 50}, the code 050 may
// occur only in 2023. Read goes through the facts once more, on one worker.
func (s *Selector) Recheck(read func(source.Request, source.Visit) error) error {
	for _, l := range s.lists {
		if len(s.testers) < 2 || l.column == "" || l.allOccur() {
			continue
		}
		request := source.Request{Workers: 1, Skip: func(*source.Error) {}} // the scan has told of malformed rows
		need := request.Need(l.column, source.Text)
		values := l.hints()
		if values != nil {
			request.Wanted = [][]source.Condition{{{Need: need, Values: values}}}
		}
		if err := read(request, l.observer(need)); err != nil {
			return err
		}
	}
	return nil
}

// observer shows the list each value of a column.
func (l *valueList) observer(need int) source.Visit {
	var seen source.Memo[bool]
	return func(_ int, batch source.Batch) error {
		source.RowFaults(batch, source.Rows{}) // the scan has judged them
		texts := batch.Texts(need, nil)
		known := seen.Table(texts.Dict, func(uint32) bool { return false })
		for _, code := range texts.Codes {
			if !known[code] {
				known[code] = true
				l.hasText(texts.Dict.Text(code))
			}
		}
		return nil
	}
}
