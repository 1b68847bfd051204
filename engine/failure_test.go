package engine_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/engine"
	"github.com/marrow-olap/marrow/engine/postgres"
	"github.com/marrow-olap/marrow/internal/testkit/enginetest"
	"github.com/marrow-olap/marrow/source"
)

func (s *server) numbers(count int) string {
	return fmt.Sprintf(choose(s, "SELECT generate_series(1, %d) AS id", "SELECT id FROM range(%d)"), count)
}

func TestAServerThatGoesAwayLeavesNoOutput(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		for _, limit := range []int64{0, 200_000} {
			relayed := *s
			relayed.url = enginetest.NewRelay(t, s.url, limit).URL
			_, err := s.run(t, "facts: {"+relayed.query(s.numbers(200_000))+"}\nmeasures: {n: count()}\ntables: {t: {by: [id], output: out.csv}}")
			wantError(t, err, choose(s, "PostgreSQL", "Spark"), choose(s, "connect", "went away"))
			if _, err := os.Stat(filepath.Join(s.folder, "out.csv")); err == nil {
				t.Error("an output was written")
			}
		}
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

func TestCancellingStopsTheServer(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		busy := func() bool {
			if s.database == nil {
				events := sparkEvents(t)
				return strings.Count(events, `"SparkListenerJobStart"`) > strings.Count(events, `"SparkListenerJobEnd"`)
			}
			return len(s.database.Exec(t, "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'")) > 0
		}
		eventually(t, "the server was idle", func() bool { return !busy() })
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		endless, done := choose(s, "SELECT 1 AS id FROM pg_sleep(600)", s.numbers(1e15)+" WHERE hash(id) = 0"), make(chan error, 1)
		go func() {
			_, err := enginetest.Run(ctx, t, s.folder, "facts: {"+s.query(endless)+"}\nmeasures: {n: max(id)}\ntables: {t: {by: []}}")
			done <- err
		}()
		eventually(t, "the server began", busy)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		eventually(t, "the server stopped", func() bool { return !busy() })
	})
}

func TestPostgresIsReadInOneSnapshot(t *testing.T) {
	database := enginetest.Postgres(t)
	database.Exec(t, `CREATE TABLE a AS SELECT 1 AS v; CREATE TABLE "b.""c" AS SELECT 1 AS v`)
	server, err := postgres.Open(database.URL)
	must(t, err)
	defer server.Close()
	count := func(name string, meanwhile func()) (rows int) {
		table, err := server.Source(engine.Table{Name: name})
		must(t, err)
		must(t, table.Scan(t.Context(), source.Request{Workers: 1}, func(_ int, batch source.Batch) error {
			rows += batch.Len()
			meanwhile()
			return nil
		}))
		return rows
	}
	count("a", func() {
		database.Exec(t, `INSERT INTO "b.""c" VALUES (2)`)
		if rows := count(`"b.""c"`, func() {}); rows != 1 {
			t.Errorf("got %d rows, of which one came later", rows)
		}
	})
}

func TestPostgresIsOnlyRead(t *testing.T) {
	s := onPostgres(t)
	s.database.Exec(t, "CREATE SEQUENCE counter")
	_, err := s.run(t, "facts: {"+s.query("SELECT nextval('counter') AS v;")+"}\nmeasures: {v: sum(v)}\ntables: {t: {by: []}}")
	wantError(t, err, "read-only")
}

func TestNoPasswordIsShown(t *testing.T) {
	s := onPostgres(t)
	good, err := url.Parse(s.url)
	must(t, err)
	for written, words := range map[string]string{
		"marrow:s3cret@HOST/postgres":                     "password authentication failed",
		"marrow@HOST/postgres?password=s3cret":            "password authentication failed",
		"marrow:s3cret@HOST/postgres?sslmode=verify-full": "certificate",
		"marrow:s3cret@HOST/postgres?sslmode=perhaps":     "sslmode",
		"marrow:s3cret%zz@HOST/postgres":                  "%25",
		"marrow:s3cret@s3cret@HOST/postgres":              "%40",
		"marrow:1/s3cret@HOST/postgres":                   "%2F",
		"marrow@HOST/postgres?password=s3cret&s3cret2":    "not of the form",
	} {
		address := "postgres://" + strings.Replace(written, "HOST", good.Host, 1)
		_, err := s.run(t, fmt.Sprintf("facts: {url: %q, table: t}\nmeasures: {n: count()}\ntables: {t: {by: []}}", address))
		if wantError(t, err, words); strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("the password is in %v", err)
		}
	}
}

func TestPostgresOverTLS(t *testing.T) {
	s := onPostgres(t)
	root := url.QueryEscape(enginetest.Setting(t, "MARROW_TEST_POSTGRES_CERTIFICATE"))
	encrypted := func() (string, error) {
		return s.run(t, "facts: {"+s.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")+"}\n"+
			"measures: {n: count()}\ntables: {t: {by: {ssl: leaves}}}")
	}
	s.url = strings.Replace(s.url, "sslmode=disable", "sslmode=verify-full&sslrootcert="+root, 1)
	if got, err := encrypted(); err != nil || got != "ssl,n\ntrue,1\n" {
		t.Errorf("got %q and %v", got, err)
	}
	s.url = strings.Replace(s.url, "127.0.0.1", "localhost", 1) // a name that the certificate lacks
	_, err := encrypted()
	wantError(t, err, "certificate")
}

func TestAMissingTableIsNamed(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		_, err := s.run(t, fmt.Sprintf("facts: {url: %q, table: no_such}\nmeasures: {n: count()}\ntables: {t: {by: []}}", s.url))
		wantError(t, err, "no_such: ", choose(s, "does not exist", "cannot be found"))
	})
}
