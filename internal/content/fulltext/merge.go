package fulltext

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

var errRunDamaged = errors.New("a temporary file was not read back as it was written")

// A run is at one of its terms, and before that term's postings.
type run struct {
	number int
	src    *bufio.Reader
	term   []byte
}

// advance reports whether there is a further term.
func (r *run) advance() (ok bool, err error) {
	if _, err := r.src.Peek(1); errors.Is(err, io.EOF) {
		return false, nil
	}
	r.term, err = r.readSized(r.term)
	return err == nil, err
}

func (r *run) readSized(buffer []byte) ([]byte, error) {
	size, err := binary.ReadUvarint(r.src)
	if err != nil {
		return nil, err
	}
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	_, err = io.ReadFull(r.src, buffer)
	return buffer, err
}

// runHeap has first the run with the least term, and of several the one with the earliest pages.
type runHeap []*run

func compareRuns(a, b *run) int { return cmp.Or(bytes.Compare(a.term, b.term), a.number-b.number) }

// sink moves the first run down to its place.
func (h runHeap) sink() {
	for at, child := 0, 1; child < len(h); at, child = child, 2*child+1 {
		if child+1 < len(h) && compareRuns(h[child+1], h[child]) < 0 {
			child++
		}
		if compareRuns(h[at], h[child]) < 0 {
			return
		}
		h[at], h[child] = h[child], h[at]
	}
}

func (v *inverter) openRuns() (runs runHeap, err error) {
	bufferSize := min(max(v.memory/len(v.runEnds), 4<<10), 64<<10)
	var start int64
	for number, end := range v.runEnds {
		r := &run{number: number, src: bufio.NewReaderSize(io.NewSectionReader(v.file, start, end-start), bufferSize)}
		start = end
		ok, err := r.advance()
		if err != nil {
			return nil, err
		}
		if ok {
			runs = append(runs, r)
		}
	}
	slices.SortFunc(runs, compareRuns)
	return runs, nil
}

// finish merges the runs into a segment, whose bytes do not depend on where they were cut.
func (v *inverter) finish(dst *segmentWriter) error {
	if err := v.writeRun(); err != nil {
		return err
	}
	v.terms, v.tokens, v.places = nil, nil, nil
	runs, err := v.openRuns()
	if err != nil {
		return err
	}
	var postings []byte
	for len(runs) > 0 && dst.err == nil {
		r := runs[0]
		dst.setTerm(r.term)
		if postings, err = r.readSized(postings); err != nil {
			return err
		}
		if err := copyPostings(dst, postings); err != nil {
			return err
		}
		ok, err := r.advance()
		if err != nil {
			return err
		}
		if !ok {
			runs[0] = runs[len(runs)-1]
			runs = runs[:len(runs)-1]
		}
		runs.sink()
	}
	return dst.finish(v.rows, v.totals)
}

func copyPostings(dst *segmentWriter, postings []byte) error {
	id := 0
	for len(postings) > 0 {
		step, n := binary.Uvarint(postings)
		if n <= 0 {
			return errRunDamaged
		}
		positions, rest, ok := cutSized(postings[n:])
		if !ok {
			return errRunDamaged
		}
		id += int(step)
		dst.addPosting(id, positions)
		postings = rest
	}
	return nil
}
