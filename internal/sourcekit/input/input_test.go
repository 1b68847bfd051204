package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Name = "facts.csv"
	_, err := io.WriteString(w, content)
	must(t, errors.Join(err, w.Close()))
	return packed.String()
}

// expect wants a file to have that content, or to give an error with what follows "!".
func expect(t *testing.T, name, stored, want string) {
	t.Helper()
	var content []byte
	f, err := Open(t.Context(), save(t, name, stored), Options{})
	if err == nil {
		defer f.Close()
		content, err = io.ReadAll(f)
	}
	fragment, fails := strings.CutPrefix(want, "!")
	if fails != (err != nil) || fails && !strings.Contains(err.Error(), fragment) || !fails && string(content) != want {
		t.Errorf("%.60q gives %q and %v, want %q", stored, content, err, want)
	}
}

func TestPaddedGzip(t *testing.T) {
	a, b, zeros := gzipped(t, "a\n"), gzipped(t, "b\n"), strings.Repeat("\x00", 100_000)
	expect(t, "f.gz", a+"\x00", "a\n")
	expect(t, "f.gz", a+gzipped(t, "")+b+zeros, "a\nb\n")
	expect(t, "f.gz", a+zeros+b, "a\nb\n")
	expect(t, "f.gz", a+zeros+"something else", "!damaged")
	expect(t, "f.gz", zeros, "!damaged")
	for size := 1; size < len(b); size++ {
		expect(t, "f.gz", a+b[:size], "!cut short")
	}
}

func TestLongZstdWindows(t *testing.T) {
	// A frame is the magic number, no flags, the window, and here one raw block of two bytes.
	frame := func(windowLog byte) string {
		return "\x28\xb5\x2f\xfd\x00" + string([]byte{(windowLog - 10) << 3}) + "\x11\x00\x00a\n"
	}
	if math.MaxInt > math.MaxInt32 {
		expect(t, "f.zst", frame(31), "a\n")
	}
	expect(t, "f.zst", frame(32), "!over the limit of 2 GiB")
}

func TestAFileThatChangesIsAnError(t *testing.T) {
	readers := map[string]func(f *File) error{
		"whole": func(f *File) error {
			_, err := io.ReadAll(f)
			return err
		},
		"chunks": func(f *File) error {
			cut := func(_ int, chunk []byte, _ error) int { return len(chunk) }
			return f.Chunks(t.Context(), Chunking{Workers: 2, Size: 3, Cut: cut, Use: func(int) error { return nil }})
		},
	}
	for name, stored := range map[string]string{"f.csv": "v\n1\n2\n", "f.gz": gzipped(t, "v\n1\n2\n")} {
		for change, content := range map[string]string{"rewritten": stored, "longer": stored + stored, "shorter": ""} {
			for how, read := range readers {
				path := save(t, name, stored)
				must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
				f, err := Open(t.Context(), path, Options{Binary: true})
				must(t, err)
				must(t, os.WriteFile(path, []byte(content), 0o600))
				if err := read(f); !errors.Is(err, ErrChanged) {
					t.Errorf("%s, %s and read as %s, gives %v", name, change, how, err)
				}
				must(t, f.Close())
			}
		}
	}
}
