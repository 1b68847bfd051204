package csv

import (
	standard "encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

const modelHeader = "a,b,c\n"

// modelField takes one field off a text, a byte at a time.
func modelField(s string) (value, rest string, ok bool) {
	quoted, isQuoted := strings.CutPrefix(strings.TrimLeft(s, " "), `"`)
	if !isQuoted {
		end := strings.IndexAny(s, ",\n")
		return s[:end], s[end:], true
	}
	for i := 0; i < len(quoted); i++ {
		if quoted[i] == '"' {
			if i++; quoted[i] != '"' {
				rest = strings.TrimLeft(quoted[i:], " ")
				return value, rest, rest[0] == ',' || rest[0] == '\n'
			}
		}
		value += quoted[i : i+1]
	}
	return "", "", false
}

// model reads the rows below modelHeader, and returns the line of the first bad one or 0.
func model(body string) (rows []sourcetest.Row, bad int64) {
	body = strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", "\n"), "\r", "\n") + "\n"
	isFilled := func(cell string) bool { return cell != "" && cell != "\x1a" }
	for rest := body; rest != ""; {
		row := sourcetest.Row{Place: source.Place{File: "standard input", Line: 2 + int64(strings.Count(body[:len(body)-len(rest)], "\n"))}}
		for more := true; more; rest = rest[1:] {
			value, after, ok := modelField(rest)
			if !ok {
				return rows, row.Place.Line
			}
			row.Cells, rest, more = append(row.Cells, text.Clean(value)), after, after[0] == ','
		}
		if !slices.ContainsFunc(row.Cells, isFilled) {
			continue
		}
		if len(row.Cells) < 3 || slices.ContainsFunc(row.Cells[3:], isFilled) {
			return rows, row.Place.Line
		}
		row.Cells = row.Cells[:3]
		rows = append(rows, row)
	}
	return rows, 0
}

func checkAgainstModel(t *testing.T, body string, chunkSize, workers int) {
	t.Helper()
	body = strings.ToValidUTF8(body, "é")
	want, wantBad := model(body)
	src := New("-", Options{Stdin: strings.NewReader(modelHeader + body), ChunkSize: chunkSize})
	got, err := sourcetest.Rows(t.Context(), src, sourcetest.Request(workers, "a", "b", "c"))
	var bad int64
	if placed, ok := errors.AsType[*source.Error](err); ok {
		bad = placed.Place.Line
		got = slices.DeleteFunc(got, func(r sourcetest.Row) bool { return r.Place.Line > bad })
	}
	if bad != wantBad || len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Fatalf("%q in chunks of %d:\ngot  %v, %v\nwant %v, bad line %d", body, chunkSize, got, err, want, wantBad)
	}
}

func randomText(random *rand.Rand, pieces ...string) string {
	var s strings.Builder
	for range random.IntN(1 << random.IntN(6)) {
		s.WriteString(pieces[random.IntN(len(pieces))])
	}
	return s.String()
}

func TestAgreesWithASequentialModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var body strings.Builder
		for range random.IntN(12) {
			for _, end := range []string{",", ",", []string{"\n", "\n", "\r\n", "\r", ",\n", "\n\n"}[random.IntN(6)]} {
				switch kind := random.IntN(100); {
				case kind == 0:
					body.WriteString(randomText(random, `"`, ",", "\n", " ", "x"))
				case kind < 50:
					body.WriteString(randomText(random, "x", "é", " ", `5"`, "\u00a0"))
				default:
					body.WriteString(`"` + randomText(random, "x", `""`, ",", "\n", "\r\n", " ") + `"` + strings.Repeat(" ", kind/95))
				}
				body.WriteString(end)
			}
		}
		checkAgainstModel(t, body.String(), 1+random.IntN(1<<random.IntN(10)), 1+random.IntN(3))
	}
}

func FuzzScan(f *testing.F) {
	f.Add("1,2,3\n\"a\nb\",\"\"\"\",5\" nail\r\n,,\n", uint8(7))
	f.Add(strings.Repeat("x", 61)+",\"a\"\"\n\" , \"b\"\r", uint8(0))
	f.Fuzz(func(t *testing.T, body string, chunkSize uint8) {
		checkAgainstModel(t, body, int(chunkSize), 2)
		// With no header given, anything may come of it but a panic or a hang.
		src := New("-", Options{Stdin: strings.NewReader(body)})
		_, _ = sourcetest.Rows(t.Context(), src, sourcetest.Request(1, "a?", "#b?", "@c?"))
	})
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		records := [][]string{{"a", "b"}}
		for range 50 {
			records = append(records, []string{"<" + randomText(random, "x", `"`, ";", "\n", " ") + ">", randomText(random, `"`, ";")})
		}
		var content strings.Builder
		w := standard.NewWriter(&content)
		w.Comma, w.UseCRLF = ';', random.IntN(2) == 0
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		src := New(sourcetest.File(t, "f.csv", content.String()), Options{ChunkSize: 1 + random.IntN(200)})
		rows, err := sourcetest.Rows(t.Context(), src, sourcetest.Request(3, "a", "b"))
		if err != nil || !slices.EqualFunc(rows, records[1:], func(r sourcetest.Row, want []string) bool { return slices.Equal(r.Cells, want) }) {
			t.Fatalf("%q: got %v, %v", content.String(), rows, err)
		}
	}
}

func TestQuickNumbersAgreeWithTheNotation(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 400 {
		mark := ".,"[round%2 : round%2+1]
		spelling := source.Spelling{Decimal: mark}
		if round%5 == 0 {
			spelling.Missing = []string{"0", "(1)"}
		}
		notation, content, want := spelling.Notation(), "k;v\n", []string{}
		for range 100 {
			value := randomNumber(random, round, mark)
			var v decimal.Vector
			v.Reset(1)
			figure, err := notation.ParseNumber("v", value)
			figure.Store(&v, 0)
			if content, want = content+"x;"+value+"\n", append(want, string(v.Append(nil, 0, 0))); err != nil {
				want[len(want)-1] = "!" + err.Error()
			}
			checkInteger(t, value)
		}
		rows, err := sourcetest.Rows(t.Context(), New("-", Options{Stdin: strings.NewReader(content), Spelling: spelling}), sourcetest.Request(1, "#v"))
		if err != nil || !slices.EqualFunc(rows, want, func(r sourcetest.Row, want string) bool { return r.Cells[0] == want }) {
			t.Fatalf("%q: got %v, %v; want %q", content, rows, err, want)
		}
	}
}

// randomNumber may have a flaw. In some rounds it is written as in a ledger, in
// few enough shapes that they repeat.
func randomNumber(random *rand.Rand, round int, mark string) string {
	if round%7 == 1 && random.IntN(40) > 0 { // the same scale, nearly throughout
		return strings.Replace(strconv.FormatFloat(random.NormFloat64()*100, 'f', round%8, 64), ".", mark, 1)
	}
	if round%3 == 0 {
		shapes := []string{"(#)", "#,###", "#.###", "$#,###.##", "#.###,## $", "##.#-", "# ###", "#e#", "-$0#", "# ### ### ### ### ### ###"}
		return strings.Map(func(r rune) rune {
			if r == '#' {
				return rune("00179"[random.IntN(5)])
			}
			return r
		}, shapes[random.IntN(len(shapes))])
	}
	value := strings.Repeat("0", random.IntN(8)/7*random.IntN(8)) + strconv.FormatInt(int64(random.Uint64())>>(63-random.IntN(1+round%64)), 10)
	if at := random.IntN(2 * len(value)); at <= len(value) {
		value = value[:at] + []string{mark, mark, mark, ".", "-", "/", ":", "é", "0"}[random.IntN(9)] + value[at:]
	}
	return value
}

func checkInteger(t *testing.T, value string) {
	t.Helper()
	want, err := strconv.ParseInt(value, 10, 64)
	isShortest := err == nil && fmt.Sprint(want) == value && -1e18 < want && want < 1e18
	got := []int64{0}
	if ok := readIntegers(got, []byte(value+",1234567"), []span{{End: uint32(len(value))}}); ok != isShortest || ok && got[0] != want {
		t.Fatalf("%q is the integer %d: %v", value, got[0], ok)
	}
}

func TestKernelsAgreeWithTheirPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 200 {
		text := make([]byte, 20*blockSize+1)
		for i := range text {
			if text[i] = byte(random.Uint32()); random.IntN(200) < round {
				text[i] = ";\r\n\""[random.IntN(4)]
			}
		}
		got, want := make([]block, 20), make([]block, 20)
		if classify(got, text, ';') != classifyPortable(want, text, ';') {
			t.Fatalf("the two differ on whether %q has a CR", text)
		}
		g := grid{blocks: want}
		g.count()
		positions, wantPositions := make([]uint32, g.fields+spreadSlack), make([]uint32, g.fields)
		spread(positions, want)
		spreadPortable(wantPositions, want)
		if !slices.Equal(got, want) || !slices.Equal(positions[:g.fields], wantPositions) {
			t.Fatalf("they differ on %q", text)
		}
	}
}
