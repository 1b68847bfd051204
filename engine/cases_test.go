package engine_test

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"
)

// aboutFiles are the cases that rest on something which a server's table cannot
// have, such as the commas between fields that imply a decimal point.
var aboutFiles = []string{"fill-down", "indented-labels", "output-is-input", "same-header-twice", "years-as-columns"}

// aboutOrder are the cases that find totals by their neighbouring rows. A server's rows have no order.
var aboutOrder = []string{"footer-without-dimensions", "marked-in-an-unused-column", "subtotal-rows", "total-among-the-columns"}

// TestCases runs the jobs of the command's tests with their facts, hierarchies,
// targets and joined tables on a server, wherever those are plain CSV files.
func TestCases(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		paths, err := filepath.Glob("../cmd/marrow/testdata/cases/*/*.txtar")
		must(t, err)
		ran := 0
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), ".txtar")
			t.Run(name, func(t *testing.T) {
				if slices.Contains(aboutFiles, name) || slices.Contains(aboutOrder, name) {
					return
				}
				s.folder = t.TempDir()
				local := unpack(t, path, s.folder)
				if remote, moved := s.move(t, local); moved {
					if localErr, remoteErr := s.agree(t, "$1", twin{local, remote}); localErr != nil {
						t.Log("fails both ways:", remoteErr)
					}
					ran++
				}
			})
		}
		if t.Logf("%d of %d cases apply", ran, len(paths)); ran < len(paths)/2 || ran == 0 {
			t.Error("those are too few")
		}
	})
}

// unpack saves a case's inputs, and returns its job.
func unpack(t *testing.T, path, folder string) (job string) {
	archive, err := txtar.ParseFile(path)
	must(t, err)
	for _, file := range archive.Files {
		name, encoded := strings.CutSuffix(file.Name, ".base64")
		if encoded {
			file.Data, err = base64.StdEncoding.DecodeString(string(file.Data))
			must(t, err)
		}
		if name == "job.yaml" {
			job = string(file.Data)
		}
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), file.Data, 0o600))
	}
	return job
}

// move rewrites a job to read from the server what it can.
func (s *server) move(t *testing.T, job string) (rewritten string, moved bool) {
	var root yaml.Node
	if yaml.Unmarshal([]byte(job), &root) != nil {
		return "", false
	}
	var visit func(n *yaml.Node, isSource bool)
	visit = func(n *yaml.Node, isSource bool) {
		if isSource && n.Kind != yaml.SequenceNode {
			moved = s.moveSource(t, n) || moved
			return
		}
		for i, child := range n.Content {
			key := ""
			if n.Kind == yaml.MappingNode && i%2 == 1 {
				key = n.Content[i-1].Value
			}
			visit(child, isSource || slices.Contains([]string{"facts", "hierarchy", "targets"}, key))
			for at := 1; key == "joins" && at < len(child.Content); at += 2 {
				visit(child.Content[at], true)
			}
		}
	}
	visit(&root, false)
	inBlocks(&root)
	text, err := yaml.Marshal(&root)
	must(t, err)
	return string(text), moved
}

// inBlocks takes the braces away, between which an empty value would be written as a quoted one.
func inBlocks(n *yaml.Node) {
	n.Style &^= yaml.FlowStyle
	for _, child := range n.Content {
		inBlocks(child)
	}
}

func (s *server) moveSource(t *testing.T, n *yaml.Node) bool {
	path, kept := n.Value, []*yaml.Node(nil)
	for i := 0; i+1 < len(n.Content); i += 2 {
		switch key := n.Content[i].Value; key {
		case "path":
			path = n.Content[i+1].Value
		case "header", "encoding", "delimiter", "format":
			return false
		default:
			kept = append(kept, n.Content[i:i+2]...)
		}
	}
	data, err := os.ReadFile(filepath.Join(s.folder, path))
	if err != nil || filepath.Ext(path) != ".csv" || !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
		return false
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) == 0 || strings.ContainsAny(strings.Join(rows[0], ""), ";|\t") || slices.Contains(rows[0], "") {
		return false
	}
	keys := fmt.Sprintf("url: %q, path: %q", s.url, path)
	if s.database != nil {
		keys = s.put(t, string(data), slices.Repeat([]string{"text"}, len(rows[0]))...).remote
	}
	var document yaml.Node
	must(t, yaml.Unmarshal([]byte("{"+keys+"}"), &document))
	*n = *document.Content[0]
	n.Content = append(n.Content, kept...)
	return true
}
