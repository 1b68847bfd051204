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
	"github.com/xuri/nfp"
)

// largestPart bounds what is held in memory: the file, its texts and its styles.
const largestPart = 1 << 30

var errTooLarge = errors.New("the workbook is over the limit of 1 GiB, for the file or for its texts and styles unpacked")

func damaged(err error) error {
	for _, known := range []error{context.Canceled, context.DeadlineExceeded, errTooLarge, errLongRow} {
		if errors.Is(err, known) {
			return err
		}
	}
	return fmt.Errorf("the workbook is damaged or cut short, or is no .xlsx file (%s)", err.Error())
}

// A workbook has what all its sheets share. Excelize reads its structure and its
// styles. The cells are streamed by a [rowReader], because Excelize's own stream
// tells neither a cell's type nor that a sheet is damaged.
type workbook struct {
	archive *zip.Reader
	sheets  []string
	parts   map[string]string // by sheet
	texts   []string          // which cells refer to by number
	isDate  []bool            // by style
	is1904  bool
}

func openWorkbook(ctx context.Context, content []byte) (*workbook, error) {
	if bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errors.New("this is an old .xls workbook, or one with a password; save it as .xlsx without one")
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{archive: archive, parts: map[string]string{}}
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
	outline, err := w.outline(linksOf(""), main, linksOf(main), links["styles"])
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
	}
	if styles := outline.Styles; styles != nil && styles.CellXfs != nil {
		codes := map[int]string{}
		if styles.NumFmts != nil {
			for _, format := range styles.NumFmts.NumFmt {
				codes[format.NumFmtID] = format.FormatCode
			}
		}
		for _, style := range styles.CellXfs.Xf {
			w.isDate = append(w.isDate, style.NumFmtID != nil && showsDate(*style.NumFmtID, codes[*style.NumFmtID]))
		}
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
		if part == "" {
			continue
		}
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

// showsDate reports whether a number format has a year, month or day. A format
// without a code is one that the standard knows by its id.
func showsDate(id int, code string) bool {
	if code == "" {
		return id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58
	}
	parser, letters := nfp.NumberFormatParser(), ""
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes {
				letters += strings.ToLower(token.TValue)
			}
		}
	}
	// Beside hours or seconds, m means minutes.
	return strings.ContainsAny(letters, "yd") || strings.Contains(letters, "m") && !strings.ContainsAny(letters, "hs")
}

func (w *workbook) readTexts(ctx context.Context, part string) error {
	if part == "" {
		return nil
	}
	p, err := w.stream(ctx, part, largestPart)
	for err == nil {
		var shared content
		if _, err = p.seek("si"); err == nil {
			shared, err = p.content()
			w.texts = append(w.texts, shared.text)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
