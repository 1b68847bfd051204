package spark

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/marrow-olap/marrow/engine"
)

// Files implements [engine.FileDriver].
func (d *driver) Files(ctx context.Context, t *engine.Table) (string, error) {
	switch t.Format {
	case "parquet":
		view, err := d.view(ctx, "parquet", t.Paths, object{"mergeSchema": "true"})
		return "SELECT * FROM " + view, err
	case "csv":
		return d.csv(ctx, t)
	}
	return "", fmt.Errorf("the files must be csv or parquet, not %s", t.Format)
}

// view makes some files a view of the session, and returns its name.
func (d *driver) view(ctx context.Context, format string, paths []string, options object) (string, error) {
	name := "files_" + strings.ToLower(rand.Text()[:10])
	files := object{"read": object{"dataSource": object{"format": format, "paths": paths, "options": options}}}
	return name, d.execute(ctx, object{"command": object{"createDataframeView": object{"input": files, "name": name}}}, nil)
}

// csv reads every column as text, since Spark would round numbers and drop bad ones.
func (d *driver) csv(ctx context.Context, t *engine.Table) (string, error) {
	lines, err := d.view(ctx, "text", t.Paths, nil)
	if err != nil {
		return "", err
	}
	header, err := d.first(ctx, "SELECT value FROM "+lines+" WHERE trim(value) <> ''")
	if err != nil {
		return "", err
	}
	// Workers can share a file only if no line ends within quotes.
	broken, err := d.first(ctx, "SELECT 'true' FROM "+lines+` WHERE contains(value, '"') AND (length(value) - length(replace(value, '"'))) % 2 = 1`)
	if err != nil {
		return "", err
	}
	t.Delimiter = cmp.Or(t.Delimiter, commonestDelimiter(header))
	view, err := d.view(ctx, "csv", t.Paths, object{
		"header": "true", "enforceSchema": "false", "mode": "FAILFAST", "multiLine": cmp.Or(broken, "false"),
		"sep": string(t.Delimiter), "escape": `"`, "encoding": cmp.Or(t.Encoding, "UTF-8"), "unescapedQuoteHandling": "RAISE_ERROR",
	})
	return "SELECT * FROM " + view + " WHERE trim(concat_ws('', *)) <> ''", err
}

// first returns the first value that a statement gives, if any.
func (d *driver) first(ctx context.Context, statement string) (value string, err error) {
	err = d.Query(ctx, statement+" LIMIT 1", func(fields [][]byte) error {
		value = string(fields[0])
		return nil
	})
	return value, err
}

func commonestDelimiter(header string) rune {
	best := ","
	for _, delimiter := range []string{";", "\t", "|"} {
		if strings.Count(header, delimiter) > strings.Count(header, best) {
			best = delimiter
		}
	}
	return rune(best[0])
}
