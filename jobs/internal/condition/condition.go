// Package condition judges rows that a job has made by expressions like that of --where.
package condition

import (
	"time"

	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/mapreduce"
)

// A Condition holds if all its expressions do. It is safe for concurrent use.
type Condition []*filter.RowValue

// Compile refuses an expression that names something else than the columns, or is not true or false.
func Compile(sources []string, columns []mapreduce.InputColumn) (all Condition, err error) {
	var described []filter.Column
	for _, c := range columns {
		described = append(described, filter.Column{Name: c.Name, Type: c.Type})
	}
	for _, source := range sources {
		value, err := filter.CompileRowCondition(source, described)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

// Holds takes a function that gives a cell as text, which is empty for a null.
func (c Condition) Holds(cell func(column string) string) (bool, error) {
	for _, value := range c {
		if holds, err := value.Holds(cells(cell)); !holds {
			return false, err
		}
	}
	return true, nil
}

type cells func(string) string

func (c cells) Column(name string) (text string, ok bool, err error) {
	text = c(name)
	return text, text != "", nil
}

// Date returns the time that an expression would take a cell for, or the zero time.
func Date(cell string) time.Time {
	date, _ := filter.DateOfCell(cell)
	return date
}
