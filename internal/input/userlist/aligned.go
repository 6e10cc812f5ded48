package userlist

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// In a table that is aligned with spaces, only the places of the other cells show which one is empty.

// A span is where a cell stands on its line, in characters.
type span struct{ start, end int }

func (rec record) spans() (spans []span) {
	rest, at := rec.spaced, 0
	for _, cell := range rec.cells {
		gap, after, _ := strings.Cut(rest, cell)
		start := at + utf8.RuneCountInString(gap)
		rest, at = after, start+utf8.RuneCountInString(cell)
		spans = append(spans, span{start, at})
	}
	return spans
}

// aligned returns the cells of a short row with the empty ones put back. It leaves the row
// as it is unless each cell starts or ends where a heading does.
func (l *layout) aligned(rec record) []string {
	if len(rec.cells) >= len(l.headerSpans) {
		return rec.cells
	}
	var cells []string
	for i, cell := range rec.spans() {
		skipped := slices.IndexFunc(l.headerSpans[len(cells):], func(heading span) bool {
			return heading.start == cell.start || heading.end == cell.end
		})
		// A first cell may just be indented, and single spaces show that the cells were not lined up.
		maySkip := i > 0 && strings.Contains(trim(rec.spaced), "  ")
		if skipped < 0 || skipped > 0 && !maySkip {
			return rec.cells
		}
		cells = append(cells, make([]string, skipped)...)
		cells = append(cells, rec.cells[i])
	}
	return cells
}
