package rundir

import (
	"cmp"
	"slices"
)

// MaxLargest is how many rows Largest keeps.
const MaxLargest = 20

// Largest holds the largest rows of a result, largest first. They are noted as
// the parts are written, so that a report need not read those.
type Largest struct {
	// By names the column of the values, and Columns those of the cells.
	By      string     `json:"by"`
	Columns []string   `json:"columns"`
	Rows    []LargeRow `json:"rows"`
}

// LargeRow is a row as it is shown: its first cells, cut short.
type LargeRow struct {
	Cells []string `json:"cells"`
	Value float64  `json:"value"`
}

// Add merges m into l. The order of merges makes no difference.
func (l *Largest) Add(m *Largest) {
	if m.By != "" {
		l.By, l.Columns = m.By, m.Columns
		l.Offer(m.Rows...)
	}
}

// Offer keeps those of rows that are among the largest.
func (l *Largest) Offer(rows ...LargeRow) {
	l.Rows = append(l.Rows, rows...)
	slices.SortFunc(l.Rows, func(a, b LargeRow) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), slices.Compare(a.Cells, b.Cells))
	})
	l.Rows = l.Rows[:min(len(l.Rows), MaxLargest)]
}

// Wants reports whether a row of this value would improve on those that l has.
func (l *Largest) Wants(value float64) bool {
	return len(l.Rows) < MaxLargest || value > l.Rows[len(l.Rows)-1].Value
}
