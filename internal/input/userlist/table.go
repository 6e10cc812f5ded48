package userlist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
)

// Table is a list with all its cells, for one who gives them back.
type Table struct {
	// Headings has one for each column, which is "" where the list has none.
	Headings []string
	// A row may have fewer cells than there are Headings.
	Rows [][]string
	// Key is the place of the column that was asked for.
	Key int
	// IsDelimited says that the list was CSV or the like, and not JSON.
	IsDelimited bool
}

// Table reads every row that has anything in it. The column is found as by Rows, but
// none of its cells is refused.
func (o Options) Table(name string, r io.Reader, column Column) (Table, error) {
	src := newLineReader(name, r)
	sample := src.sample()
	if src.err != nil {
		return Table{}, src.err
	}
	t := tableReader{src: src, wanted: wanted{[]Column{column}, o.Columns}, observer: o.observer()}
	var err error
	switch first, _ := (&lineReader{ahead: sample}).nextContent(); {
	case arrayStart.MatchString(first.Text):
		err = src.errorAt(0, errJSONArray)
	case objectStart.MatchString(first.Text):
		err = t.readObjects(sample)
	default:
		err = t.readRecords(sample)
	}
	// A failed read is the cause of whatever seemed wrong with the last line.
	if err := cmp.Or(src.err, err); err != nil {
		return Table{}, err
	}
	if len(t.Rows) == 0 {
		return Table{}, emptyList(name, "rows")
	}
	return t.Table, nil
}

// Find returns the place of the first column that goes by one of these headings, or -1.
func (t *Table) Find(headings ...string) int {
	for _, name := range headings {
		if at := slices.IndexFunc(t.Headings, func(heading string) bool { return hasHeading([]string{name}, heading) }); at >= 0 {
			return at
		}
	}
	return -1
}

type tableReader struct {
	Table
	wanted   wanted
	src      *lineReader
	observer account.Observer
}

func (t *tableReader) readRecords(sample []Line) error {
	c, err := detect(t.src, sample, t.wanted)
	if err != nil {
		return err
	}
	if c.header == nil {
		c.takeTitlesForRows()
	}
	if err := c.announce(t.src.name, c.rows, t.observer); err != nil {
		return err
	}
	t.Headings, t.Key, t.IsDelimited = slices.Clone(c.headings), c.index[0], true
	// Spaces around the headings belong to the separators, and so do those around other cells.
	keepsSpaces := true
	if at := slices.IndexFunc(sample, func(line Line) bool { return line.Number == c.start-1 }); at >= 0 && c.headings != nil {
		written := c.sep.splitAnyhow(sample[at])
		keepsSpaces = written.padded == nil
		if cellAt(written.cells, 0) == "#" {
			t.Headings[0] = "#"
		}
	}
	t.src.ahead = slices.DeleteFunc(t.src.ahead, func(line Line) bool {
		return line.Number < c.start && (c.headings != nil || !c.sep.isRemark(line.Text))
	})
	t.widen(t.Key + 1)
	var literal, wide lineTally
	for {
		rec, isLiteral, err := t.nextRecord(&c.layout)
		if err != nil {
			break
		}
		if c.headings != nil && slices.EqualFunc(rec.cells, c.headings, strings.EqualFold) {
			continue
		}
		if isLiteral {
			literal.add(rec.line)
		}
		if c.headings != nil && usedWidth(rec.cells) > len(c.headings) {
			wide.add(rec.line)
		}
		rec.cells = c.aligned(rec)
		t.add(rec, keepsSpaces)
	}
	t.dropEmptyColumns()
	if literal.count > 0 {
		t.observer.Warn(fmt.Errorf("%s: took the quotation marks of %s for text, since they do not pair up", t.src.name, literal.describe("row")))
	}
	if wide.count > 0 {
		t.observer.Warn(fmt.Errorf("%s: added columns for %s with more cells than the header; put a value that contains %q in double quotes", t.src.name, wide.describe("row"), c.sep))
	}
	return nil
}

// takeTitlesForRows is for a list without a known heading. Above its first good cell, the
// first full row is the header, unless it plainly lacks a value. The others are rows with a bad cell.
func (c *candidate) takeTitlesForRows() {
	c.headings = nil
	at := slices.IndexFunc(c.titles, func(rec record) bool { return 2*filled(rec.cells) > usedWidth(c.rows[0].cells) })
	switch {
	case at < 0:
	case noValue.MatchString(cellAt(c.titles[at].cells, c.index[0])):
		c.start = c.titles[at].line
	default:
		c.headings, c.start = c.titles[at].cells, c.titles[at].line+1
	}
}

// noValue matches what people type where they have none, and so no heading.
var noValue = regexp.MustCompile(`(?i)^(\PL*|#?n[./]? ?a\.?|k\.? ?a\.?|none|null|no|unknown|tb[acd]|keine|aucun|no website)$`)

// nextRecord returns no other error than io.EOF.
func (t *tableReader) nextRecord(l *layout) (rec record, isLiteral bool, err error) {
	isData := func(line Line) (bool, error) {
		return l.sep.isCharacter() && !plainRemark.MatchString(trim(line.Text)) && len(l.sep.splitAnyhow(line).cells) > max(l.index[0], 1), nil
	}
	rec, err = l.sep.nextRecord(t.src, isData)
	if errors.Is(err, io.EOF) {
		return rec, false, err
	}
	if err == nil && l.checkQuotes(rec) == nil {
		return rec, false, nil
	}
	first := rec.lines[0]
	t.src.unread(rec.laterLines())
	if !l.sep.isCharacter() {
		return record{line: first.Number, cells: []string{trim(first.Text)}}, true, nil
	}
	return l.sep.splitLiterally(first), true, nil
}

func (t *tableReader) add(rec record, keepsSpaces bool) {
	cells := rec.cells[:usedWidth(rec.cells)]
	for i, padded := range rec.padded {
		if keepsSpaces && padded != "" && i < len(cells) {
			cells[i] = strings.TrimSuffix(padded, "\x1a")
		}
	}
	t.widen(len(cells))
	t.Rows = append(t.Rows, cells)
}

func (t *tableReader) widen(width int) {
	for len(t.Headings) < width {
		t.Headings = append(t.Headings, "")
	}
}

// dropEmptyColumns removes those that a spreadsheet has saved beyond the last.
func (t *tableReader) dropEmptyColumns() {
	width := max(usedWidth(t.Headings), t.Key+1)
	for _, row := range t.Rows {
		width = max(width, len(row))
	}
	t.Headings = t.Headings[:width]
}

func (t *tableReader) readObjects(sample []Line) error {
	l, rows, err := objectLayout(t.wanted, sample)
	if err == nil && l.index == nil {
		err = errors.New("not a JSON object")
	}
	if err != nil {
		return t.src.errorAt(0, err)
	}
	if err := l.announce(t.src.name, rows, t.observer); err != nil {
		return err
	}
	places := map[string]int{}
	for line, ok := t.src.nextContent(); ok; line, ok = t.src.nextContent() {
		o, err := parseObject(line.Text)
		if err != nil {
			return t.src.errorAt(line.Number, err)
		}
		var row []string
		for _, key := range keysInOrder(line.Text) {
			if _, known := places[key]; !known {
				places[key] = len(t.Headings)
				t.Headings = append(t.Headings, key)
			}
			row = append(row, make([]string, max(places[key]+1-len(row), 0))...)
			row[places[key]] = o.cell(key)
		}
		t.Rows = append(t.Rows, row)
	}
	t.Key = places[l.header[l.index[0]]]
	return nil
}

// keysInOrder takes a line that parseObject has accepted.
func keysInOrder(text string) (keys []string) {
	decoder := json.NewDecoder(strings.NewReader(objectOf(text)))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		token, _ := decoder.Token() // Decode repeats any error.
		key, _ := token.(string)
		keys = append(keys, key)
		err = decoder.Decode(new(json.RawMessage))
	}
	return keys
}
