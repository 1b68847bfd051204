package engine_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/enginetest"
	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
)

var must = enginetest.Must

// A server is one of the two, with a folder for jobs.
type server struct {
	url, folder string
	database    *enginetest.Database // nil on Spark
	tables      int
}

func onPostgres(t *testing.T) *server {
	database := enginetest.Postgres(t)
	return &server{url: database.URL, folder: t.TempDir(), database: database}
}

func onSpark(t *testing.T) *server { return &server{url: enginetest.Spark(t), folder: t.TempDir()} }

func onBoth(t *testing.T, test func(*testing.T, *server)) {
	t.Run("postgres", func(t *testing.T) { test(t, onPostgres(t)) })
	t.Run("spark", func(t *testing.T) { test(t, onSpark(t)) })
}

// choose returns what suits the server.
func choose[T any](s *server, forPostgres, forSpark T) T {
	if s.database != nil {
		return forPostgres
	}
	return forSpark
}

func (s *server) query(sql string) string { return fmt.Sprintf("url: %q, query: %q", s.url, sql) }

// A twin is the keys of two sources with the same rows.
type twin struct{ local, remote string }

// put saves CSV as a file, and gives the server its rows in columns of these types.
func (s *server) put(t *testing.T, text string, types ...string) twin {
	t.Helper()
	s.tables++
	name := fmt.Sprint("t", s.tables)
	must(t, os.WriteFile(filepath.Join(s.folder, name+".csv"), []byte(text), 0o600))
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	var columns, tuples []string
	for i, column := range rows[0] {
		sparkType := strings.NewReplacer("text", "string", "float8", "double", "float4", "float", "numeric", "string").Replace(types[i])
		columns = append(columns, choose(s, fmt.Sprintf("%q %s", column, types[i]), fmt.Sprintf("CAST(col%d AS %s) `%s`", i+1, sparkType, column)))
	}
	if s.database != nil {
		s.database.Load(t, name, strings.Join(columns, ", "), strings.NewReader(text))
		return twin{"path: " + name + ".csv", fmt.Sprintf("url: %q, table: %s", s.url, name)}
	}
	for _, row := range rows[1:] {
		for i, value := range row {
			if value == "" {
				row[i] = "NULL"
			} else {
				// A query takes no ${…}, and Spark joins texts that stand side by side.
				row[i] = "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "${", "$' '{").Replace(value) + "'"
			}
		}
		tuples = append(tuples, "("+strings.Join(row, ", ")+")")
	}
	return twin{"path: " + name + ".csv", s.query("SELECT " + strings.Join(columns, ", ") + " FROM VALUES " + strings.Join(tuples, ", "))}
}

func (s *server) run(t *testing.T, text string) (string, error) {
	t.Helper()
	return enginetest.Run(t.Context(), t, s.folder, text)
}

// fill puts the sources where a job says $1, $2 and so on.
func fill(text string, twins ...twin) (local, remote string) {
	local, remote = text, text
	for i, sources := range twins {
		mark := fmt.Sprint("$", i+1)
		local, remote = strings.ReplaceAll(local, mark, sources.local), strings.ReplaceAll(remote, mark, sources.remote)
	}
	return local, remote
}

// agree runs a job both ways. It returns the two errors, if both ways fail.
func (s *server) agree(t *testing.T, text string, twins ...twin) (localErr, remoteErr error) {
	t.Helper()
	local, remote := fill(text, twins...)
	want, localErr := s.run(t, local)
	got, remoteErr := s.run(t, remote)
	if got != want || (localErr == nil) != (remoteErr == nil) {
		t.Fatalf("the job\n%s\ngives %v\n%s\nbut from files %v\n%s", text, remoteErr, got, localErr, want)
	}
	return localErr, remoteErr
}

func (s *server) succeeds(t *testing.T, text string, twins ...twin) {
	t.Helper()
	localErr, _ := s.agree(t, text, twins...)
	must(t, localErr)
}

func (s *server) explain(t *testing.T, text string, twins ...twin) string {
	t.Helper()
	_, remote := fill(text, twins...)
	j, err := enginetest.Load(t, s.folder, remote)
	must(t, err)
	plan, err := j.Plan(t.Context(), job.Options{})
	must(t, err)
	explained, err := query.Explain(t.Context(), plan, query.Options{})
	must(t, err)
	return explained
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got error %v, want one with %q", err, word)
		}
	}
}
