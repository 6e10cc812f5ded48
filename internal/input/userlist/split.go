package userlist

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// A separator divides lines into cells: a character, or one of these.
type separator string

const (
	wholeLine separator = ""
	anySpace  separator = " "
)

// record is a row as the file has it.
type record struct {
	line  int
	cells []string
	bare  bool // neither quotes nor separators say where its cells end
	// padded has the cells that had spaces around them, as they were. Others are empty.
	padded []string
	// spaced is the line, if spaces divide it.
	spaced string
	// lines is empty unless a quoted cell goes on beyond the first line, or the line cannot be split.
	lines []Line
}

func (rec record) laterLines() []Line { return rec.lines[min(1, len(rec.lines)):] }

func (rec *record) add(cell string) {
	trimmed := trim(cell)
	if trimmed != cell {
		rec.padded = append(rec.padded, make([]string, len(rec.cells)-len(rec.padded))...)
		rec.padded = append(rec.padded, cell)
	}
	rec.cells = append(rec.cells, trimmed)
}

func (sep separator) isCharacter() bool { return sep != wholeLine && sep != anySpace }

// isBlank includes non-breaking and zero-width spaces, the direction marks that
// come with pasted text, and the Ctrl-Z with which DOS programs end a file.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == 0x1a || r >= 0x80 && unicode.Is(unicode.Cf, r)
}

func trim(s string) string { return strings.TrimFunc(s, isBlank) }

// isComment includes the Markdown fences around a pasted list.
func isComment(trimmed string) bool {
	return strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "// ") || strings.HasPrefix(trimmed, "```")
}

func hasContent(trimmed string) bool { return trimmed != "" && !isComment(trimmed) }

// withoutComment drops a # that follows a space, and the rest of the line.
func withoutComment(s string) string {
	previous := 'x'
	for i, r := range s {
		if r == '#' && isBlank(previous) {
			return s[:i]
		}
		previous = r
	}
	return s
}

func (sep separator) isRemark(text string) bool {
	return isComment(trim(text)) && !sep.startsWithErrorValue(text)
}

// nextRecord returns the next record with something in it, or io.EOF. It asks
// isData about each line that starts like a comment.
func (sep separator) nextRecord(src *lineReader, isData func(Line) (bool, error)) (record, error) {
	for line, ok := src.next(); ok; line, ok = src.next() {
		if sep.isRemark(line.Text) {
			if keep, err := isData(line); err != nil {
				return record{line: line.Number}, err
			} else if !keep {
				continue
			}
		}
		rec, err := sep.split(line, src)
		if err != nil && rec.lines == nil {
			rec.lines = []Line{line}
		}
		if err != nil {
			return rec, err
		}
		// A spreadsheet puts a comment in quotes if it has a comma.
		if n := filled(rec.cells); n > 1 || n == 1 && !isComment(rec.cells[0]) {
			return rec, nil
		}
	}
	return record{}, io.EOF
}

// startsWithErrorValue tells a row whose first cell is a failed formula, such
// as #N/A or #REF!, or a number such as #1, from a comment.
func (sep separator) startsWithErrorValue(text string) bool {
	first, _, ok := strings.Cut(text, string(sep))
	return ok && sep != anySpace && len(first) > 1 && strings.Trim(first, "#/!?0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// split divides a line into cells. A quoted cell may go on in src's next lines.
func (sep separator) split(line Line, src *lineReader) (record, error) {
	rec := record{line: line.Number}
	if sep == anySpace {
		rec.spaced = line.Text
	}
	if !sep.isCharacter() {
		return sep.splitBare(rec, trim(line.Text))
	}
	padding := func(r rune) bool { return isBlank(r) && r != rune(sep[0]) }
	for rest, more := line.Text, true; more; {
		var cell string
		if inner, quoted := strings.CutPrefix(strings.TrimLeftFunc(rest, padding), `"`); quoted {
			var err error
			if cell, rest, err = rec.unquote(inner, line, src); err != nil {
				return rec, err
			}
			var after string
			after, rest, more = strings.Cut(rest, string(sep))
			if trim(after) != "" {
				return rec, errAfterQuote
			}
		} else {
			cell, rest, more = strings.Cut(rest, string(sep))
		}
		rec.add(cell)
	}
	return rec, nil
}

func (sep separator) splitBare(rec record, text string) (record, error) {
	if inner, quoted := strings.CutPrefix(text, `"`); quoted && sep == wholeLine {
		cell, after, err := rec.unquote(inner, Line{}, &lineReader{})
		if err == nil && strings.Trim(trim(withoutComment(after)), ",;") != "" {
			err = errAfterQuote
		}
		rec.cells = []string{trim(cell)}
		return rec, err
	}
	text = trim(withoutComment(text))
	rec.bare = true
	switch {
	case strings.Trim(text, ",;\t ") == "":
	case sep == anySpace:
		rec.cells = strings.FieldsFunc(text, isBlank)
	default:
		rec.cells = []string{text}
	}
	return rec, nil
}

var (
	errOpenQuote  = errors.New("a quotation mark is never closed")
	errAfterQuote = errors.New("text follows a closing quotation mark; inside quotes, write a quotation mark twice")
)

// unquote reads a cell from after its opening quote. The record starts on the line first.
func (rec *record) unquote(text string, first Line, src *lineReader) (cell, rest string, err error) {
	var b strings.Builder
	for b.Len() <= maxLine {
		before, after, found := strings.Cut(text, `"`)
		b.WriteString(before)
		switch {
		case !found:
			line, ok := src.next()
			if !ok {
				return "", "", errOpenQuote
			}
			if rec.lines == nil {
				rec.lines = []Line{first}
			}
			rec.lines = append(rec.lines, line)
			b.WriteByte('\n')
			text = line.Text
		case strings.HasPrefix(after, `"`):
			b.WriteByte('"')
			text = after[1:]
		default:
			return b.String(), after, nil
		}
	}
	return "", "", errOpenQuote
}

// filled counts the cells that are not empty.
func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// usedWidth is the number of cells without the empty ones at the end.
func usedWidth(cells []string) int {
	for i, cell := range slices.Backward(cells) {
		if cell != "" {
			return i + 1
		}
	}
	return 0
}
