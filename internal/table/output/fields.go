package output

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/table"
)

// Choose returns those of columns that are written, in their order. Its errors are
// wrong usage.
func (t Target) Choose(columns []table.Column) ([]table.Column, error) {
	if len(t.Fields) == 0 {
		return columns, nil
	}
	var chosen []table.Column
	for _, name := range SplitNames(t.Fields, columns) {
		at := indexOf(columns, name)
		switch {
		case at < 0:
			return nil, account.Usagef("{fields}: %w", NoColumn(name, columns))
		case indexOf(chosen, name) >= 0:
			return nil, account.Usagef("{fields} has %q twice", name)
		}
		chosen = append(chosen, columns[at])
	}
	return chosen, nil
}

// NoColumn is the error for a name that none of columns has.
func NoColumn(name string, columns []table.Column) error {
	names := Names(columns)
	return fmt.Errorf("there is no column %q%s; the columns are %s", name, account.DidYouMean(name, names), strings.Join(names, ", "))
}

// SplitNames takes lists of columns apart. It leaves whole a value that is a column's name, since that may have commas.
func SplitNames(values []string, columns []table.Column) (names []string) {
	for _, value := range values {
		if indexOf(columns, value) >= 0 {
			names = append(names, value)
			continue
		}
		for name := range strings.SplitSeq(value, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

func indexOf(columns []table.Column, name string) int {
	return slices.IndexFunc(columns, func(c table.Column) bool { return c.Name == name })
}

// Names returns the names of columns.
func Names(columns []table.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// RowWriter takes whole rows, and writes the columns that a Target chooses.
type RowWriter struct {
	*table.FileWriter
	// places has the place in a whole row of each of cells. It is nil if all are written.
	places []int
	cells  []table.Cell
}

// NewWriter is [table.NewWriter] for the Target's Fields.
func (t Target) NewWriter(dst io.Writer, format table.Format, columns []table.Column, options table.Options) (*RowWriter, error) {
	chosen, err := t.Choose(columns)
	if err != nil {
		return nil, err
	}
	w := &RowWriter{}
	if len(t.Fields) > 0 {
		w.cells = make([]table.Cell, len(chosen))
		for _, c := range chosen {
			w.places = append(w.places, indexOf(columns, c.Name))
		}
	}
	w.FileWriter, err = table.NewWriter(dst, format, chosen, options)
	if err != nil {
		return nil, err
	}
	return w, nil
}

// Write implements table.Writer.
func (w *RowWriter) Write(row []table.Cell) error {
	if w.places == nil {
		return w.FileWriter.Write(row)
	}
	for i, place := range w.places {
		w.cells[i] = row[place]
	}
	return w.FileWriter.Write(w.cells)
}
