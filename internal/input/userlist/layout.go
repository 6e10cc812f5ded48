package userlist

import (
	"fmt"
	"slices"
	"strings"
)

// maxColumns is how many columns are judged by their content.
const maxColumns = 100

// layout says where in a file the wanted columns are.
type layout struct {
	wanted
	sep    separator
	index  []int    // of each column among the cells, or -1
	width  int      // the most cells that a row may fill
	header []string // nil if there is none
	// headerSpans is nil unless spaces divide the header.
	headerSpans []span
	// headings are the header, or a last title that seems to be one in unknown words.
	headings []string
	start    int // the first line that may hold data

	objects   bool   // JSON or CDXJ lines
	chosenKey string // the key of objects that the user chose, if any
}

func (l *layout) isHeader(rec record) bool {
	return l.header != nil && slices.EqualFunc(rec.cells, l.header, strings.EqualFold)
}

func (l *layout) accepts(rec record) bool {
	cells, err := l.pick(rec)
	return cells != nil && err == nil
}

// pick returns the cleaned cells of the wanted columns. It returns none for a
// row that leaves them all empty, and for a repeat of the header.
func (l *layout) pick(rec record) ([]string, error) {
	if l.isHeader(rec) {
		return nil, nil
	}
	if n := usedWidth(rec.cells); n > l.width {
		return nil, fmt.Errorf("%d cells where other rows have %d: put a value that contains %q in double quotes", n, l.width, l.sep)
	}
	cells := make([]string, len(l.columns))
	for i, at := range l.index {
		cells[i] = cellAt(rec.cells, at)
	}
	if filled(cells) == 0 {
		// A value on its own in another column is more likely misplaced than unwanted.
		if at := slices.IndexFunc(rec.cells, l.isValue); at >= 0 && filled(rec.cells) == 1 && len(l.chosen) == 0 {
			return nil, fmt.Errorf("%s is not in the %s column", quote(rec.cells[at]), l.columns[0].Name)
		}
		return nil, nil
	}
	for i, c := range l.columns {
		var err error
		if cells[i], err = l.clean(c, rec, cells[i]); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

func (l *layout) clean(c Column, rec record, cell string) (string, error) {
	if cell == "" && !c.Optional {
		return "", fmt.Errorf("no %s", c.Name)
	}
	if cell == "" || c.Clean == nil {
		return cell, nil
	}
	cleaned, err := c.Clean(cell)
	if err != nil {
		return "", err
	}
	if c.Kind == Address {
		if err := checkSingle(rec, cell); err != nil {
			return "", err
		}
	}
	if rec.bare && strings.ContainsFunc(cell, isBlank) {
		return "", fmt.Errorf("%s has a space: put one %s on each line, in double quotes if the space is part of it", quote(cell), c.Name)
	}
	return cleaned, nil
}

// isValue reports whether a required column that checks its cells would accept cell.
func (l *layout) isValue(cell string) bool {
	return cell != "" && slices.ContainsFunc(l.columns, func(c Column) bool {
		if c.Clean == nil || c.Optional {
			return false
		}
		_, err := c.Clean(cell)
		return err == nil
	})
}

func cellAt(cells []string, at int) string {
	if at < 0 || at >= len(cells) {
		return ""
	}
	return cells[at]
}

// quote shows a cell in a message.
func quote(cell string) string {
	const most = 80
	if len(cell) > most {
		cell = strings.ToValidUTF8(cell[:most], "") + "…"
	}
	return fmt.Sprintf("%q", cell)
}
