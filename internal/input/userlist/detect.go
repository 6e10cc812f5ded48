package userlist

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/warcmill/warcmill/internal/account"
)

// maxTitleRows is how many rows may stand above the header or the first value.
const maxTitleRows = 20

// A candidate is one way to understand a list's first lines.
type candidate struct {
	layout
	titles []record // what it passes over
	rows   []record
	valid  int // rows that give values
}

type detector struct {
	wanted
	src     *lineReader
	seps    []separator
	records map[separator][]record
	// doubtful has a heading with no valid row under it, which may be a title.
	doubtful *candidate
}

// detect tries every separator and header row on the sample. The candidate that
// makes sense of the most rows wins, unless another is as good.
func detect(src *lineReader, sample []Line, w wanted) (*candidate, error) {
	d := detector{src: src, wanted: w, seps: []separator{wholeLine, "\t", ",", ";", "|"}, records: map[separator][]record{}}
	if len(d.columns) > 1 {
		d.seps = append(d.seps, anySpace)
	}
	if len(sample) > 0 {
		// Excel's own way to name the separator.
		if sep, ok := strings.CutPrefix(strings.Trim(sample[0].Text, `"`), "sep="); ok && len(sep) == 1 {
			d.seps, sample = []separator{separator(sep)}, sample[1:]
		}
	}
	sample = d.uncommentHeader(sample)
	for _, sep := range d.seps {
		d.records[sep] = sep.records(sample)
	}
	best, err := d.withHeader()
	if best == nil && err == nil {
		best, err = d.withoutHeader()
	}
	return best, err
}

// records splits a sample. A line that cannot be split gives a record of one
// cell that no column accepts; its error comes when the line is read.
func (sep separator) records(sample []Line) (records []record) {
	src := &lineReader{ahead: sample}
	for {
		rec, err := sep.nextRecord(src, func(Line) (bool, error) { return false, nil })
		if errors.Is(err, io.EOF) {
			return records
		}
		if err != nil {
			src.unread(rec.laterLines())
			rec = record{line: rec.line, cells: []string{sample[rec.line-sample[0].Number].Text + "\x00"}}
		}
		records = append(records, rec)
	}
}

// uncommentHeader finds a header such as "# filename,length,offset", without
// which columns would be taken in the wrong order.
func (d *detector) uncommentHeader(sample []Line) []Line {
	for i, line := range sample {
		text, ok := strings.CutPrefix(trim(line.Text), "#")
		if !ok && text != "" {
			break
		}
		for _, sep := range d.seps {
			rec, _ := sep.split(Line{Text: text}, &lineReader{})
			index, err := d.find(rec.cells)
			if err != nil {
				continue
			}
			index = index[:d.positional()]
			isWhole := len(index) > 1 && !slices.Contains(index, -1) && (sep != anySpace || len(rec.cells) == len(index))
			// A column of row numbers is often headed #.
			isNumbered := sep.isCharacter() && strings.HasPrefix(text, string(sep))
			if isWhole || isNumbered || sep.isCharacter() && len(rec.cells) > 1 && slices.ContainsFunc(rec.cells, d.isChosen) {
				sample = slices.Clone(sample)
				sample[i].Text = text
				return sample
			}
		}
	}
	return sample
}

func (c *candidate) score() *candidate {
	for _, rec := range c.rows {
		if c.accepts(rec) {
			c.valid++
		}
	}
	return c
}

// startsWithRow reports whether the first row is valid, even if the sample ends inside it.
func (c *candidate) startsWithRow() bool {
	if len(c.rows) == 0 || !c.sep.isCharacter() {
		return false
	}
	first := c.rows[0]
	if text, isCut := strings.CutSuffix(first.cells[0], "\x00"); isCut {
		first = c.sep.splitAnyhow(Line{Number: first.line, Text: text})
	}
	return c.accepts(first)
}

// withHeader returns the best candidate that has a header row, if any has.
func (d *detector) withHeader() (best *candidate, err error) {
	for _, sep := range d.seps {
		records := d.records[sep]
		for i, rec := range records[:min(len(records), maxTitleRows+1)] {
			l := layout{wanted: d.wanted, sep: sep, width: len(rec.cells), header: rec.cells, headings: rec.cells, start: rec.line + 1}
			if (sep == wholeLine) != (l.width == 1) && len(d.seps) > 1 || sep == wholeLine && strings.ContainsAny(rec.cells[0], ",;\t|") {
				continue
			}
			l.index, err = d.find(rec.cells)
			if errors.Is(err, errTwice) {
				return nil, d.src.errorAt(rec.line, err)
			}
			if err != nil || slices.ContainsFunc(rec.cells, func(cell string) bool { return l.isValue(cell) && resemblesValue(cell) && !d.isChosen(cell) }) {
				continue
			}
			if sep == anySpace {
				l.headerSpans = rec.spans()
			}
			c := (&candidate{layout: l, titles: records[:i], rows: records[i+1:]}).score()
			if c.valid == 0 && len(c.rows) > 0 && filled(rec.cells) == 1 {
				d.doubtful = c
				continue
			}
			// The lines of a long quoted text must not outvote the table that holds it.
			if i == 0 && filled(rec.cells) > 1 && c.startsWithRow() {
				return c, nil
			}
			if best == nil || c.valid > best.valid || c.valid == best.valid && c.start > best.start {
				best = c
			}
		}
	}
	// Sorting a plain list moves its heading down among the values.
	if best != nil && best.sep == wholeLine {
		if first := slices.IndexFunc(best.titles, best.accepts); first >= 0 {
			best.start, best.titles = best.titles[first].line, best.titles[:first]
		}
	}
	return best, nil
}

// withoutHeader returns the best candidate that goes by content or position.
func (d *detector) withoutHeader() (*candidate, error) {
	var candidates []*candidate
	for _, sep := range d.seps {
		candidates = append(candidates, d.guesses(sep)...)
	}
	// A position that the user gave settles both the place and that this is a table.
	chosen := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.sep == wholeLine || c.index[0] != d.position() })
	if len(chosen) > 0 {
		candidates = chosen
	}
	if len(candidates) == 0 {
		return d.fallback()
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return b.valid - a.valid })
	best := candidates[0]
	for _, other := range candidates[1:] {
		switch {
		case other.sep == best.sep && other.valid*2 > best.valid:
			return nil, d.ambiguous(best, "columns %s and %s could both be the %s", best.describe(best.index[0]), other.describe(other.index[0]), d.columns[0].Name)
		case best.sep != wholeLine || other.valid < best.valid || other.start != best.start:
		case other.divided() < len(other.rows):
		case !slices.ContainsFunc(other.rows, func(rec record) bool { return filled(rec.cells) > 1 }):
			return other, nil // a spreadsheet's empty columns
		default:
			return nil, d.ambiguous(best, "%q could separate columns or be part of the %s", other.sep, d.columns[0].Name)
		}
	}
	// If the headings are not recognised, the order of the columns is unknown.
	if n := len(best.titles); len(d.columns) > 1 && n > 0 && filled(best.titles[n-1].cells) == filled(best.rows[0].cells) && best.width > 1 {
		last := best.titles[n-1]
		if _, err := d.find(last.cells); err != nil && !slices.ContainsFunc(last.cells, resemblesValue) {
			return nil, d.src.errorAt(last.line, err)
		}
	}
	return best, nil
}

// divided counts the rows that have more than one cell.
func (c *candidate) divided() (n int) {
	for _, rec := range c.rows {
		if len(rec.cells) > 1 {
			n++
		}
	}
	return n
}

func (d *detector) ambiguous(c *candidate, format string, args ...any) error {
	if len(d.chosen) > 0 {
		return d.src.errorAt(0, d.noSuchColumn(c.headings))
	}
	doubt := fmt.Sprintf(format, args...)
	return d.src.errorAt(c.start, account.Errorf("%s: choose a column with {list-column}, or add a header row that names one %q", doubt, d.columns[0].Name))
}

// guesses returns the candidates without a header under which some row is valid.
func (d *detector) guesses(sep separator) (candidates []*candidate) {
	records := d.records[sep]
	places := 1
	if len(d.columns) == 1 {
		for _, rec := range records {
			places = min(max(places, len(rec.cells)), maxColumns)
		}
	}
	for place := range places {
		c := &candidate{layout: d.inOrder(sep, place)}
		if len(d.columns) == 1 {
			c.width = maxColumns
		}
		first := slices.IndexFunc(records[:min(len(records), maxTitleRows+1)], c.accepts)
		if first < 0 {
			continue
		}
		c.titles, c.rows, c.start = records[:first], records[first:], records[first].line
		if len(d.columns) == 1 {
			c.width = len(c.rows[0].cells)
			// A comma in a few URLs does not make a table.
			if sep != d.seps[0] && (c.width == 1 || c.divided()*2 <= len(c.rows)) {
				continue
			}
		}
		if first > 0 && c.width > 1 && len(records[first-1].cells) == c.width && !slices.ContainsFunc(records[first-1].cells, isWebAddress) {
			c.headings = records[first-1].cells
		}
		candidates = append(candidates, c.score())
	}
	return candidates
}

func (d *detector) inOrder(sep separator, first int) layout {
	l := layout{wanted: d.wanted, sep: sep, width: d.positional(), index: slices.Repeat([]int{-1}, len(d.columns))}
	for i := range l.width {
		l.index[i] = first + i
	}
	return l
}

// positional counts the columns that a list without a header row can have.
func (d *detector) positional() int {
	if i := slices.IndexFunc(d.columns, func(c Column) bool { return c.ByName }); i >= 0 {
		return i
	}
	return len(d.columns)
}

// fallback is for a sample without a valid row. Unless the sample is empty, it
// returns an error, or a candidate whose rows give one when they are read.
func (d *detector) fallback() (*candidate, error) {
	if d.doubtful != nil {
		return d.doubtful, nil
	}
	sep := d.seps[0]
	if len(d.records[sep]) == 0 {
		return &candidate{layout: d.inOrder(sep, 0)}, nil
	}
	for _, other := range d.seps {
		if records := d.records[other]; len(records) > 0 && len(records[0].cells) > len(d.records[sep][0].cells) && (other != anySpace || sep == wholeLine) {
			sep = other
		}
	}
	c := &candidate{layout: d.inOrder(sep, 0)}
	first := d.records[sep][0]
	isWords := !slices.ContainsFunc(first.cells, addressLike.MatchString)
	if isWords && len(first.cells) > 1 && len(d.chosen) > 0 && len(d.columns) == 1 {
		return nil, d.src.errorAt(0, d.noSuchColumn(first.cells))
	}
	if len(d.columns) > 1 && len(first.cells) > d.positional() || isWords && max(len(d.columns), len(first.cells)) > 1 {
		if _, err := d.find(first.cells); err != nil {
			return nil, d.src.errorAt(first.line, err)
		}
	}
	c.start = first.line // reading from there gives that row's own error
	return c, nil
}

// checkTitles takes a row for bad, and not for a title, if it may be a value with a typing error.
func (c *candidate) checkTitles(tally *Tally) {
	for _, title := range c.titles {
		_, err := c.pick(title)
		switch {
		case c.accepts(title) && slices.ContainsFunc(title.cells, resemblesValue):
			err = fmt.Errorf("this looks like data, but the header row is below it, on line %d", c.start-1)
		case c.header != nil && c.sep != wholeLine, !slices.ContainsFunc(title.cells, resemblesValue):
			continue
		case err == nil:
			continue
		case len(c.columns) == 1 && slices.Equal(title.cells, c.headings) && !addressLike.MatchString(c.heading(c.index[0])):
			continue // Headings such as "target" and "shop" are top-level domains too.
		}
		if strings.HasSuffix(title.cells[0], "\x00") {
			err = errOpenQuote
		}
		tally.Bad(title.line, fmt.Errorf("%w (if the line is a title, put # before it)", err))
	}
}

var addressLike = regexp.MustCompile(`^(\S*|\P{Lu}*)(://|[\pL\d]\.+\pL\pL)`)

// resemblesValue reports whether a cell is a top-level domain or has a URL,
// host or file name in it, other than late in a sentence.
func resemblesValue(cell string) bool {
	suffix, known := publicsuffix.PublicSuffix(cell)
	return known && suffix == cell || addressLike.MatchString(cell)
}
