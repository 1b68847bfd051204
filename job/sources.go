package job

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	_ "time/tzdata" // so that timezone works on a machine without the zone database
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/job/internal/form"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/parquet"
	"github.com/marrow-olap/marrow/source/records"
	"github.com/marrow-olap/marrow/source/xlsx"
)

// The kinds of source.
const (
	formatCSV      = "csv"
	formatParquet  = "parquet"
	formatXLSX     = "xlsx"
	formatRecords  = "records"
	formatHRC      = "hrc"
	enginePostgres = "postgres"
	engineSpark    = "spark"
)

func formats() []string {
	return []string{formatCSV, formatParquet, formatXLSX, formatRecords, formatHRC}
}

// extension returns a path's extension in lower case, past that of a compression.
func extension(path string) string {
	path = strings.ToLower(path)
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst"))
}

// formatOf returns the format of one of the source's files, or "" if it is not known.
func (s *Source) formatOf(path string) string {
	switch {
	case s.Format == "tsv":
		return formatCSV
	case s.Format != "":
		return s.Format
	}
	switch ending := extension(path); {
	case ending == ".parquet" || ending == ".pq":
		return formatParquet
	case ending == ".xlsx" || ending == ".xlsm":
		return formatXLSX
	case ending == ".hrc":
		return formatHRC
	case len(s.Fields) > 0:
		return formatRecords
	case ending == ".csv" || ending == ".tsv" || ending == ".txt" || ending == "":
		return formatCSV
	}
	return ""
}

// identity is equal for descriptions that give the same rows, wherever they are written.
func (s Source) identity() string {
	unpivot := s.Unpivot
	s.lines, s.Unpivot, s.Columns, s.Paths = form.Lines{}, nil, slices.Clone(s.Columns), slices.Clone(s.Paths)
	for i := range s.Columns {
		s.Columns[i].At = source.Place{}
	}
	for i, path := range s.Paths {
		s.Paths[i] = filepath.Clean(path)
	}
	return fmt.Sprintf("%#v %#v", s, unpivot)
}

// remember returns what build gave for the same key before, or else calls it.
func remember[T any](cache map[string]T, key string, build func() (T, error)) (T, error) {
	if known, ok := cache[key]; ok {
		return known, nil
	}
	made, err := build()
	if err == nil {
		cache[key] = made
	}
	return made, err
}

// open returns a list of sources as one, or nil for none. Equal descriptions give
// the same value, which is how tables come to share a pass.
func (p *planner) open(list ...Source) (source.Source, error) {
	if len(list) == 0 {
		return nil, nil
	}
	identities := make([]string, len(list))
	for i := range list {
		identities[i] = list[i].identity()
	}
	return remember(p.sources, strings.Join(identities, "\n"), func() (source.Source, error) {
		parts, problems := make([]source.Source, len(list)), make([]error, len(list))
		seen := newListing()
		for i := range list {
			parts[i], problems[i] = p.openOne(&list[i], seen)
		}
		if err := errors.Join(problems...); err != nil {
			return nil, err
		}
		return combine.Concat(parts...), nil
	})
}

// openOne notes its files in seen, so that a list counts none twice.
func (p *planner) openOne(s *Source, seen listing) (source.Source, error) {
	var parts []source.Source
	var err error
	if s.URL != "" {
		parts, err = p.connect(s)
	} else {
		parts, err = p.openFiles(s, seen)
	}
	if err != nil {
		return nil, placed(s.lines.Of("path"), err)
	}
	return s.shape(combine.Concat(parts...))
}

func (p *planner) openFiles(s *Source, seen listing) ([]source.Source, error) {
	found, err := p.files(s)
	if err != nil {
		return nil, err
	}
	parts := make([]source.Source, len(found))
	for i, file := range found {
		if err := seen.add(file); err != nil {
			return nil, err
		}
		if parts[i], err = p.openFile(s, file.path); err != nil {
			return nil, err
		}
	}
	return parts, s.refuseCopies(found, parts)
}

// files returns a source's files, once its keys are found to suit them.
func (p *planner) files(s *Source) (found []finding, _ error) {
	var paths, kinds []string
	for _, pattern := range s.Paths {
		matches, err := p.job.expand(pattern)
		if err != nil {
			return nil, err
		}
		paths = append(paths, matches...)
		isGlob := len(matches) > 1 || matches[0] != p.job.resolve(pattern)
		for _, path := range matches {
			found = append(found, finding{path, s, pattern, isGlob})
		}
	}
	if len(paths) == 0 {
		return nil, errors.New("a source needs a path, or a url")
	}
	for _, path := range paths {
		format := s.formatOf(path)
		// A file of no known format may be a table's log.
		if path != standardStream && (format == formatParquet || format == "") {
			if err := p.lakes.refuse(filepath.Dir(path)); err != nil {
				return nil, err
			}
		}
		if format == "" {
			return nil, fmt.Errorf("%s has no known extension; save it as .csv, .xlsx or .parquet, or set format: %s", path, form.Or(formats()))
		}
		kinds = append(kinds, format)
	}
	if slices.Contains(paths, standardStream) && p.inputs.hasStdin() {
		return nil, errors.New("standard input is named twice, but can be read only once")
	}
	p.inputs.add(paths...)
	return found, s.suits(slices.Compact(kinds)...)
}

// suits reports a key that is for none of these kinds of source.
func (s *Source) suits(kinds ...string) error {
	if key, found := s.keys().Misfit(kinds...); found {
		return s.lines.Of(key.Name).Errorf("%s is for %s, and this source is %s", key.Name, form.Or(key.For), kinds[0])
	}
	return nil
}

func (p *planner) openFile(s *Source, path string) (source.Source, error) {
	switch format := s.formatOf(path); format {
	case formatCSV:
		delimiter, err := s.delimiter()
		if err != nil {
			return nil, err
		}
		options := csv.Options{Delimiter: delimiter, Header: s.Header, HeaderEnd: s.HeaderEnd, Encoding: s.Encoding, Spelling: s.Spelling, Stdin: p.stdin}
		return csv.New(path, options), options.Validate()
	case formatXLSX:
		options := xlsx.Options{Sheet: s.Sheet, Sheets: s.Sheets, Header: s.Header, HeaderEnd: s.HeaderEnd, Spelling: s.Spelling, Stdin: p.stdin}
		return xlsx.New(path, options), options.Validate()
	case formatParquet:
		if path == standardStream {
			return nil, errors.New("a Parquet file is read from its end, so it cannot come from standard input")
		}
		return parquet.New(path, parquet.Options{Spelling: s.Spelling}), s.Spelling.Validate()
	case formatRecords:
		file, err := records.New(path, records.Options{Fields: s.Fields, ByteOrder: s.ByteOrder, Stdin: p.stdin})
		return file, placed(s.lines.Of("fields"), err)
	case formatHRC:
		return nil, fmt.Errorf("%s can only be a hierarchy", path)
	default:
		return nil, fmt.Errorf("format takes %s, not %s", form.Or(formats()), text.Quote(format))
	}
}

func (s *Source) delimiter() (rune, error) {
	switch {
	case strings.EqualFold(s.Delimiter, "tab"), s.Delimiter == `\t`, s.Delimiter == "" && s.Format == "tsv":
		return '\t', nil
	case s.Delimiter == "":
		return 0, nil
	}
	delimiter, size := utf8.DecodeRuneInString(s.Delimiter)
	if size != len(s.Delimiter) {
		return 0, s.lines.Of("delimiter").Errorf("delimiter takes one character or the word tab, not %s", text.Quote(s.Delimiter))
	}
	return delimiter, nil
}
