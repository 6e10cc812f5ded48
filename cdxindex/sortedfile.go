package cdxindex

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/warcmill/warcmill/internal/content/keyrange"
	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// NewSortedFile returns the Index in a CDXJ or CDX file whose lines are sorted
// bytewise. It is searched by bisection, or from the start if it is compressed.
// Disorder is a hole, but bisection sees only a sample of the lines. opts may be nil.
func NewSortedFile(name string, opts *IndexOptions) *Index {
	return &Index{&sortedFile{sortedText{name: name, opts: opts.orDefaults()}}}
}

type sortedFile struct{ sortedText }

// errStopped ends a search whose caller has had enough.
var errStopped = errors.New("stopped")

func (f *sortedFile) search(ctx context.Context, req request, out *results) {
	err := f.open(ctx)
	if err == nil {
		if unpack.HasMagic(f.head) {
			err = f.scan(ctx, req.keys, out)
		} else {
			err = f.bisect(ctx, req.keys, out)
		}
	}
	if err != nil && !errors.Is(err, errStopped) {
		out.hole(label(f.name), "", "", err)
	}
}

// checkFirst keeps a file of another kind from passing for an index without matches.
func (l layout) checkFirst(line string) error {
	if _, err := l.parse(line); err != nil || line[0] == '{' {
		return errors.New("it is not a CDXJ or CDX index")
	}
	return nil
}

func (f *sortedFile) bisect(ctx context.Context, wanted keyrange.Set, out *results) error {
	l := layout{source: label(f.name)}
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
	for _, s := range wanted {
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
			if c.take(); line >= s.Start && !out.line(l, line) {
				return errStopped
			}
		}
	}
	return c.checkRest(ctx)
}

// scan reads to the end, since only the checksum and the order of all lines
// show the answer to be right.
func (f *sortedFile) scan(ctx context.Context, wanted keyrange.Set, out *results) error {
	l := layout{source: label(f.name)}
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
		case wanted.Holds(line) && !out.line(l, line):
			return errStopped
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
		if r.buffer, err = r.text.read(r.ctx, r.next, maxChunk); err != nil {
			r.buffer = nil
			return 0, err
		}
		r.next += int64(len(r.buffer))
	}
	n = copy(p, r.buffer)
	r.buffer = r.buffer[n:]
	return n, nil
}
