// Release builds an archive per platform, with the command, the manual, the
// examples and the licences. Run it in the root of the checkout:
//
//	go run ./internal/release [-into dist] [OS/ARCH...]
package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	into := flag.String("into", "dist", "the folder for the archives")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		platforms = flag.Args()
	}
	for _, platform := range platforms {
		system, architecture, _ := strings.Cut(platform, "/")
		archive := filepath.Join(*into, fmt.Sprintf("marrow-%s-%s.zip", system, architecture))
		if err := release(archive, system, architecture); err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
		fmt.Println(archive)
	}
}

func release(archive, system, architecture string) error {
	run := func(name string, args ...string) (lines []string, err error) {
		command := exec.Command(name, args...)
		command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture), os.Stderr
		out, err := command.Output()
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), err
	}
	binary, name := archive+".bin", "marrow"
	if system == "windows" {
		name += ".exe"
	}
	defer os.Remove(binary)
	_, buildErr := run("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/marrow")
	tracked, gitErr := run("git", "ls-files", "README.md", "LICENSE", "docs", "examples", ":!*.go", ":!*/want/*")
	modules, listErr := run("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/marrow")
	if err := errors.Join(buildErr, gitErr, listErr); err != nil {
		return err
	}
	files := map[string]string{name: binary}
	for _, file := range tracked {
		files[file] = file
	}
	for _, line := range modules {
		module, folder, _ := strings.Cut(line, " ")
		notices, _ := filepath.Glob(filepath.Join(folder, "[LN][IO][CT][EI][NC]*")) // LICENSE, LICENCE and NOTICE
		for _, notice := range notices {
			files[path.Join("licences", module, filepath.Base(notice))] = notice
		}
	}
	return write(archive, files, name)
}

// write makes an archive of files, given by their names in it.
func write(archive string, files map[string]string, executable string) error {
	var content bytes.Buffer
	w := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, err := os.ReadFile(files[name])
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: path.Join("marrow", name), Method: zip.Deflate, Modified: time.Now()}
		if header.SetMode(0o644); name == executable {
			header.SetMode(0o755)
		}
		entry, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(data); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	return os.WriteFile(archive, content.Bytes(), 0o644)
}
