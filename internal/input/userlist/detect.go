package userlist

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// maxTitleRows is how many rows may stand above the header or the first value.
const maxTitleRows = 20

// A reading is one way to understand a list's first lines.
type reading struct {
	layout
	titles []record // what it passes over
	rows   []record
	valid  int // rows that give values
}

type detector struct {
	src     *source
	columns []Column
	seps    []separator
	records map[separator][]record
	// doubtful has a heading with no valid row under it, which may be a title.
	doubtful *reading
}

// detect tries every separator and header row on the sample. The reading that
// makes sense of the most rows wins, unless another is as good.
func detect(src *source, sample []Line, columns []Column) (layout, error) {
	d := detector{src: src, columns: columns, seps: []separator{wholeLine, "\t", ",", ";", "|"}, records: map[separator][]record{}}
	if len(columns) > 1 {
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
	if err != nil {
		return layout{}, err
	}
	return best.layout, d.checkTitles(best)
}

// records splits a sample. A line that cannot be split gives a record of one
// cell that no column accepts; its error comes when the line is read.
func (sep separator) records(sample []Line) (records []record) {
	src := &source{ahead: sample}
	for {
		rec, err := sep.nextRecord(src)
		if errors.Is(err, io.EOF) {
			return records
		}
		if err != nil {
			at := rec.line - sample[0].Number
			rec.cells, src.ahead = []string{sample[at].Text + "\x00"}, sample[at+1:]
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
			rec, _ := sep.split(Line{Text: text}, &source{})
			index, err := findColumns(d.columns, rec.cells)
			if err == nil && len(index) > 1 && !slices.Contains(index, -1) && (sep != anySpace || len(rec.cells) == len(index)) {
				sample = slices.Clone(sample)
				sample[i].Text = text
				return sample
			}
		}
	}
	return sample
}

func (r *reading) accepts(rec record) bool {
	cells, err := r.pick(rec)
	return cells != nil && err == nil
}

func (r *reading) score() *reading {
	for _, rec := range r.rows {
		if r.accepts(rec) {
			r.valid++
		}
	}
	return r
}

// withHeader returns the best reading that has a header row, if any has.
func (d *detector) withHeader() (best *reading, err error) {
	for _, sep := range d.seps {
		records := d.records[sep]
		for i, rec := range records[:min(len(records), maxTitleRows+1)] {
			l := layout{columns: d.columns, sep: sep, width: len(rec.cells), header: rec.cells, start: rec.line + 1}
			if (sep == wholeLine) != (l.width == 1) && len(d.seps) > 1 || sep == wholeLine && strings.ContainsAny(rec.cells[0], ",;\t|") {
				continue
			}
			if l.index, err = findColumns(d.columns, rec.cells); errors.Is(err, errTwice) {
				return nil, d.src.errorAt(rec.line, err)
			}
			if err != nil || slices.ContainsFunc(rec.cells, func(c string) bool { return l.isValue(c) && resemblesValue(c) }) {
				continue
			}
			r := (&reading{layout: l, titles: records[:i], rows: records[i+1:]}).score()
			if r.valid == 0 && len(r.rows) > 0 && filled(rec.cells) == 1 {
				d.doubtful = r
				continue
			}
			if best == nil || r.valid > best.valid || r.valid == best.valid && r.start > best.start {
				best = r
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

// withoutHeader returns the best reading that goes by content or position.
func (d *detector) withoutHeader() (*reading, error) {
	var readings []*reading
	for _, sep := range d.seps {
		readings = append(readings, d.guesses(sep)...)
	}
	if len(readings) == 0 {
		return d.hopeless()
	}
	slices.SortStableFunc(readings, func(a, b *reading) int { return b.valid - a.valid })
	best := readings[0]
	for _, other := range readings[1:] {
		switch {
		case other.sep == best.sep && other.valid*2 > best.valid:
			return nil, d.ambiguous(best, "columns %d and %d could both be the %s", best.index[0]+1, other.index[0]+1, d.columns[0].Name)
		case best.sep != wholeLine || other.valid < best.valid || other.start != best.start:
		case other.divided() < len(other.rows):
		case !slices.ContainsFunc(other.rows, func(rec record) bool { return filled(rec.cells) > 1 }):
			return other, nil // a spreadsheet's empty columns
		default:
			return nil, d.ambiguous(best, "%q could separate columns or be part of the %s", other.sep, d.columns[0].Name)
		}
	}
	// Under headings that mean nothing to us, the order of columns is unknown.
	if n := len(best.titles); len(d.columns) > 1 && n > 0 && filled(best.titles[n-1].cells) == filled(best.rows[0].cells) && best.width > 1 {
		last := best.titles[n-1]
		if _, err := findColumns(d.columns, last.cells); err != nil && !slices.ContainsFunc(last.cells, resemblesValue) {
			return nil, d.src.errorAt(last.line, err)
		}
	}
	return best, nil
}

// divided counts the rows that have more than one cell.
func (r *reading) divided() (n int) {
	for _, rec := range r.rows {
		if len(rec.cells) > 1 {
			n++
		}
	}
	return n
}

func (d *detector) ambiguous(r *reading, format string, args ...any) error {
	return d.src.errorAt(r.start, fmt.Errorf("%s: add a header row that names a column %q", fmt.Sprintf(format, args...), d.columns[0].Name))
}

// guesses returns the readings without a header under which some row is valid.
func (d *detector) guesses(sep separator) (readings []*reading) {
	const maxColumns = 100
	records := d.records[sep]
	places := 1
	if len(d.columns) == 1 {
		for _, rec := range records {
			places = min(max(places, len(rec.cells)), maxColumns)
		}
	}
	for place := range places {
		r := &reading{layout: d.inOrder(sep, place)}
		if len(d.columns) == 1 {
			r.width = maxColumns
		}
		first := slices.IndexFunc(records[:min(len(records), maxTitleRows+1)], r.accepts)
		if first < 0 {
			continue
		}
		r.titles, r.rows, r.start = records[:first], records[first:], records[first].line
		if len(d.columns) == 1 {
			// A comma in a few URLs does not make a table.
			if r.width = len(r.rows[0].cells); sep != d.seps[0] && (r.width == 1 || r.divided()*2 <= len(r.rows)) {
				continue
			}
		}
		readings = append(readings, r.score())
	}
	return readings
}

func (d *detector) inOrder(sep separator, first int) layout {
	l := layout{columns: d.columns, sep: sep, width: len(d.columns)}
	for i := range d.columns {
		l.index = append(l.index, first+i)
	}
	return l
}

// hopeless explains a sample that has no valid row, unless it has no rows.
func (d *detector) hopeless() (*reading, error) {
	if d.doubtful != nil {
		return d.doubtful, nil
	}
	sep := d.seps[0]
	if len(d.records[sep]) == 0 {
		return &reading{layout: d.inOrder(sep, 0)}, nil
	}
	for _, other := range d.seps {
		if records := d.records[other]; len(records) > 0 && len(records[0].cells) > len(d.records[sep][0].cells) && (other != anySpace || sep == wholeLine) {
			sep = other
		}
	}
	r := &reading{layout: d.inOrder(sep, 0)}
	first := d.records[sep][0]
	if len(d.columns) > 1 && (len(first.cells) > len(d.columns) || !slices.ContainsFunc(first.cells, resemblesValue)) {
		if _, err := findColumns(d.columns, first.cells); err != nil {
			return nil, d.src.errorAt(first.line, err)
		}
	}
	r.start = first.line // reading from there gives that row's own error
	return r, nil
}

// checkTitles refuses to pass over a row that may be a value with a typing error.
func (d *detector) checkTitles(r *reading) error {
	for _, title := range r.titles {
		_, err := r.pick(title)
		switch {
		case r.accepts(title) && slices.ContainsFunc(title.cells, resemblesValue):
			err = fmt.Errorf("this looks like data, but the header row is below it, on line %d", r.start-1)
		case r.header != nil && r.sep != wholeLine, !slices.ContainsFunc(title.cells, resemblesValue):
			continue
		case err == nil:
			continue
		}
		if strings.HasSuffix(title.cells[0], "\x00") {
			err = errOpenQuote
		}
		return d.src.errorAt(title.line, fmt.Errorf("%w (if the line is a title, put # before it)", err))
	}
	return nil
}

var addressLike = regexp.MustCompile(`^(\S*|\P{Lu}*)(://|[\pL\d]\.+\pL\pL)`)

// resemblesValue reports whether a cell is a top-level domain or has a URL,
// host or file name in it, other than late in a sentence.
func resemblesValue(cell string) bool {
	suffix, known := publicsuffix.PublicSuffix(cell)
	return known && suffix == cell || addressLike.MatchString(cell)
}
