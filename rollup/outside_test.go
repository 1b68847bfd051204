package rollup_test

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestAModuleOutsideTheCheckout builds an example as a stranger would, from the module cache alone.
func TestAModuleOutsideTheCheckout(t *testing.T) {
	const module = "github.com/marrow-olap/marrow"
	checkout, folder := must(filepath.Abs("..")), t.TempDir()
	// The requirements are ours, so that nothing needs looking up.
	requirements := strings.Replace(string(must(os.ReadFile("../go.mod"))), module, "example.com/outside", 1)
	for name, content := range map[string][]byte{
		"go.mod":  []byte(requirements + "\nrequire " + module + " v0.0.0\nreplace " + module + " => " + strconv.Quote(checkout) + "\n"),
		"go.sum":  must(os.ReadFile("../go.sum")),
		"main.go": must(os.ReadFile("../examples/library/main.go")),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	program := filepath.Join(folder, "outside.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program)
	build.Dir, build.Env = folder, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if output := string(must(exec.CommandContext(t.Context(), program).Output())); !strings.HasPrefix(output, "World|Total 4900\n") {
		t.Errorf("the program prints\n%s", output)
	}
	allowed := []string{module, "github.com/google/btree", "github.com/parquet-go/bitpack", "github.com/puzpuzpuz/xsync/v3", "golang.org/x/sys", "golang.org/x/text"}
	for _, linked := range must(buildinfo.ReadFile(program)).Deps {
		if !slices.Contains(allowed, linked.Path) {
			t.Errorf("the program links %s", linked.Path)
		}
	}
}
