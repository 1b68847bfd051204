//go:build unix

package main

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed workloads
var workloads embed.FS

// dataMacros make random but repeatable input: dice(i, salt, n) is below n.
const dataMacros = `
CREATE MACRO dice(i, salt, n) AS (hash(i * 1009 + salt) %% n)::BIGINT;
CREATE MACRO cents(i, salt) AS (dice(i, salt, 100000) * 0.01)::DECIMAL(12, 2);
CREATE MACRO sized(n) AS (n * %v)::BIGINT;
`

// peerMacros give each member of a file of links with all that it lies under, itself too.
const peerMacros = `
SET preserve_insertion_order = false;
CREATE MACRO links(file) AS TABLE FROM read_csv(file, header = true, all_varchar = true);
CREATE MACRO lineage(file) AS TABLE WITH RECURSIVE l AS MATERIALIZED (FROM links(file)),
  up(member, above) AS (SELECT DISTINCT id, id FROM l UNION SELECT member, parent FROM up JOIN l ON l.id = above WHERE parent IS NOT NULL) FROM up;
`

type workload struct {
	folder  string
	hasPeer bool
}

func workloadNames() (names []string) {
	files, _ := workloads.ReadDir("workloads") // it is compiled in
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".txtar"))
	}
	return names
}

// prepare lays a workload out in a folder, and makes its input unless that is there.
func prepare(name, marrow string) (*workload, error) {
	text, err := workloads.ReadFile("workloads/" + name + ".txtar")
	if err != nil {
		return nil, fmt.Errorf("the workloads are %s", strings.Join(workloadNames(), ", "))
	}
	files := map[string]string{}
	for _, file := range txtar.Parse(text).Files {
		files[file.Name] = string(file.Data)
	}
	recipe := fmt.Sprintf(dataMacros, *scale) + files["data.sql"]
	w := &workload{filepath.Join(*keep, fmt.Sprintf("%s-%.4x", name, sha256.Sum256([]byte(recipe)))), files["peer.sql"] != ""}
	files["peer.sql"] = peerMacros + files["peer.sql"]
	err = os.MkdirAll(w.folder, 0o755)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(w.folder, name), []byte(content), 0o644))
	}
	ready := filepath.Join(w.folder, "ready")
	if _, missing := os.Stat(ready); missing == nil || err != nil {
		return w, err
	}
	if _, err = w.sql(recipe); err == nil && files["setup.yaml"] != "" {
		err = exec.Command(marrow, "run", filepath.Join(w.folder, "setup.yaml")).Run()
	}
	if err != nil {
		return nil, err
	}
	return w, os.WriteFile(ready, nil, 0o644)
}

func (w *workload) sql(statements string) (string, error) {
	command := exec.Command(*duckdb, "-bail", "-csv", "-noheader")
	command.Dir, command.Stdin = w.folder, strings.NewReader(statements)
	said, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("DuckDB: %w: %.300s", err, said)
	}
	return strings.TrimSpace(string(said)), nil
}

// sameRows compares each table that the peer wrote with marrow's, in any order.
// Numbers are compared as 32-bit floats, since the peer's sums of floats drift.
func (w *workload) sameRows() error {
	tables, err := os.ReadDir(filepath.Join(w.folder, "peer"))
	for _, table := range tables {
		read := func(folder string) string {
			from := fmt.Sprintf("'%s/%s'", folder, table.Name())
			if filepath.Ext(table.Name()) == ".csv" {
				from = "read_csv(" + from + ", header = true, all_varchar = true)"
			}
			return "SELECT coalesce(try_cast(COLUMNS(*) AS DOUBLE)::FLOAT::VARCHAR, COLUMNS(*)::VARCHAR) FROM " + from
		}
		differing, err := w.sql(fmt.Sprintf(`SELECT count(*) FROM (SELECT h FROM (
			SELECT hash(t) h, 1 side FROM (%s) t UNION ALL SELECT hash(t), -1 FROM (%s) t) GROUP BY h HAVING sum(side) <> 0)`, read("out"), read("peer")))
		if err != nil {
			return err
		}
		if differing != "0" {
			return fmt.Errorf("%s rows of %s differ", differing, table.Name())
		}
	}
	return err
}
