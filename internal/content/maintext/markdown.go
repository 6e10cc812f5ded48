package maintext

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/content/extract"
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
	"github.com/warcmill/warcmill/internal/content/markdown"
)

// markdownState is what one block of Markdown needs to know of those before it.
type markdownState struct {
	// open holds the list items and quotes of the last block, outermost first, and
	// indent what they put before each further line.
	open, wanted []int32
	indent       []byte
	// table is that of the last line, if it was a row, and else 0.
	table int32
	// afterParagraph says that a list can follow without an empty line.
	afterParagraph bool
	// picturesDone counts those that are written or passed over.
	picturesDone int
	// addressRoom is how many more bytes the addresses of links and images may take.
	addressRoom int

	pieces  []piece
	scratch []byte
}

// addressRoomFor keeps a long <base>, or a link around many blocks, from multiplying a page.
func addressRoomFor(pageSize int) int { return 1<<20 + 4*pageSize }

func (w *writer) startMarkdown() {
	w.open, w.table, w.afterParagraph, w.picturesDone = w.open[:0], 0, false, 0
	if len(w.pictures) > 0 {
		w.sumScores()
	}
}

// maxColumns bounds the header that each piece of a table has. A wider row is written cell by cell.
const maxColumns = 256

// writeMarkdown writes a line, and returns where it has stopped.
func (w *writer) writeMarkdown(from, to int32, isRow bool) int32 {
	place := &w.places[w.blocks[from].node]
	table := place.table
	isRow = isRow && w.nodes[place.row].number <= maxColumns
	if isRow && table == w.table {
		w.writeRow(from, to)
		return to
	}
	w.writePicturesUpTo(from)
	switch {
	case isRow && (w.nodes[table].isHeaded || w.cellOf(from) != w.cellOf(to-1)):
		w.startTable(table, from, to)
	case w.blocks[from].style&preformatted != 0:
		return w.writeCode(from)
	default:
		for i := from; i < to; i++ {
			if w.scores[i] > 0 {
				w.writeParagraph(i)
			}
		}
	}
	return to
}

// startBlock ends the last block, and begins one within the containers of a node.
func (w *writer) startBlock(number int32) {
	w.wanted = w.wanted[:0]
	for c := w.places[number].container; c != 0; c = w.places[w.nodes[c].parent].container {
		w.wanted = append(w.wanted, c)
	}
	slices.Reverse(w.wanted)
	shared := 0
	w.indent = w.indent[:0]
	for shared < min(len(w.open), len(w.wanted)) && w.open[shared] == w.wanted[shared] {
		w.indent = appendIndent(w.indent, &w.nodes[w.open[shared]])
		shared++
	}
	if len(w.out) > w.begin {
		if !w.continuesList(shared) {
			w.newEmptyLine()
		}
		w.newLine()
	}
	for _, c := range w.wanted[shared:] {
		w.out = appendMarker(w.out, &w.nodes[c])
		w.indent = appendIndent(w.indent, &w.nodes[c])
	}
	w.open, w.wanted = w.wanted, w.open
	w.table, w.afterParagraph = 0, false
}

// continuesList reports whether the block begins the next item, or a list within the last.
func (w *writer) continuesList(shared int) bool {
	if shared == len(w.wanted) || w.nodes[w.wanted[shared]].tag != h.Li {
		return false
	}
	item := &w.nodes[w.wanted[shared]]
	if shared < len(w.open) {
		last := &w.nodes[w.open[shared]]
		return last.tag == h.Li && last.parent == item.parent && last.isNumbered == item.isNumbered
	}
	isInItem := shared > 0 && w.nodes[w.open[shared-1]].tag == h.Li
	return isInItem && w.afterParagraph && (!item.isNumbered || item.number == 1)
}

func appendMarker(dst []byte, container *node) []byte {
	switch {
	case container.tag != h.Li:
		return append(dst, "> "...)
	case container.isNumbered:
		return append(strconv.AppendInt(dst, int64(container.number), 10), ". "...)
	}
	return append(dst, "- "...)
}

func appendIndent(dst []byte, container *node) []byte {
	start := len(dst)
	dst = appendMarker(dst, container)
	for i := start; container.tag == h.Li && i < len(dst); i++ {
		dst[i] = ' '
	}
	return dst
}

func (w *writer) newLine() { w.out = append(append(w.out, '\n'), w.indent...) }

func (w *writer) newEmptyLine() { w.out = append(append(w.out, '\n'), trimEnd(w.indent, isSpace)...) }

func (w *writer) writeParagraph(i int32) {
	b := &w.blocks[i]
	w.startBlock(b.node)
	if b.heading > 0 {
		w.out = append(append(w.out, "######"[:b.heading]...), ' ')
	}
	w.writeInline(i, markdown.Context{InHeading: b.heading > 0})
	w.afterParagraph = true
}

// writeCode also takes the code in the next rows of a table, which are further lines
// of it. It returns where it has stopped.
func (w *writer) writeCode(from int32) (to int32) {
	first := &w.places[w.blocks[from].node]
	code := w.scratch[:0]
	code = append(code, w.textOf(&w.blocks[from])...)
	for to = from + 1; int(to) < len(w.blocks) && w.scores[to] > 0 && w.blocks[to].kind == h.Td; to++ {
		if b := &w.blocks[to]; b.style&preformatted == 0 || w.places[b.node].table != first.table {
			break
		}
		code = append(append(code, '\n'), w.textOf(&w.blocks[to])...)
	}
	w.scratch = code

	w.startBlock(w.blocks[from].node)
	fence := markdown.Fence(code, 3)
	w.out = append(append(w.out, fence...), w.values[w.runsOf(from)[0].detail]...)
	for line := range bytes.SplitSeq(code, []byte("\n")) {
		if len(line) == 0 {
			w.newEmptyLine()
			continue
		}
		w.newLine()
		w.out = append(w.out, line...)
	}
	w.newLine()
	w.out = append(w.out, fence...)
	return to
}

// startTable writes the header, which is empty unless the first row looks like one.
func (w *writer) startTable(table, from, to int32) {
	w.startBlock(table)
	w.table = table
	columns := min(int(w.nodes[table].number), maxColumns)
	isHeader := w.isHeader(from, to)
	if isHeader {
		w.writeCellsOf(from, to, columns)
	} else {
		w.out = append(w.out, "|"+strings.Repeat(" |", columns)...)
	}
	w.newLine()
	w.out = append(w.out, "|"+strings.Repeat(" --- |", columns)...)
	if !isHeader {
		w.writeRow(from, to)
	}
}

func (w *writer) isHeader(from, to int32) bool {
	row := &w.nodes[w.places[w.blocks[from].node].row]
	for i := from; i < to && w.nodes[row.parent].tag != h.Thead; i++ {
		if b := &w.blocks[i]; w.cellOf(i).tag != h.Th && b.emphasized < b.length && b.heading == 0 {
			return false
		}
	}
	return true
}

func (w *writer) writeRow(from, to int32) {
	w.newLine()
	// Readers fill a short row, so a very wide table need not.
	w.writeCellsOf(from, to, min(int(w.nodes[w.table].number), maxSpannedColumns))
}

func (w *writer) writeCellsOf(from, to int32, columns int) {
	w.out = append(w.out, "| "...)
	last := w.writeCells(from, to, " | ", func(i int32) { w.writeInline(i, markdown.Context{InCell: true}) })
	for range max(1, columns-int(last)) {
		w.out = append(w.out, " |"...)
	}
}

// writePicturesUpTo gives each kept picture before a block a paragraph of its own.
func (w *writer) writePicturesUpTo(block int32) {
	for ; w.picturesDone < len(w.pictures) && w.pictures[w.picturesDone].before <= block; w.picturesDone++ {
		p := &w.pictures[w.picturesDone]
		holder := &w.nodes[p.holder]
		// Its caption may stand between it and the text.
		isAmongKept := w.scoreOf(holder.first, holder.end) > forest.Max/2 && w.scored(p.before-1, p.before+2) > 0
		if !w.options.All && !isAmongKept {
			continue
		}
		if url := w.address(p.image.Href); url != "" {
			w.startBlock(p.holder)
			w.scratch = append(w.scratch[:0], p.image.Alt...)
			measure(w.scratch)
			w.out = markdown.AppendText(append(w.out, "!["...), extract.CollapseSpace(nil, w.scratch), markdown.Context{})
			w.out = markdown.AppendDestination(w.out, url)
		}
	}
}

// address returns the URL to write for href, or "".
func (w *writer) address(href []byte) string {
	if w.addressRoom < 0 {
		return ""
	}
	url := w.options.Resolve(string(href))
	w.addressRoom -= len(href) + len(url)
	return url
}
