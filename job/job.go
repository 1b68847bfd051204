// Package job runs jobs: it names files and servers, turns them into a
// [query.Plan], and writes the tables in the formats that were asked for.
//
// A job is read from a YAML file,
//
//	j, err := job.Load("job.yaml")
//	...
//	summary, err := j.Run(ctx, job.Options{})
//
// or written as Go values, whose fields are the keys of the file:
//
//	j := job.Job{
//		Facts:    job.Files("sales.csv"),
//		Measures: []query.Measure{{Name: "revenue", Formula: "sum(amount)"}},
//		Tables:   []job.Table{{Name: "sales", By: []query.By{{Dimension: "channel"}}}},
//	}
//
// This package links every format and engine. A program that needs just one can
// give its source to package query instead.
package job

import (
	"io"
	"os"
	"path/filepath"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/job/internal/form"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/records"
)

// A Job says which tables to make from which facts. Using it does not change it.
type Job struct {
	// Folder is what paths are relative to. The default is the working folder.
	Folder string
	// Title and Notes are for the readers of reports and workbooks.
	Title string
	Notes []string

	// Facts are read as one.
	Facts           []Source
	Joins           []Join
	Dimensions      []Dimension
	Measures        []query.Measure
	Confidentiality *Confidentiality
	Tables          []Table

	lines form.Lines
}

// A Source is rows in files or on a server, and how to read them.
type Source struct {
	// Paths are files or globs, or - for standard input.
	Paths []string
	// Format is csv, parquet, xlsx, records or hrc. The default goes by extension.
	Format string

	// Delimiter, Header (a line, from 1) and Sheet set what is otherwise found. HeaderEnd
	// is the last line of a header of several rows. Sheets lists several, and "*" is all.
	Delimiter         string
	Header, HeaderEnd int
	Sheet             string
	Sheets            []string
	Encoding          string
	Spelling          source.Spelling
	// Fields and ByteOrder describe fixed-width binary records.
	Fields    []records.Field
	ByteOrder string

	// URL names a server, on which one of Table, Query and Paths names the rows.
	// In it, ${NAME} reads the environment.
	URL, Table, Query string

	// Outline is a column whose indents become paths. In the columns of Fill, an empty
	// cell repeats the one above. Both come before unpivoting.
	Outline string
	Fill    []string
	Unpivot *combine.Unpivoting
	// Columns are added after unpivoting.
	Columns []expr.Definition
	// NoTotals says that no row is a total of others, whatever it looks like.
	NoTotals bool
	// Where is a condition, which may use those columns. Other rows are left out.
	Where string
	// Unique lists columns. Of the rows that are left, those that agree in them count once.
	Unique []string

	lines form.Lines
}

// Files returns the source that reads these files or globs as their extensions say.
func Files(paths ...string) []Source { return []Source{{Paths: paths}} }

// A Join adds the columns of another source to the facts.
type Join struct {
	Name   string
	Source Source
	// On lists equalities such as "facts.shop = shops.id".
	On []string
	// AsOf chooses among the matching rows by date, as in "facts.day >= rates.day".
	AsOf string
	// Many lets a key repeat, each match counting as a fact.
	Many      bool
	Unmatched join.Unmatched
}

// A Dimension is a [query.Dimension] whose members may be declared in files.
type Dimension struct {
	query.Dimension

	// Hierarchy gives the dimension its frame. Several parts are read as one.
	Hierarchy []Hierarchy
	// ManyRoots makes a root of each parent that has no row of its own.
	ManyRoots bool
	// Overlap is for weighted members that reach an ancestor by several paths.
	Overlap OverlapPolicy

	lines form.Lines
}

// An OverlapPolicy says how a member counts in an ancestor that it reaches twice.
type OverlapPolicy string

// The choices. The zero value is an error wherever they would differ.
const (
	OverlapSum  OverlapPolicy = "sum"  // along every path
	OverlapOnce OverlapPolicy = "once" // along one, if all weigh the same
)

// A Hierarchy declares members: in a tree, or else in a source that has a row
// per link or a column per level.
type Hierarchy struct {
	Tree []Member

	Source Source
	// ID, Parent, Label and Weight name the columns of links, where those are not
	// id, parent, label and weight.
	ID, Parent, Label, Weight string
	// From and To name the columns that date the links, where those are not from and
	// to, or valid_from and valid_to.
	From, To string
	// Levels names the columns of levels, widest first.
	Levels []string
	// Lead is what an .hrc file has before a code for each level. By default it is found from the file.
	Lead string
}

// A Member is a node of a tree that is written in place.
type Member struct {
	ID       string
	Children []Member

	at source.Place
}

// Confidentiality says whom to protect, and by which rules.
type Confidentiality struct {
	// Contributor is the column that names the respondent, or [query.EachRow].
	Contributor string
	// Weight is the column of sampling weights.
	Weight string
	// Case is [query.Fold] or [query.Keep], for contributors that differ only in letter case or leading zeros.
	Case query.CasePolicy
	// Secret names dimensions of which a reader must not be sure that all of a group are in one leaf.
	Secret []string

	MinContributors int
	// Margin is the protection level of MinContributors, in percent. Nil is 10.
	Margin    *decimal.Decimal
	Dominance []confidentiality.Dominance
	PPercent  *decimal.Decimal

	// Frequency is the column that says how many respondents a row stands for.
	Frequency string
	// Perturb stands in place of all the above.
	Perturb *Perturbation

	lines form.Lines
}

// A Table is one result, and where it goes.
type Table struct {
	Name string
	// Title and Notes are for the readers of reports and workbooks.
	Title string
	Notes []string
	// Facts and Joins replace the job's, unless they are nil.
	Facts []Source
	Joins []Join

	By []query.By
	// Targets has a column per dimension, and a row for each cell that is wanted.
	Targets []Source
	// Measures names the job's measures to write. Nil is all of them.
	Measures []string
	Where    []query.Filter
	// Having is a condition on the measures, which the rows to write must pass.
	Having string
	// Empty also writes the cells that have no facts.
	Empty                bool
	ShowLabel, ShowLevel bool
	// Pivot names the dimension whose members become columns.
	Pivot string
	Check *Check

	// Outputs are files, or - for standard output. That is also where a table
	// goes that has neither outputs nor reviews.
	Outputs []string
	// Reviews are private files that hold all the values of a confidential table.
	Reviews []string
	// Released is the file in which a confidential table was published earlier, in place of Outputs.
	Released *Source
	// Decisions says which of its cells must be published, and which hidden.
	Decisions *Source
	// Raw writes CSV without the apostrophe before text that a spreadsheet would run.
	Raw bool

	lines form.Lines
}

// A Check compares the totals that the facts report with the computed ones.
type Check struct {
	// Outputs are private files that list the totals that differ.
	Outputs []string
	// Tolerance is an amount such as "0.5", or a share such as "1%".
	Tolerance string
}

// Load reads a job file, in YAML or JSON. Its error lists all the file's
// problems, each a [source.Error], in the order of their lines.
func Load(path string) (*Job, error) { return LoadWith(path, nil) }

// LoadWith is [Load] with other values for some of the job's parameters.
func LoadWith(path string, parameters map[string]string) (*Job, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, form.MaxSize+1))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	j := &Job{Folder: filepath.Dir(path)}
	problems := form.Read(path, content, "the job", j.form(), parameters)
	if len(problems) == 0 {
		problems = j.validate()
	}
	if len(problems) > 0 {
		return nil, inOrder(problems)
	}
	return j, nil
}

// Schema returns the JSON Schema of a job file, for editors.
func Schema() []byte { return form.Schema("A marrow job", new(Job).form()) }

// resolve returns a path of the job as seen from the working folder.
func (j *Job) resolve(path string) string {
	if path == standardStream || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(j.Folder, path)
}

// standardStream is the path of standard input and output.
const standardStream = "-"
