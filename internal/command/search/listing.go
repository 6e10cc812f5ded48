package search

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/warcmill/warcmill/internal/safetext"
)

const (
	boldOn  = "\x1b[1m"
	boldOff = "\x1b[0m"
	indent  = "   "
	// Lines longer than maxWidth are hard to read.
	minWidth, maxWidth = 20, 110
)

// The package's default would depend on the locale.
var measure = runewidth.Condition{StrictEmojiNeutral: true}

// A listing shows hits on a terminal, where a table would have no room for snippets.
type listing struct {
	dst   io.Writer
	width int
	bold  bool
	shown int
}

func (l *listing) write(h Hit) error {
	var text strings.Builder
	if l.shown > 0 {
		text.WriteByte('\n')
	}
	l.shown++
	width := min(max(l.width, minWidth), maxWidth)
	heading := fmt.Sprintf("%d. %s", l.shown, safetext.Line(cmp.Or(h.Title, "(no title)")))
	text.WriteString(l.strong(measure.Truncate(heading, width, ellipsis)))
	// A URL stays whole, so that it can be opened.
	text.WriteString("\n" + indent + safetext.Line(h.URL))
	if !h.Date.IsZero() {
		text.WriteString("  " + h.Date.Format(time.DateOnly))
	}
	for _, line := range wrap(h.Snippet.Text, width-len(indent)) {
		text.WriteString("\n" + indent + l.marked(h.Snippet, line))
	}
	_, err := io.WriteString(l.dst, text.String()+"\n")
	return err
}

func (l *listing) strong(text string) string {
	if l.bold {
		return boldOn + text + boldOff
	}
	return text
}

// marked returns one line of a snippet.
func (l *listing) marked(s Snippet, line Range) string {
	var text strings.Builder
	at := line.Start
	for _, match := range s.Matches {
		from, to := max(match.Start, at), min(match.End, line.End)
		if from < to {
			text.WriteString(safetext.Line(s.Text[at:from]))
			text.WriteString(l.strong(safetext.Line(s.Text[from:to])))
			at = to
		}
	}
	text.WriteString(safetext.Line(s.Text[at:line.End]))
	return text.String()
}

// wrap breaks at spaces, and anywhere in a line that has none.
func wrap(text string, width int) (lines []Range) {
	start, used := 0, 0
	for at, r := range text {
		used += measure.RuneWidth(r)
		if used <= width {
			continue
		}
		end, next := at, at
		if space := strings.LastIndexByte(text[start:at+1], ' '); space > 0 {
			end = start + space
			next = end + 1
		}
		lines = append(lines, Range{start, end})
		start = next
		used = 0
		if start <= at {
			used = measure.StringWidth(text[start:at]) + measure.RuneWidth(r)
		}
	}
	if start < len(text) {
		lines = append(lines, Range{start, len(text)})
	}
	return lines
}
