// Package httpbody removes chunking and compression from archived HTTP bodies.
// Crawlers often store a decoded body under the original headers, so a header
// only says what to look for, and the bytes decide.
package httpbody

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// Lookahead is how much of a body IsChunked should be shown.
const Lookahead = 64 << 10

// MaxCodings bounds the layers of compression that are removed.
const MaxCodings = 4

// ErrLimit means that a body decompresses to more than Encoding.Limit.
var ErrLimit = errors.New("decompressed body exceeds the limit")

// Encoding says what to remove from a body.
type Encoding struct {
	Chunked bool     // as found by IsChunked
	Codings []Coding // as claimed, in the order applied
	Limit   int64    // on the output of each layer of compression
}

var (
	buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 2*trialInput) }}
	streams = sync.Pool{New: func() any { return new(unpack.Stream) }}
)

// Reader yields a decoded body. One that is cut or corrupt ends in io.EOF after
// what decodes of it. The only other errors are ErrLimit and the source's own.
type Reader struct {
	out      io.Reader
	encoding Encoding
	source   errorKeeper
	cut      bool
	err      error
	buffers  []*bufio.Reader
	streams  []*unpack.Stream
}

// NewReader returns a Reader of body.
func NewReader(body io.Reader, encoding Encoding) *Reader {
	return &Reader{source: errorKeeper{r: body}, encoding: encoding}
}

// Cut reports, after io.EOF, whether the body ended before its encoding did.
func (r *Reader) Cut() bool { return r.cut }

func (r *Reader) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	if r.out == nil {
		r.open()
	}
	if n, err = r.out.Read(p); err != nil {
		r.finish(err)
	}
	return n, r.err
}

func (r *Reader) open() {
	r.out = &r.source
	if r.encoding.Chunked {
		r.out = &layer{r: &dechunker{in: r.buffered()}, owner: r, left: 1<<63 - 1}
	}
	for i := len(r.encoding.Codings) - 1; i >= 0; i-- {
		in := r.buffered()
		r.out = in
		start, _ := in.Peek(trialInput) // an error comes again with the next read
		if unpack.HasMagic(start) {
			stream := streams.Get().(*unpack.Stream)
			r.streams = append(r.streams, stream)
			stream.Reset(in, 0)
			r.out = &layer{r: members{stream}, owner: r, left: r.encoding.Limit}
		} else if open := guess(r.encoding.Codings[i], start); open != nil {
			decoder, err := open(in)
			r.out = &layer{r: decoder, owner: r, left: r.encoding.Limit, err: err}
		}
	}
}

func (r *Reader) buffered() *bufio.Reader {
	b := buffers.Get().(*bufio.Reader)
	b.Reset(r.out)
	r.buffers = append(r.buffers, b)
	return b
}

func (r *Reader) finish(err error) {
	if errors.Is(err, io.EOF) {
		// The source may report damage only at its end.
		_, _ = io.Copy(io.Discard, &r.source)
	}
	if r.err == nil {
		r.err = err
	}
	if r.source.err != nil && !errors.Is(r.source.err, io.EOF) {
		r.err = r.source.err
	}
	for _, b := range r.buffers {
		b.Reset(nil)
		buffers.Put(b)
	}
	for _, s := range r.streams {
		streams.Put(s)
	}
	r.buffers, r.streams = nil, nil
}

// errorKeeper remembers a reader's error, which decoders may hide or reword.
type errorKeeper struct {
	r   io.Reader
	err error
}

func (w *errorKeeper) Read(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.r.Read(p)
	}
	return n, w.err
}

// layer limits a decoder's output, and turns its failure into an early end.
type layer struct {
	r     io.Reader
	owner *Reader
	left  int64
	err   error
}

func (l *layer) Read(p []byte) (n int, err error) {
	if l.err == nil {
		n, l.err = l.r.Read(p)
	}
	l.left -= int64(n)
	if l.left < 0 {
		l.owner.err = ErrLimit
		l.err = ErrLimit
		return 0, ErrLimit
	}
	if l.err != nil && !errors.Is(l.err, io.EOF) {
		l.owner.cut, l.err = true, io.EOF
	}
	return n, l.err
}

// members ignores junk after a whole member, as browsers do.
type members struct{ s *unpack.Stream }

func (m members) Read(p []byte) (int, error) {
	n, err := m.s.Read(p)
	if err != nil && m.s.Offset() > 0 && m.s.MemberStart() == 0 {
		err = io.EOF
	}
	return n, err
}
