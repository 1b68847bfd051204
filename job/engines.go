package job

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/marrow-olap/marrow/engine"
	"github.com/marrow-olap/marrow/engine/postgres"
	"github.com/marrow-olap/marrow/engine/spark"
	"github.com/marrow-olap/marrow/source"
)

// connect returns a source on a server. No message shows the url, which may hold a password.
func (p *planner) connect(s *Source) ([]source.Source, error) {
	at := s.lines.Of("url")
	url, err := expandEnvironment(s.URL)
	if err != nil {
		return nil, placed(at, err)
	}
	kind, open := enginePostgres, postgres.Open
	switch scheme, _, _ := strings.Cut(url, "://"); scheme {
	case "postgres", "postgresql":
	case "sc":
		kind, open = engineSpark, spark.Open
	default:
		return nil, at.Errorf("url must start with postgres:// or sc://")
	}
	table, err := p.tableOf(s, kind)
	if err != nil {
		return nil, err
	}
	server, err := remember(p.servers, url, func() (*engine.Server, error) { return open(url) })
	if err != nil {
		return nil, placed(at, err)
	}
	rows, err := server.Source(table)
	return []source.Source{rows}, placed(at, err)
}

func (p *planner) tableOf(s *Source, kind string) (table engine.Table, err error) {
	if err := s.suits(kind); err != nil {
		return table, err
	}
	table = engine.Table{Name: s.Table, Query: s.Query, Encoding: s.Encoding, Spelling: s.Spelling}
	for _, path := range s.Paths {
		format := s.formatOf(path)
		if s.Format == "" && extension(strings.TrimRight(path, "/")) == "" || table.Format != "" && format != table.Format {
			return table, s.lines.Of("path").Errorf("set format to csv or parquet: the paths on a cluster must all have one")
		}
		if !strings.Contains(path, ":/") && !filepath.IsAbs(path) { // or the cluster would look in a folder of its own
			if path, err = filepath.Abs(filepath.Join(p.job.Folder, path)); err != nil {
				return table, err
			}
		}
		table.Paths, table.Format = append(table.Paths, path), format
		p.inputs.add(path)
	}
	table.Delimiter, err = s.delimiter()
	return table, err
}

// isURL tells a url that was written for a path, so that no message shows it.
func isURL(path string) bool { return strings.Index(path, "://") > len("C") }

// close lets go of the servers.
func (p *planner) close() {
	for _, server := range p.servers {
		server.Close()
	}
}

// expandEnvironment replaces each ${NAME}. A lone $ stays, as a password may have one.
func expandEnvironment(url string) (string, error) {
	var expanded strings.Builder
	for {
		before, after, opened := strings.Cut(url, "${")
		name, rest, closed := strings.Cut(after, "}")
		if !opened || !closed {
			return expanded.String() + url, nil
		}
		value, set := os.LookupEnv(name)
		if !set {
			return "", fmt.Errorf("url reads ${%s}, which is not set in the environment", name)
		}
		expanded.WriteString(before + value)
		url = rest
	}
}
