package rundir

import (
	"cmp"
	"slices"
)

// MaxLeaders is how many rows Leaders keeps.
const MaxLeaders = 20

// Leaders are the largest rows of a result, largest first. They are noted as
// the parts are written, so that a report need not read those.
type Leaders struct {
	// By names the column of the values, and Columns those of the cells.
	By      string   `json:"by"`
	Columns []string `json:"columns"`
	Rows    []Leader `json:"rows"`
}

// Leader is a row as it is shown: its first cells, cut short.
type Leader struct {
	Cells []string `json:"cells"`
	Value float64  `json:"value"`
}

// Add merges m into l. The order of merges makes no difference.
func (l *Leaders) Add(m *Leaders) {
	if m.By != "" {
		l.By, l.Columns = m.By, m.Columns
		l.Offer(m.Rows...)
	}
}

// Offer keeps those of rows that are among the largest.
func (l *Leaders) Offer(rows ...Leader) {
	l.Rows = append(l.Rows, rows...)
	slices.SortFunc(l.Rows, func(a, b Leader) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), slices.Compare(a.Cells, b.Cells))
	})
	l.Rows = l.Rows[:min(len(l.Rows), MaxLeaders)]
}

// Wants reports whether a row of this value would improve on those that l has.
func (l *Leaders) Wants(value float64) bool {
	return len(l.Rows) < MaxLeaders || value > l.Rows[len(l.Rows)-1].Value
}
