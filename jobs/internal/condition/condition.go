// Package condition judges rows that a job has made by an expression like that of --where.
package condition

import (
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/mapreduce"
)

// A Condition is safe for concurrent use.
type Condition struct{ value *filter.RowValue }

// Compile refuses an expression that names none of the columns, or is not true or false.
func Compile(source string, columns []mapreduce.InputColumn) (*Condition, error) {
	var described []filter.Column
	for _, c := range columns {
		described = append(described, filter.Column{Name: c.Name, Type: c.Type})
	}
	value, err := filter.CompileRowCondition(source, described)
	return &Condition{value}, err
}

// Columns returns those that the expression reads.
func (c *Condition) Columns() []string { return c.value.Columns() }

// Holds takes a function that gives a cell as text, which is empty for a null.
func (c *Condition) Holds(cell func(column string) string) (bool, error) {
	return c.value.Holds(cells(cell))
}

type cells func(string) string

func (c cells) Column(name string) (text string, ok bool, err error) {
	text = c(name)
	return text, text != "", nil
}
