package parquet_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/output/internal/resulttest"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	reader "github.com/marrow-olap/marrow/source/parquet"
)

// written opens a file with our reader, and has parquet-go read it all and name
// the types of its columns.
func written(t *testing.T, write func(io.Writer) error) (src source.Source, types string) {
	t.Helper()
	var data bytes.Buffer
	if err := write(&data); err != nil {
		t.Fatal(err)
	}
	file, err := library.OpenFile(bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := library.CopyRows(library.NewBuffer(file.Schema()), library.NewReader(file)); err != nil || rows != file.NumRows() {
		t.Fatalf("parquet-go reads %d of %d rows: %v", rows, file.NumRows(), err)
	}
	var names []string
	for _, field := range file.Schema().Fields() {
		names = append(names, field.Type().String())
	}
	return reader.New(sourcetest.File(t, "out.parquet", data.String()), reader.Options{}), strings.Join(names, " ")
}

func writtenResult(t *testing.T, result *query.Result) (source.Source, string) {
	t.Helper()
	return written(t, func(w io.Writer) error { return parquet.Write(t.Context(), w, result) })
}

func TestEveryKindOfColumn(t *testing.T) {
	geo := resulttest.Key(t, "geo", "World", "01|World|Ain")
	geo.ShowLabel, geo.ShowLevel = true, true
	src, types := writtenResult(t, resulttest.New(t, "t", []query.Key{geo}, []query.Column{
		{Name: "sum", Scale: 2}, {Name: "weighted", Scale: 1, Finer: true}, {Name: "share", Float: true},
		{Name: "pivoted", Scale: 1, Words: []string{"x"}}, {Name: "status", Words: []string{"safe", "hidden"}, OnlyWords: true},
	}, "World|-123456789012345678901234.5|1|0.25|2|safe", "01||0.12500||x|hidden"))
	if want := "STRING STRING INT32 DECIMAL(38,2) DECIMAL(38,3) DOUBLE STRING STRING"; types != want {
		t.Errorf("got  %s\nwant %s", types, want)
	}
	sourcetest.Expect(t, src, "geo geo_label geo_level sum weighted share pivoted status",
		"World|World|0|-123456789012345678901234.50|1.000|0.25|2.0|safe 01|Ain|1||0.125||x|hidden")
}

func TestAResultWithoutRows(t *testing.T) {
	src, _ := writtenResult(t, resulttest.New(t, "t", []query.Key{resulttest.Flat(t, "a", 1)}, []query.Column{{Name: "n"}}))
	sourcetest.Expect(t, src, "a #n", "")
}

func TestRowGroupsFollowEachOtherWithStatistics(t *testing.T) {
	src, _ := writtenResult(t, resulttest.Cube("t", resulttest.Flat(t, "a", 399), resulttest.Flat(t, "b", 399)))
	request := sourcetest.Request(1, "a", "b", "#n")
	request.Wanted = [][]source.Condition{{{Need: 2, Min: "131072"}}}
	rows, err := sourcetest.Rows(t.Context(), src, request)
	if err != nil || len(rows) != 160_000-131_072 || strings.Join(rows[0].Cells, " ") != "m327 m272 131072" {
		t.Fatalf("%d rows, the first %v; %v", len(rows), rows[:min(1, len(rows))], err)
	}
}

func TestNumbersThatDoNotFit(t *testing.T) {
	for _, values := range [][]string{{"1e-40"}, {"1e37", "0.001"}} {
		err := parquet.Write(t.Context(), io.Discard, resulttest.New(t, "t", nil, []query.Column{{Name: "n", Finer: true}}, values...))
		if err == nil || !strings.Contains(err.Error(), "round it, or write CSV") {
			t.Errorf("%v: %v", values, err)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestWritingStops(t *testing.T) {
	endless, errFull := resulttest.Endless(resulttest.Flat(t, "a", 1)), errors.New("the disk is full")
	if err := parquet.Write(t.Context(), writerFunc(func([]byte) (int, error) { return 0, errFull }), endless); !errors.Is(err, errFull) {
		t.Errorf("on a full disk: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	err := parquet.Write(ctx, writerFunc(func(data []byte) (int, error) { cancel(); return len(data), nil }), endless)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}
