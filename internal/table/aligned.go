package table

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/warcmill/warcmill/internal/safetext"
)

const (
	// Column widths come from the rows up to the first of these limits.
	sampleRows  = 1000
	sampleBytes = 1 << 20

	columnGap = 2
	// minTextWidth is the least that text is cut to, however narrow the terminal.
	minTextWidth = 8
	// maxPaddedWidth keeps one long cell from padding every row of an uncut table.
	maxPaddedWidth = 100
	// maxBytesPerColumn bounds the text worth measuring for a terminal. It is
	// far above what emoji sequences and combining marks need.
	maxBytesPerColumn = 32
	ellipsis          = "…"
)

// alignedWriter writes the table format.
type alignedWriter struct {
	lineBuffer
	columns []Column
	limit   int // the terminal's width, or 0
	measure runewidth.Condition
	scratch []byte

	sample     [][]shownCell // the header and first rows; nil once widths are fixed
	sampleSize int
	widths     []int
	slack      int // terminal columns that the widths leave unused

	// location has the places in a whole row of the columns that may be left out, and
	// omitted their names once they are.
	location []int
	omitted  []string
	onOmit   func([]string)
}

type shownCell struct {
	text  string
	width int
}

func newAlignedWriter(w io.Writer, columns []Column, opts Options) *alignedWriter {
	a := &alignedWriter{
		lineBuffer: lineBuffer{w: w},
		columns:    columns,
		limit:      max(opts.Width, 0),
		onOmit:     opts.OnOmit,
		// The package's default would make the output depend on the locale.
		measure: runewidth.Condition{StrictEmojiNeutral: true},
	}
	if opts.OnOmit != nil {
		a.location = locationOf(columns)
	}
	a.startSample()
	return a
}

func (a *alignedWriter) startSample() {
	header := make([]shownCell, len(a.columns))
	for i, c := range a.columns {
		header[i] = a.measured(safetext.Line(c.Name))
	}
	a.sample = [][]shownCell{header}
	a.sampleSize = 0
}

func (a *alignedWriter) Write(row []Cell) error {
	if a.omitted != nil {
		row = without(row, a.location)
	}
	shown := make([]shownCell, len(row))
	for i := range row {
		shown[i] = a.measured(a.text(a.columns[i].Type, &row[i]))
		a.sampleSize += len(shown[i].text)
	}
	if a.sample == nil {
		if !a.appendLines(shown) {
			a.omitLocation([][]shownCell{shown}) // The table goes on under a new header.
		}
		return a.drainIfFull()
	}
	a.sample = append(a.sample, shown)
	if len(a.sample) > sampleRows || a.sampleSize >= sampleBytes {
		a.endSample()
	}
	return a.drainIfFull()
}

// Flush fixes the widths early only on a terminal, where someone is waiting for rows.
func (a *alignedWriter) Flush() error {
	if a.limit > 0 && len(a.sample) > 1 {
		a.endSample()
	}
	return a.drain()
}

func (a *alignedWriter) Close() error {
	if a.sample != nil {
		a.endSample()
	}
	err := a.drain()
	if err == nil && a.omitted != nil {
		a.onOmit(a.omitted)
	}
	return err
}

func (a *alignedWriter) measured(text string) shownCell {
	return shownCell{text, a.measure.StringWidth(text)}
}

// AppendShown appends a cell as it is shown to people: on one line, with its
// control characters made visible.
func AppendShown(text []byte, t Type, c *Cell) []byte {
	switch {
	case c.missing(t):
	case t == String:
		text = safetext.AppendLine(text, c.Text)
	case t == JSON:
		text = appendEmbeddedJSON(text, c.Text)
	case t == Strings:
		for i, s := range c.List {
			if i > 0 {
				text = append(text, ", "...)
			}
			text = safetext.AppendLine(text, s)
		}
	default:
		text = appendScalar(text, t, c)
	}
	return text
}

func (a *alignedWriter) text(t Type, c *Cell) string {
	text := AppendShown(a.scratch[:0], t, c)
	a.scratch = text
	if most := max(a.limit, minTextWidth) * maxBytesPerColumn; a.limit > 0 && len(text) > most {
		return string(bytes.ToValidUTF8(text[:most], nil)) + ellipsis
	}
	return string(text)
}

// endSample fixes the widths and writes the rows that were held back.
func (a *alignedWriter) endSample() {
	a.widths = make([]int, len(a.columns))
	for _, row := range a.sample {
		for i, cell := range row {
			if a.limit > 0 || cell.width <= maxPaddedWidth {
				a.widths[i] = max(a.widths[i], cell.width)
			}
		}
	}
	if a.limit > 0 {
		a.fit()
	}
	if !a.appendLines(a.sample...) {
		a.omitLocation(a.sample[1:])
		a.endSample()
	}
	a.sample = nil
}

// appendLines appends all of rows, or none if leaving out the location would spare a URL.
func (a *alignedWriter) appendLines(rows ...[]shownCell) (ok bool) {
	before := len(a.buf)
	for _, row := range rows {
		if !a.appendLine(row) {
			a.buf = a.buf[:before]
			return false
		}
	}
	return true
}

// fit narrows the widest text columns until a line fits the terminal.
func (a *alignedWriter) fit() {
	a.slack = a.limit - columnGap*(len(a.widths)-1)
	for _, width := range a.widths {
		a.slack -= width
	}
	for most := slices.Max(a.widths) - 1; a.slack < 0 && most >= minTextWidth; most-- {
		for i, width := range a.widths {
			if width > most && a.slack < 0 && a.columns[i].Type.isText() {
				a.widths[i]--
				a.slack++
			}
		}
	}
	a.slack = max(a.slack, 0)
}

// cut takes from a URL its scheme and then its middle, since the URLs of a site differ at their ends.
func (a *alignedWriter) cut(text string, room int) string {
	if !isWebURL(text) || room < minTextWidth {
		return a.measure.Truncate(text, room, ellipsis)
	}
	_, rest, _ := strings.Cut(text, "://")
	width := a.measure.StringWidth(rest)
	if width < room {
		return ellipsis + rest
	}
	start := a.measure.Truncate(rest, room/2, ellipsis)
	return start + a.measure.TruncateLeft(rest, width-room+a.measure.StringWidth(start), "")
}

func isWebURL(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// appendLine lays out one row. A cell wider than its column pushes the next
// ones aside, and they return to their places as soon as there is room.
func (a *alignedWriter) appendLine(row []shownCell) (ok bool) {
	used := 0  // terminal columns written
	next := 0  // the first place where a cell may start
	start := 0 // where this column starts when nothing is pushed aside
	for i, cell := range row {
		t, end := a.columns[i].Type, start+a.widths[i]
		at := max(start, next)
		if t == Int || t == Float {
			at = max(end-cell.width, next)
		}
		if room := max(end+a.slack-at, min(a.widths[i], minTextWidth), 1); a.limit > 0 && t.isText() && cell.width > room {
			if a.wantsRoom(i, cell) {
				return false
			}
			cell = a.measured(a.cut(cell.text, room))
		}
		if cell.text != "" {
			for ; used < at; used++ {
				a.buf = append(a.buf, ' ')
			}
			a.buf = append(a.buf, cell.text...)
			used += cell.width
		}
		start, next = end+columnGap, at+cell.width+columnGap
	}
	a.buf = append(a.buf, '\n')
	return true
}
