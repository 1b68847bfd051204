package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// largestPart bounds what is held in memory: the file, its texts and its styles.
const largestPart = 1 << 30

var errTooLarge = errors.New("the workbook is over the limit of 1 GiB, for the file or for its texts and styles unpacked")

func damaged(err error) error {
	for _, known := range []error{context.Canceled, context.DeadlineExceeded, errTooLarge, errLongRow, errManyMerges} {
		if errors.Is(err, known) {
			return err
		}
	}
	return fmt.Errorf("the workbook is damaged or cut short, or is no .xlsx file (%s)", err.Error())
}

// A workbook has what all its sheets share. Excelize reads its structure. The
// rest is streamed as a [part], because Excelize passes over alternative content,
// and its stream of cells tells neither their types nor that a sheet is damaged.
type workbook struct {
	archive *zip.Reader
	sheets  []string
	parts   map[string]string // by sheet
	hidden  map[string]bool   // by sheet
	texts   []string          // which cells refer to by number
	isDate  []bool            // by style
	indents []uint8           // by style
	is1904  bool
	// stale says that the workbook asks for its formulas to be calculated when it is opened.
	stale bool
}

func openWorkbook(ctx context.Context, content []byte) (*workbook, error) {
	if bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errors.New("this is an old .xls workbook, or one with a password; save it as .xlsx without one")
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{archive: archive, parts: map[string]string{}, hidden: map[string]bool{}}
	if err := w.read(ctx); err != nil {
		return nil, damaged(err)
	}
	return w, nil
}

func (w *workbook) read(ctx context.Context) error {
	top, err := w.links("")
	if err != nil {
		return err
	}
	main := top["officeDocument"]
	links, err := w.links(main)
	if err != nil {
		return err
	}
	outline, err := w.outline(linksOf(""), main, linksOf(main))
	if err != nil {
		return err
	}
	defer outline.Close()
	properties, err := outline.GetWorkbookProps()
	if err != nil {
		return err
	}
	w.is1904 = properties.Date1904 != nil && *properties.Date1904
	for _, s := range outline.WorkBook.Sheets.Sheet {
		w.sheets, w.parts[s.Name] = append(w.sheets, s.Name), links[s.ID]
		w.hidden[s.Name] = s.State == "hidden" || s.State == "veryHidden"
	}
	calculation, err := outline.GetCalcProps()
	if err != nil {
		return err
	}
	w.stale = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	if err := w.readStyles(ctx, links["styles"]); err != nil {
		return err
	}
	return w.readTexts(ctx, links["sharedStrings"])
}

func linksOf(part string) string {
	folder, name := path.Split(part)
	return folder + "_rels/" + name + ".rels"
}

// links returns the parts that a part refers to, both by id and by type.
func (w *workbook) links(part string) (map[string]string, error) {
	file, err := w.find(linksOf(part), largestPart)
	if err != nil {
		return nil, err
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	err = xml.NewDecoder(content).Decode(&list)
	links := map[string]string{}
	for _, link := range list.Relationship {
		target, isAbsolute := strings.CutPrefix(link.Target, "/")
		if !isAbsolute {
			target = path.Join(path.Dir(part), target)
		}
		links[link.ID], links[path.Base(link.Type)] = target, target
	}
	return links, err
}

func (w *workbook) find(part string, limit uint64) (*zip.File, error) {
	for _, file := range w.archive.File {
		if strings.EqualFold(strings.ReplaceAll(file.Name, `\`, "/"), part) {
			if file.UncompressedSize64 > limit {
				return nil, errTooLarge
			}
			return file, nil
		}
	}
	return nil, fmt.Errorf("it lacks the part %q", part)
}

// outline opens just some parts in Excelize, which would else unpack every sheet
// into memory or temporary files.
func (w *workbook) outline(parts ...string) (*excelize.File, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, part := range parts {
		file, err := w.find(part, largestPart)
		if err == nil {
			err = archive.Copy(file)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return excelize.OpenReader(&packed)
}

func (w *workbook) readTexts(ctx context.Context, part string) error {
	if part == "" {
		return nil
	}
	p, err := w.stream(ctx, part, largestPart)
	for err == nil {
		var shared content
		if _, err = p.seek("si"); err == nil {
			shared, err = p.content(true)
			w.texts = append(w.texts, shared.text)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
