package query

import (
	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/source"
)

// EachRow, as the contributor, makes each fact a respondent of its own.
const EachRow = "row()"

// Confidentiality has all the tables of a plan protected together.
type Confidentiality struct {
	// Contributor is the column that names the respondent, or [EachRow].
	Contributor string
	// Weight is the column of sampling weights, if any.
	Weight string
	Rules  confidentiality.Rules

	At source.Place
}
