package userlist

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
)

// rowReader reads the rows of a list whose layout it has found.
type rowReader struct {
	layout
	src    *lineReader
	tally  *Tally
	doubts doubts
	files  fileNames
	// takePlain, if set, may be given the domain of a row in place of yield.
	takePlain func(domain []byte)

	isBlocklist bool
	// blocked is what is left of the domains on blockedLine.
	blocked     []string
	blockedLine int
}

func (o Options) newRowReader(src *lineReader) *rowReader {
	return &rowReader{src: src, tally: o.NewTally(src.name), files: fileNames{}}
}

// readAll calls yield with each good row, until that returns false.
func (r *rowReader) readAll(o Options, columns []Column, yield func(Row) bool) error {
	src := r.src
	if err := r.begin(o, wanted{columns, o.Columns}); err != nil {
		return err
	}
	for !r.tally.Enough() {
		r.readPlainLines()
		row, err := r.next()
		// A failed read is the cause of whatever seemed wrong with the last line.
		if src.err != nil {
			return src.err
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			r.tally.Bad(row.Line, err)
		} else if row.Cells != nil && r.tally.Good() && !yield(row) {
			return nil
		}
	}
	r.doubts.warn(src.name, columns[0], o.observer())
	return r.tally.Finish()
}

// begin finds the layout, and passes over the titles and the header.
func (r *rowReader) begin(o Options, w wanted) (err error) {
	sample := r.src.sample()
	if r.src.err != nil {
		return r.src.err
	}
	if len(w.columns) == 1 && w.columns[0].isDomain && isBlocklist(sample) {
		r.isBlocklist = true
		return nil
	}
	var rows []record
	first, _ := (&lineReader{ahead: sample}).nextContent()
	if arrayStart.MatchString(first.Text) {
		return r.src.errorAt(0, errJSONArray)
	}
	if objectStart.MatchString(first.Text) {
		if r.layout, rows, err = objectLayout(w, sample); err != nil {
			return r.src.errorAt(first.Number, err)
		}
		if len(r.index) == 1 && r.isChosen(r.heading(r.index[0])) {
			r.chosenKey = r.heading(r.index[0])
		}
	} else {
		best, err := detect(r.src, sample, w)
		if err != nil {
			return err
		}
		best.checkTitles(r.tally)
		r.layout = best.layout
		rows = best.rows
	}
	// Without a header, the first rows may be among the comments.
	r.src.ahead = slices.DeleteFunc(r.src.ahead, func(line Line) bool {
		return line.Number < r.start && (r.header != nil || !r.sep.isRemark(line.Text))
	})
	return r.announce(r.src.name, rows, o.observer())
}

// next returns io.EOF, or a row with its line and maybe its fault. A row that is
// passed over has no cells.
func (r *rowReader) next() (Row, error) {
	if r.isBlocklist {
		return r.nextBlocked()
	}
	rec, err := r.nextRecord()
	row := Row{Line: rec.line}
	if err != nil {
		return row, err
	}
	if row.Cells, err = r.pick(rec); err != nil {
		return row, err
	}
	switch first := r.columns[0]; {
	case row.Cells == nil && !r.isHeader(rec):
		r.doubts.empty.add(rec.line)
	case row.Cells == nil:
	case first.Kind == Address && mayBeJoined(rec.cells[r.index[0]]):
		r.doubts.nested.add(rec.line)
	case first.isDomain && r.doubts.hasUnknownSuffix(rec.cells[r.index[0]], row.Cells[0]):
		r.doubts.unknown.add(rec.line)
	case first.Kind == Address && rec.bare && strings.TrimRight(row.Cells[0], `,;"`) != row.Cells[0]:
		r.doubts.trailing.add(rec.line)
	case first.Kind == FileName:
		row.Cells[0] = r.files.of(row.Cells[0], cmp.Or(cellAt(rec.padded, r.index[0]), row.Cells[0]))
	}
	return row, nil
}

func (r *rowReader) nextRecord() (record, error) {
	if r.objects {
		line, ok := r.src.nextContent()
		if !ok {
			return record{}, io.EOF
		}
		return r.readObject(line)
	}
	rec, err := r.sep.nextRecord(r.src, r.isData)
	if err == nil {
		err = r.checkQuotes(rec)
	}
	if err != nil {
		r.src.unread(rec.laterLines())
	}
	rec.cells = r.aligned(rec)
	return rec, err
}
