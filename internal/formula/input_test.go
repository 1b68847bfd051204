package formula_test

import (
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

const facts = `k,a,b,bad,day,due,code,other,flag,period,huge
x,1.5,2,1,2024-01-31,2024-02-01,01,1,yes,2024-01,99999999999999999999
y,-3,,12x,2024-02-01,31/01/2024,10,9,no,2024-Q1,1
,,,:,,,1.0,1,,2012-13,
z,0,4,3,2024-03-15,2024-03-15,b,a,maybe,2024-03,2
`

func TestValuesOfAggregates(t *testing.T) {
	for written, want := range map[string]string{
		"sum(a)":                                 "1.5|-3.0||0.0",
		"sum(-a * 2 + 1)":                        "-2.0|7.0||1.0",
		"sum(abs(a))":                            "1.5|3.0||0.0",
		"sum(a * b)":                             "3.0|!coalesce(b, …)||0.0",
		"sum(b + a * 2)":                         `5.0|!"b": "" is empty while "a" is not||4.0`,
		"sum(a * coalesce(b, 1))":                "3.0|-3.0||0.0",
		"sum(coalesce(a * b, 7))":                "3.0|7.0|7.0|0.0",
		"sum(1 / a + b)":                         "2.6666666666666665|!coalesce||!where a <> 0",
		"sum(a / a)":                             "1|1||",
		"sum(1 / a where a <> 0)":                "0.6666666666666666|-0.3333333333333333||",
		"count(if(b > 2, a, k))":                 "1|1||1",
		"count(coalesce(bad, other))":            "1|1|1|1",
		"count(where day <> '2024-02')":          "1||1|1",
		"count(where due = '2024')":              "1|1||1",
		"count(where due < '2024')":              "|||",
		"count(where due > '2023')":              "1|1||1",
		"count(where month(due) = '2024')":       "1|1||1",
		"count(where due = '2024-Q1')":           "1|1||1",
		"count(where period = '2024-Q1')":        "1|1||1",
		"count(where period = '2024')":           "1|1||1",
		"count(where period >= '2024-01-15')":    "!only partly|!only partly|!not a date|1",
		"count(where code < '2024')":             "1|1|1|",
		"sum(a * 0.2 / 0.1)":                     "3|-6||0",
		"sum(round(a, 0))":                       "2|-3||0",
		"sum(round(a, 2))":                       "1.50|-3.00||0.00",
		"sum(round(a * 10, -1))":                 "20|-30||0",
		"sum(bad)":                               "1|!12x||3",
		"sum(coalesce(bad, 0))":                  "1|!12x|0|3",
		"sum(huge * huge)":                       "!38 digits|1||4",
		"sum(bad where k <> 'y')":                "1|||3",
		"sum(if(k = 'y', 0, bad))":               "1|0||3",
		"sum(if(b = '', a, a * b))":              "3.0|-3.0||0.0",
		"sum(if(b > 2, 1, ''))":                  "|||1",
		"sum(if(b > 2, 1, 0.25))":                "0.25|0.25|0.25|1.00",
		"sum(left(code, 1))":                     "0|1|1|!not a number",
		"count(k)":                               "1|1||1",
		"count(bad)":                             "1|1||1",
		"count(where bad > 0)":                   "1|!12x||1",
		"count(where bad > 0 and k <> 'y')":      "1|||1",
		"count(where k = 'y' or bad > 2)":        "|1||1",
		"count(where not b > 2)":                 "1|||",
		"count(where k = '')":                    "||1|",
		"count(where 'y' > k)":                   "1|||",
		"count(where code = 1)":                  "1||1|!not a number",
		"count(where code = '1.0')":              "||1|",
		"count(where code = other)":              "||1|",
		"count(where code > other)":              "|1||1",
		"count(where k < a)":                     "!not a number|!not a number||!not a number",
		"count(where day < due)":                 "1|||",
		"count(where due <= '2024-01-31')":       "|1||",
		"count(where day <= '2024-02')":          "1|1||",
		"count(where due = '2024-01')":           "|1||",
		"count(where period <> '2024-01')":       "|1|1|1",
		"count(where month(day) = month(due))":   "|||1",
		"count(where flag)":                      "1|||!neither yes nor no",
		"count(where if(a > 0, b = 2, b = 4))":   "1|||1",
		"count(where concat(k, b) = 'x2')":       "1|||",
		"count(where concat(k, ' ', 1) = 'z 1')": "|||1",
	} {
		eachBatch(t, table(facts, 0), aggregate(t, written), func(reader *formula.Reader, batch source.Batch) {
			wantRows(t, written, printed(reader.Numbers(batch, nil)), want)
			rows := strings.Split(want, "|")
			picked := printed(reader.Numbers(batch, source.Rows{1, 1, 3}))
			wantRows(t, written+" on some rows", picked, rows[1]+"|"+rows[1]+"|"+rows[3])
		})
	}
}

func TestDistinctIsEmptyWhereItsConditionFails(t *testing.T) {
	eachBatch(t, table(facts, 0), aggregate(t, "distinct(k where a >= 0)"), func(reader *formula.Reader, batch source.Batch) {
		texts, faults := reader.Texts(batch, nil)
		wantRows(t, "distinct", spelled(texts), "x|||z")
		if len(faults) > 0 {
			t.Errorf("got faults %v", faults)
		}
	})
}

func TestPlainColumnIsNotCopied(t *testing.T) {
	eachBatch(t, table(facts, 0), aggregate(t, "sum(a)"), func(reader *formula.Reader, batch source.Batch) {
		if reader.Numbers(batch, nil).Vector != batch.Numbers(0, nil).Vector {
			t.Error("the column was copied")
		}
	})
}

func TestCountOfAColumnThatIsSummedToo(t *testing.T) {
	request := source.Request{Workers: 1}
	request.Need("bad", source.Number)
	input, err := aggregate(t, "count(bad)").Compile(&request)
	if err != nil || len(request.Needs) != 1 {
		t.Fatalf("got needs %v and error %v", request.Needs, err)
	}
	err = table(facts, 0).Scan(t.Context(), request, func(_ int, batch source.Batch) error {
		wantRows(t, "count", printed(input.NewReader().Numbers(batch, nil)), "1|0||3")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestScaleOfAProductIgnoresBatches(t *testing.T) {
	text := "a,b\n0.25,1\n" + strings.Repeat("1,1\n", 500) + "1,0.125\n"
	batches, scale := 0, 0
	eachBatch(t, table(text, 64), aggregate(t, "sum(a * b)"), func(reader *formula.Reader, batch source.Batch) {
		batches, scale = batches+1, max(scale, reader.Numbers(batch, source.Rows{}).Scale)
	})
	if batches < 2 || scale != 5 {
		t.Errorf("got scale %d from %d batches, want 5 from several", scale, batches)
	}
}

// floats is a batch of one column.
type floats struct {
	source.Batch
	decimal.Vector
}

func (f *floats) Len() int                                { return f.Vector.Len() }
func (f *floats) Numbers(int, source.Rows) source.Numbers { return source.Numbers{Vector: &f.Vector} }

func readerOf(t testing.TB, written string) *formula.Reader {
	t.Helper()
	input, err := aggregate(t, written).Compile(&source.Request{})
	if err != nil {
		t.Fatal(err)
	}
	return input.NewReader()
}

func TestFloatsRoundAsTheyPrint(t *testing.T) {
	batch := &floats{Vector: decimal.Vector{Form: decimal.Float, Floats: []float64{2.675, -1.005, float64(float32(19.99)), 1e20, 1e-300, 1e300}}}
	got := printed(readerOf(t, "sum(round(v, 2))").Numbers(batch, nil))
	wantRows(t, "round", got, "2.68|-1.01|19.99|100000000000000000000.00|0.00|!38 digits")
}

func BenchmarkRoundFloats(b *testing.B) {
	batch, reader := &floats{}, readerOf(b, "sum(round(v, 2))")
	batch.Shape(decimal.Float, 0, 4096)
	for row := range batch.Floats {
		batch.Floats[row] = float64(float32(row*7919%100000) / 100)
	}
	for b.Loop() {
		reader.Numbers(batch, nil)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Len()), "ns/row")
}
