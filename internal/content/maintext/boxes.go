package maintext

import (
	"strconv"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

const (
	// Spans reach no further than this column, so that empty cells cannot multiply a page.
	maxSpannedColumns = 64
	// maxItemNumber leaves room to count on within the nine digits that Markdown allows.
	maxItemNumber = 100_000_000
)

// rowspans holds the cells that reach into later rows. Only a table that lays out
// the page has another inside it, so the latest table with such cells takes it over.
type rowspans struct {
	// table is a depth, or 0.
	table int32
	// rows counts for each column those that it is taken in, the present one included.
	rows [maxSpannedColumns]int32
}

var spanAttrs = h.NewNames("colspan", "rowspan")

// placeBox gives headings their level, list items their number and cells their column.
func (p *parser) placeBox(n *node, f *frame) {
	switch spans := &p.rowspans; n.tag {
	case h.H1, h.H2, h.H3, h.H4, h.H5, h.H6:
		f.heading = uint8(n.tag-h.H1) + 1
	case h.Ol:
		n.number = numberIn(p.scan.Attr("start"), 1, maxItemNumber)
	case h.Li:
		p.numberItem(n)
	case h.Table:
		if spans.table >= f.box {
			spans.table = 0
		}
	case h.Tbody, h.Tfoot:
		if spans.table == p.innermost[h.Table] {
			spans.table = 0
		}
	case h.Tr:
		p.afterLineNumbers = false
		if spans.table > 0 && spans.table == p.innermost[h.Table] {
			for column, rows := range spans.rows {
				spans.rows[column] = max(0, rows-1)
			}
		}
	case h.Td, h.Th:
		p.placeCell(n)
		if p.afterLineNumbers {
			f.style |= preformatted
			p.afterLineNumbers = false
		}
	}
}

func (p *parser) numberItem(n *node) {
	depth := p.innermost[h.Ol]
	if depth <= max(p.innermost[h.Ul], p.innermost[h.Li]) {
		return
	}
	list := &p.nodes[p.stack[depth].node]
	n.number, n.isNumbered = numberIn(p.scan.Attr("value"), list.number, maxItemNumber), true
	list.number = n.number + 1
}

func (p *parser) placeCell(n *node) {
	table, spans := p.innermost[h.Table], &p.rowspans
	if table == 0 || p.innermost[h.Tr] < table {
		return
	}
	row := &p.nodes[p.stack[p.innermost[h.Tr]].node]
	for spans.table == table && row.number < maxSpannedColumns && spans.rows[row.number] > 0 {
		row.number++
	}
	attrs := p.scan.Pick(spanAttrs)
	columns := numberIn(attrs.Value(0), 1, maxSpannedColumns-row.number)
	n.number = row.number
	row.number += max(1, columns)
	whole := &p.nodes[p.stack[table].node]
	whole.number, whole.isHeaded = max(whole.number, row.number), whole.isHeaded || n.tag == h.Th

	rows := numberIn(attrs.Value(1), 1, maxItemNumber)
	if rows == 1 {
		return
	}
	if rows == 0 {
		rows = maxItemNumber // It reaches to the end of its section.
	}
	if spans.table != table {
		*spans = rowspans{table: table}
	}
	for column := n.number; column < min(row.number, maxSpannedColumns); column++ {
		spans.rows[column] = rows
	}
}

// numberIn reads the digits that an attribute begins with.
func numberIn(value []byte, otherwise, most int32) int32 {
	value = trimStart(value, isSpace)
	digits := value[:len(value)-len(trimStart(value, isDigit))]
	if len(digits) == 0 {
		return otherwise
	}
	n, _ := strconv.ParseInt(string(digits), 10, 32) // Too large a number gives the largest.
	return min(int32(n), most)
}
