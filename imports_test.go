package marrow_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/marrow-olap/marrow/"

// layers has the public folders, each after all that it may import.
var layers = []string{
	"decimal", "bone", "frame", "skeleton", "factory", "rollup", "confidentiality",
	"source", "expr", "query", "engine", "output", "job", "cmd",
}

func list(t *testing.T, args ...string) string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func folder(path string) string {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
	return top
}

func TestImportsGoOneWay(t *testing.T) {
	for line := range strings.Lines(list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		own := slices.Index(layers, folder(paths[0]))
		for _, path := range paths[1:] {
			if !strings.HasPrefix(path, module) {
				continue
			}
			if own >= 0 && slices.Index(layers, folder(path)) > own {
				t.Errorf("%s imports %s, which is built on it", paths[0], path)
			}
			if user := folder(paths[0]); (user == "cmd" || user == "examples") && folder(path) == "internal" {
				t.Errorf("%s imports %s, which users cannot", paths[0], path)
			}
		}
	}
}

func TestTheEngineLinksNoFormat(t *testing.T) {
	for path := range strings.FieldsSeq(list(t, "-deps", "./rollup", "./confidentiality", "./query/...", "./source/memory")) {
		for _, format := range []string{"parquet-go/parquet-go", "excelize", "pgx", "database/sql", "grpc", "yaml", "source/csv"} {
			if strings.Contains(path, format) {
				t.Errorf("%s is linked", path)
			}
		}
	}
}
