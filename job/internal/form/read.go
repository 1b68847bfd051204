package form

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// MaxSize is the most bytes that a document may have, also with its aliases expanded.
const MaxSize = 16 << 20

const sizeLimit = "the limit of 16 MiB"

// Read fills a form from a YAML or JSON document, and returns its problems.
// Messages call the whole by the title. Set changes some of the document's parameters.
func Read(file string, data []byte, title string, f Form, set map[string]string) []error {
	d := &document{file: file}
	root, err := d.parse(data)
	if err != nil {
		return []error{err}
	}
	whole := value{Node: root, document: d, key: title}
	if whole.inspect(map[*yaml.Node]int{}); len(d.problems) == 0 {
		whole.declare(set)
	}
	if len(d.problems) == 0 {
		f.read(whole)
	}
	return d.problems
}

func (d *document) parse(data []byte) (*yaml.Node, error) {
	whole := source.Place{File: d.file}
	if len(data) > MaxSize {
		return nil, whole.Errorf("the file is larger than %s", sizeLimit)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, whole.Errorf("%w", err)
	}
	if err := findNoBreakSpace(d.file, data); err != nil {
		return nil, err
	}
	if d.isJSON = json.Valid(data); d.isJSON {
		data = jsonAsYAML(data)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, whole.Errorf("the file is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explainSyntax(d.file, string(data), err)
		}
		if top := (value{Node: next.Content[0], document: d}); !top.isAbsent() {
			if root != nil {
				return nil, top.place().Errorf("a second document starts here; remove the --- above it")
			}
			root = top.Node
		}
	}
}

// jsonAsYAML rewrites what the YAML parser does not take from JSON: tabs around
// the whole, escaped slashes and surrogate pairs.
func jsonAsYAML(data []byte) []byte {
	data = bytes.ReplaceAll(data, []byte("\t"), []byte(" "))
	if !bytes.ContainsRune(data, '\\') {
		return data
	}
	escapes := regexp.MustCompile(`\\(\\|/|u[dD][89abAB]..\\u[dD][c-fC-F]..)`)
	return escapes.ReplaceAllFunc(data, func(escape []byte) []byte {
		var plain string
		if escape[1] == '\\' || json.Unmarshal([]byte(`"`+string(escape)+`"`), &plain) != nil {
			return escape
		}
		return []byte(plain)
	})
}

// inspect refuses tags, and aliases that expand too far. It returns about how
// many bytes the value would take written out, and notes that for each anchor.
func (v value) inspect(sizes map[*yaml.Node]int) int {
	if v.Kind == yaml.AliasNode {
		size, complete := sizes[v.Alias]
		if !complete {
			v.fail("the alias *%s is part of itself, and so expands past %s", v.Value, sizeLimit)
		}
		return size
	}
	if v.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(v.Tag, "!!") {
		v.fail("quote %s: YAML gives a leading ! a meaning of its own", text.Quote(v.Tag))
	}
	size := len(v.Value) + 1
	for _, node := range v.Content {
		child := value{Node: node, document: v.document}
		if size += child.inspect(sizes); size > MaxSize && len(sizes) > 0 {
			child.fail("the aliases expand past %s", sizeLimit)
			return 0
		}
		if len(v.document.problems) > 0 {
			return 0
		}
	}
	if v.Anchor != "" {
		sizes[v.Node] = size
	}
	return size
}
