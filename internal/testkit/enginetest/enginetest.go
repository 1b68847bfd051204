// Package enginetest finds the servers that .ci/engines starts, and has what both
// the tests and the benchmarks of the engines need.
package enginetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/marrow-olap/marrow/job"
)

// Setting returns a variable that .ci/engines exports. Without it the test is
// skipped, or in CI fails.
func Setting(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value != "" {
		return value
	}
	stop := t.Skipf
	if os.Getenv("CI") == "true" {
		stop = t.Fatalf
	}
	stop(`%s is not set; eval "$(.ci/engines start)" starts the servers and sets it`, name)
	return ""
}

// Spark returns the URL of the cluster.
func Spark(t testing.TB) string { return Setting(t, "MARROW_TEST_SPARK") }

// A Database is a schema of the test's own in PostgreSQL.
type Database struct {
	URL  string
	conn *pgconn.PgConn
}

// Postgres makes a schema, which is dropped after the test.
func Postgres(t testing.TB) *Database {
	t.Helper()
	address, err := url.Parse(Setting(t, "MARROW_TEST_POSTGRES"))
	Must(t, err)
	schema, settings := "test_"+strings.ToLower(rand.Text()), address.Query()
	settings.Set("search_path", schema)
	address.RawQuery = settings.Encode()
	d := &Database{URL: address.String()}
	d.conn, err = pgconn.Connect(t.Context(), d.URL)
	Must(t, err)
	d.Exec(t, "CREATE SCHEMA "+schema)
	t.Cleanup(func() {
		d.Exec(t, "DROP SCHEMA "+schema+" CASCADE")
		Must(t, d.conn.Close(context.Background()))
	})
	return d
}

// Exec runs statements, and returns the rows of the last.
func (d *Database) Exec(t testing.TB, statements string) [][][]byte {
	t.Helper()
	results, err := d.conn.Exec(context.Background(), statements).ReadAll()
	Must(t, err)
	return results[len(results)-1].Rows
}

// Load makes a table from CSV with a header.
func (d *Database) Load(t testing.TB, table, columns string, rows io.Reader) {
	t.Helper()
	d.Exec(t, fmt.Sprintf("CREATE TABLE %s (%s)", table, columns))
	_, err := d.conn.CopyFrom(t.Context(), rows, "COPY "+table+" FROM STDIN (FORMAT csv, HEADER)")
	Must(t, err)
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Load saves a job in a folder, and reads it.
func Load(t testing.TB, folder, text string) (*job.Job, error) {
	t.Helper()
	path := filepath.Join(folder, "job.yaml")
	Must(t, os.WriteFile(path, []byte(text), 0o600))
	return job.Load(path)
}

// Run returns what a job prints, and then what it writes to files.
func Run(ctx context.Context, t testing.TB, folder, text string) (string, error) {
	t.Helper()
	j, err := Load(t, folder, text)
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	summary, err := j.Run(ctx, job.Options{Stdout: &out})
	if err != nil {
		return out.String(), err
	}
	for _, path := range summary.Files {
		written, err := os.ReadFile(path)
		Must(t, err)
		Must(t, os.Remove(path))
		out.Write(written)
	}
	return out.String(), nil
}

// A Relay stands between a client and its server.
type Relay struct {
	// URL leads to the server through the relay.
	URL string
	// Returned counts the bytes that the server has sent.
	Returned atomic.Int64
	limit    int64
}

// NewRelay listens on loopback. It hangs up on everyone once the server has sent
// more than limit bytes.
func NewRelay(t testing.TB, server string, limit int64) *Relay {
	t.Helper()
	address, err := url.Parse(server)
	Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	r := &Relay{URL: strings.Replace(server, address.Host, listener.Addr().String(), 1), limit: limit}
	var serving sync.WaitGroup
	serving.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.serve(client, address.Host)
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return r
}

func (r *Relay) serve(client net.Conn, host string) {
	defer client.Close()
	server, err := net.Dial("tcp", host)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	for buffer := make([]byte, 64<<10); err == nil; {
		n, readErr := server.Read(buffer)
		if readErr != nil || r.Returned.Add(int64(n)) > r.limit {
			return
		}
		_, err = client.Write(buffer[:n])
	}
}
