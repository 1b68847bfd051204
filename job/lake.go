package job

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// lakeTables remembers, by folder, why its Parquet files cannot be read, or nil.
//
// Delta Lake, Iceberg and Hudi keep replaced files and deleted rows beside the
// current ones, and only their logs tell which are which. Even a single file is
// refused, since a shell turns a glob into single files.
type lakeTables map[string]error

// refuse returns an error if a folder is, or lies within, such a table.
func (known lakeTables) refuse(folder string) error {
	if err, ok := known[folder]; ok {
		return err
	}
	actual, err := filepath.Abs(folder)
	if err == nil {
		actual, err = filepath.EvalSymlinks(actual)
	}
	if err != nil {
		return cannotRead(folder, err)
	}
	known[folder] = known.climb(actual)
	return known[folder]
}

func (known lakeTables) climb(folder string) error {
	err, ok := known[folder]
	if ok {
		return err
	}
	if kind := lakeKind(folder); kind != "" {
		err = fmt.Errorf("%s belongs to %s table, whose files also hold rows that were replaced or deleted; "+
			"export its current rows to Parquet elsewhere, or read it through Spark with url and table", folder, kind)
	} else if parent := filepath.Dir(folder); parent != folder {
		err = known.climb(parent)
	}
	known[folder] = err
	return err
}

// lakeKind names the kind of table that keeps its data in a folder, if any does.
func lakeKind(folder string) string {
	switch {
	case exists(filepath.Join(folder, "_delta_log")):
		return "a Delta"
	case exists(filepath.Join(folder, ".hoodie")):
		return "a Hudi"
	case filepath.Base(folder) == "data" && isIcebergLog(filepath.Join(folder, "..", "metadata")):
		return "an Iceberg"
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isIcebergLog(folder string) bool {
	entries, _ := os.ReadDir(folder) // without the folder, there is no log
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.Contains(entry.Name(), ".metadata.json") })
}
