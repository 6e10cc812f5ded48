package userlist

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// layout says where in a file the wanted columns are.
type layout struct {
	columns []Column
	sep     separator
	index   []int    // of each column among the cells, or -1
	width   int      // the most cells that a row may fill
	header  []string // nil if there is none
	start   int      // the first line that may hold data
}

// rowReader yields rows until io.EOF.
type rowReader struct {
	layout
	src     *lineReader
	objects bool // JSON or CDXJ lines
}

func newRowReader(src *lineReader, columns []Column) (*rowReader, error) {
	sample := src.sample()
	if src.err != nil {
		return nil, src.err
	}
	r := &rowReader{layout: layout{columns: columns}, src: src}
	first, _ := (&lineReader{ahead: sample}).nextContent()
	if objectStart.MatchString(first.Text) {
		r.objects = true
		return r, nil
	}
	var err error
	if r.layout, err = detect(src, sample, columns); err != nil {
		return nil, err
	}
	for len(src.ahead) > 0 && src.ahead[0].Number < r.start {
		src.next()
	}
	return r, nil
}

func (r *rowReader) next() (Row, error) {
	for {
		rec, err := r.nextRecord()
		if err != nil {
			return Row{}, err
		}
		cells, err := r.pick(rec)
		if err != nil {
			return Row{}, r.src.errorAt(rec.line, err)
		}
		if cells != nil {
			return Row{rec.line, cells}, nil
		}
	}
}

func (r *rowReader) nextRecord() (record, error) {
	if !r.objects {
		return r.sep.nextRecord(r.src)
	}
	line, ok := r.src.nextContent()
	if !ok {
		return record{}, io.EOF
	}
	cells, err := r.readObject(line.Text)
	if err != nil {
		return record{}, r.src.errorAt(line.Number, err)
	}
	return record{line: line.Number, cells: cells}, nil
}

// objectStart matches a JSON object, alone or after a CDXJ key and timestamp.
var objectStart = regexp.MustCompile(`^(\S+ \d+ )?\{\s*"`)

// readObject returns an object's values, and makes its keys the header.
func (r *rowReader) readObject(text string) ([]string, error) {
	if text[0] != '{' {
		text = text[strings.Index(text, " {")+1:]
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return nil, fmt.Errorf("not a JSON object: %w", err)
	}
	keys := slices.Sorted(maps.Keys(object))
	if r.index == nil || !slices.Equal(keys, r.header) {
		index, err := findColumns(r.columns, keys)
		if err != nil {
			return nil, err
		}
		r.index, r.header, r.width = index, keys, len(keys)
	}
	cells := make([]string, len(keys))
	for _, at := range r.index {
		if at >= 0 && json.Unmarshal(object[keys[at]], &cells[at]) != nil {
			cells[at] = string(object[keys[at]]) // not a string
		}
	}
	return cells, nil
}

// pick returns the cleaned cells of the wanted columns. It returns none for a
// row that leaves them all empty, and for a repeat of the header.
func (l *layout) pick(rec record) ([]string, error) {
	if l.header != nil && slices.EqualFunc(rec.cells, l.header, strings.EqualFold) {
		return nil, nil
	}
	if n := usedWidth(rec.cells); n > l.width {
		return nil, fmt.Errorf("%d cells where other rows have %d: put a value that contains %q in double quotes", n, l.width, l.sep)
	}
	cells := make([]string, len(l.columns))
	for i, at := range l.index {
		if 0 <= at && at < len(rec.cells) {
			cells[i] = rec.cells[at]
		}
	}
	if filled(cells) == 0 {
		// A value on its own in another column is more likely misplaced than unwanted.
		if at := slices.IndexFunc(rec.cells, l.isValue); at >= 0 && filled(rec.cells) == 1 {
			return nil, fmt.Errorf("%s is not in the %s column", quote(rec.cells[at]), l.columns[0].Name)
		}
		return nil, nil
	}
	for i, c := range l.columns {
		cell := cells[i]
		if cell == "" && !c.Optional {
			return nil, fmt.Errorf("no %s", c.Name)
		}
		if cell == "" || c.Clean == nil {
			continue
		}
		cleaned, err := c.Clean(cell)
		if err != nil {
			return nil, err
		}
		if rec.bare && strings.ContainsFunc(cell, isBlank) {
			return nil, fmt.Errorf("%s has a space: put one %s on each line, in double quotes if the space is part of it", quote(cell), c.Name)
		}
		cells[i] = cleaned
	}
	return cells, nil
}

// isValue reports whether a column that checks its cells would accept cell.
func (l *layout) isValue(cell string) bool {
	return cell != "" && slices.ContainsFunc(l.columns, func(c Column) bool {
		if c.Clean == nil {
			return false
		}
		_, err := c.Clean(cell)
		return err == nil
	})
}

var errTwice = errors.New("two columns are named")

// findColumns returns the place of each column among the headings.
func findColumns(columns []Column, headings []string) ([]int, error) {
	keys := make([]string, len(headings))
	for i, heading := range headings {
		keys[i] = headingKey(heading)
	}
	index := make([]int, len(columns))
	for i, c := range columns {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			key := headingKey(name)
			index[i] = slices.Index(keys, key)
			if index[i] < 0 {
				continue
			}
			if slices.Contains(keys[index[i]+1:], key) {
				return nil, fmt.Errorf("%w %q", errTwice, name)
			}
			break
		}
		if index[i] < 0 && !c.Optional {
			return nil, fmt.Errorf("no column is named %q", c.Name)
		}
	}
	return index, nil
}

// headingKey gives "Warc Filename:" and "warc_filename" the same key. A dot
// counts, or the domain web.site would be a heading.
func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// quote shows a cell in a message.
func quote(cell string) string {
	const most = 80
	if len(cell) > most {
		cell = strings.ToValidUTF8(cell[:most], "") + "…"
	}
	return fmt.Sprintf("%q", cell)
}
