package job

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// readHRC reads hierarchy files of τ-Argus. Each line is a code, with one @
// before it for each level that it lies below the first.
func (p *planner) readHRC(ctx context.Context, s *Source, total string, d *declared) error {
	paths, err := p.files(s)
	if err != nil {
		return err
	}
	if s.Unpivot != nil || len(s.Columns) > 0 {
		return errors.New("an .hrc file has no columns to unpivot or add to")
	}
	for _, path := range paths {
		if err := d.addHRC(ctx, path, input.Options{Encoding: s.Encoding, Stdin: p.stdin}, total); err != nil {
			return err
		}
	}
	return nil
}

func (d *declared) addHRC(ctx context.Context, path string, options input.Options, total string) error {
	file, err := input.Open(ctx, path, options)
	if err != nil {
		return cannotRead(path, err)
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		return cannotRead(path, err)
	}
	ancestors, at := []string{total}, source.Place{File: input.Name(path)}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))) {
		at.Line++
		line = text.Clean(line)
		code := strings.TrimLeft(line, "@")
		depth, code := len(line)-len(code), strings.TrimSpace(code)
		switch {
		case line == "":
			continue
		case strings.ContainsRune(line, utf8.RuneError): // as which invalid bytes read
			return at.Errorf("%s holds invalid bytes; name the file's encoding, as in encoding: windows-1252", text.Quote(line))
		case code == "":
			return at.Errorf("%s has no code", text.Quote(line))
		case depth >= len(ancestors):
			return at.Errorf("%s has no parent above it: it may have at most %d @", text.Quote(line), len(ancestors)-1)
		}
		if err := d.addOnce(code, ancestors[depth], at); err != nil {
			return err
		}
		ancestors = append(ancestors[:depth+1], code)
	}
	if len(ancestors) == 1 {
		return source.Place{File: at.File}.Errorf("the file is empty")
	}
	return nil
}
