package office

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A writer lays out text. Separators wait until text follows them, so that empty
// paragraphs, rows and cells cost nothing and no line ends in white space.
type writer struct {
	d    *document
	text []byte
	// These are the separators that wait.
	wantsLine    bool
	tabs, spaces int
	// cells counts the open cells. Inside one, every separator is a space.
	cells int
	// position is that of the text to come, and scriptStart where a script began, or -1.
	position    position
	scriptStart int
}

func (d *document) newWriter() *writer { return &writer{d: d, scriptStart: -1} }

// reserve makes room for size more bytes, or fails the document and returns false.
func (w *writer) reserve(size int64) bool {
	needed := int64(len(w.text)) + size
	if needed > maxText {
		w.d.fail(errLongText)
	} else if needed > int64(cap(w.text)) {
		// Doubling leaves less garbage than append does.
		w.text = append(make([]byte, 0, min(2*needed, maxText)), w.text...)
	}
	return w.d.err == nil
}

// write adds text to the line. White space of any kind becomes spaces, and control
// characters are dropped.
func (w *writer) write(text []byte) {
	for len(text) > 0 && w.d.err == nil {
		n := visiblePrefix(text)
		if n > 0 {
			w.writeVisible(text[:n])
			text = text[n:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		if r == ' ' {
			w.addSpaces(1)
		} else if unicode.IsSpace(r) {
			w.space()
		}
		text = text[size:]
	}
}

func (w *writer) writeString(text string) { w.write([]byte(text)) }

// visiblePrefix measures the words, parted by single spaces, that text starts with.
func visiblePrefix(text []byte) int {
	end := 0
	for at := 0; at < len(text); {
		c := text[at]
		switch {
		case c > ' ' && c < 0x7f:
			at++
			end = at
		case c == ' ' && at > 0 && at == end:
			at++
		default:
			r, size := utf8.DecodeRune(text[at:])
			if size == 1 || r < 0xa0 || r == '\u00ad' || r == '\ufeff' || r == '\u2028' || r == '\u2029' {
				return end
			}
			at += size
			end = at
		}
	}
	return end
}

func (w *writer) writeVisible(text []byte) {
	if len(w.text) == 0 {
		w.wantsLine, w.spaces = false, 0
	}
	if w.wantsLine || w.tabs > 0 {
		w.spaces = 0
	}
	if !w.reserve(int64(w.tabs + w.spaces + len(text) + 1)) {
		return
	}
	if w.wantsLine {
		w.text = append(w.text, '\n')
	}
	for range w.tabs {
		w.text = append(w.text, '\t')
	}
	for range w.spaces {
		w.text = append(w.text, ' ')
	}
	w.wantsLine, w.tabs, w.spaces = false, 0, 0
	if w.position != baseline && w.scriptStart < 0 {
		w.scriptStart = len(w.text)
	}
	w.text = append(w.text, text...)
}

// writeLines adds text that is laid out already.
func (w *writer) writeLines(text []byte) {
	for line := range bytes.Lines(text) {
		w.endLine()
		for cell := range bytes.SplitSeq(line, []byte("\t")) {
			w.write(cell)
			w.addTabs(1)
		}
		w.endLine()
	}
}

// space parts words, unless they are parted already.
func (w *writer) space() { w.spaces = max(w.spaces, 1) }

func (w *writer) addSpaces(n int) { w.spaces = min(w.spaces+min(n, maxText), maxText) }

func (w *writer) addTabs(n int) {
	w.endScript()
	if w.cells > 0 {
		w.spaces = 1
		return
	}
	w.tabs = min(w.tabs+min(n, maxGap), maxGap)
}

func (w *writer) endLine() {
	w.endScript()
	if w.cells > 0 {
		w.spaces = 1
		return
	}
	w.wantsLine, w.tabs = true, 0
}

func (w *writer) beginCell() { w.cells++ }

// endCell ends a cell that spans some columns.
func (w *writer) endCell(columns int) {
	w.cells--
	w.addTabs(columns)
}

// mark returns the place where the text to come will start.
func (w *writer) mark() int {
	w.endScript()
	return len(w.text)
}

// repeat adds n more copies of the cell or row written since mark, each after separator.
func (w *writer) repeat(mark, n int, separator byte) {
	w.endScript()
	unit := w.text[mark:]
	if separator == '\t' || w.cells > 0 {
		unit = bytes.TrimLeft(unit, "\t\n ")
	} else {
		unit = bytes.TrimLeft(unit, "\n")
	}
	if w.cells > 0 {
		separator = ' '
	}
	if len(unit) == 0 || !w.reserve(int64(n)*int64(len(unit)+1)) {
		return
	}
	for range n {
		w.text = append(append(w.text, separator), unit...)
	}
}

// writeOnce lets write add lines, and takes them back if seen has the same. It serves
// headers and footers, which files repeat for each section.
func (w *writer) writeOnce(seen map[string]bool, write func()) {
	mark := w.mark()
	write()
	w.endLine()
	lines := bytes.TrimSpace(w.text[mark:])
	if seen[string(lines)] {
		// The limit on text does not see what is taken back.
		w.d.charge(len(w.text) - mark)
		w.text = w.text[:mark]
		return
	}
	seen[w.d.keep(lines)] = true
}
