package cdxindex

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// NewSortedFile returns the Index in a CDXJ or CDX file whose lines are sorted
// bytewise. It is searched by bisection, or from the start if it is compressed.
// Lines out of order give a *HoleError, but bisection sees only a sample of them.
// opts may be nil.
func NewSortedFile(name string, opts *IndexOptions) *Index {
	return &Index{&sortedFile{sortedText{name: name, opts: opts.orDefaults()}}}
}

type sortedFile struct{ sortedText }

func (f *sortedFile) search(ctx context.Context, q *query) {
	err := f.open(ctx)
	if err == nil && unpack.HasMagic(f.head) {
		err = f.scan(ctx, q)
	} else if err == nil {
		err = f.bisect(ctx, q)
	}
	if err != nil {
		q.hole(label(f.name), "", "", err)
	}
}

// checkFirst keeps a file of another kind from passing for an index without matches.
func (l layout) checkFirst(line string) error {
	if _, err := l.parse(line); err != nil || line[0] == '{' {
		return errors.New("it is not a CDXJ or CDX index")
	}
	return nil
}

func (f *sortedFile) bisect(ctx context.Context, q *query) error {
	l := layout{file: label(f.name)}
	header, _, _ := bytes.Cut(f.head, []byte{'\n'})
	l.readHeader(string(header))
	c := &cursor{text: &f.sortedText, chunk: probeSize}
	first, err := c.peek(ctx)
	if err != nil {
		return unlessEOF(err)
	}
	if err := l.checkFirst(first); err != nil {
		return err
	}
	if err := f.sampleOrder(ctx, position(first)); err != nil {
		return err
	}
	for _, s := range q.keys {
		if err := c.seek(ctx, s.Start); err != nil {
			return err
		}
		for {
			line, err := c.peek(ctx)
			if err != nil {
				return unlessEOF(err)
			}
			if line >= s.End {
				break
			}
			c.take()
			if line >= s.Start && !q.yield(l.parse(line)) {
				return nil
			}
		}
	}
	return c.checkRest(ctx)
}

// scan reads to the end, since only the checksum and the order of all lines
// show the answer to be right.
func (f *sortedFile) scan(ctx context.Context, q *query) error {
	l := layout{file: label(f.name)}
	last := ""
	for line, err := range l.lines(&rangeReader{ctx: ctx, text: &f.sortedText}) {
		if err == nil && last == "" {
			err = l.checkFirst(line)
		}
		switch {
		case err != nil:
			return err
		case position(line) < last:
			return errUnsorted(last, position(line))
		case q.keys.Holds(line) && !q.yield(l.parse(line)):
			return nil
		}
		last = position(line)
	}
	return nil
}

// rangeReader reads a whole file, a chunk at a time.
type rangeReader struct {
	ctx    context.Context
	text   *sortedText
	buffer []byte
	next   int64
}

func (r *rangeReader) Read(p []byte) (n int, err error) {
	if len(r.buffer) == 0 {
		if r.next >= r.text.size {
			return 0, io.EOF
		}
		data, err := r.text.read(r.ctx, r.next, maxChunk)
		if err != nil {
			return 0, err
		}
		r.buffer = data
		r.next += int64(len(data))
	}
	n = copy(p, r.buffer)
	r.buffer = r.buffer[n:]
	return n, nil
}
