package maintext

import (
	"slices"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A cellLimit is the most that a cell of data holds. A row with more lays out the page.
type cellLimit struct{ blocks, length int32 }

var plainCell, headedCell = cellLimit{3, 400}, cellLimit{12, 1500}

// lineFrom returns where the line ends that starts with block i. That is one block, or
// a row of data.
func (s *survey) lineFrom(i int32) (end int32, isRow bool) {
	first := &s.places[s.blocks[i].node]
	number := first.row
	row, table := &s.nodes[number], &s.nodes[first.table]
	if number == 0 || row.first != i || number < first.table || table.number < 2 {
		return i + 1, false
	}
	limit := plainCell
	if table.isHeaded {
		limit = headedCell
	}
	for _, b := range s.blocks[row.first:row.end] {
		p := &s.places[b.node]
		cell := s.within(p.cell)
		isNumberedFormula := b.style&formula != 0 && row.end-row.first <= 2
		isColumnOfPage := cell.blocks > 1 && (b.heading > 0 || table.end-table.first == row.end-row.first)
		isLayout := b.kind == h.H1 || !table.isHeaded && (b.style&preformatted != 0 || isNumberedFormula || isColumnOfPage)
		if isLayout || p.row != number || p.cell < number || cell.blocks > limit.blocks || cell.length > limit.length {
			return i + 1, false
		}
	}
	return row.end, true
}

func (s *survey) cellOf(i int32) *node { return &s.nodes[s.places[s.blocks[i].node].cell] }

// isKept reports whether a line has a block that is kept.
func (s *survey) isKept(from, to int32) bool { return slices.Max(s.scores[from:to]) > 0 }
