package httpbody

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxSizeLine bounds a chunk's size line, extensions included.
const maxSizeLine = 1024

// sizeLine parses the line that starts a chunk, and returns its length. That
// is 0 if b ends before the line does, and -1 if it is no such line.
func sizeLine(b []byte) (size int64, n int) {
	b = b[:min(len(b), maxSizeLine)]
	for ; n < len(b) && size < 1<<56; n++ {
		if c := b[n]; '0' <= c && c <= '9' {
			size = size<<4 | int64(c-'0')
		} else if lower := c | 0x20; 'a' <= lower && lower <= 'f' {
			size = size<<4 | int64(lower-'a'+10)
		} else {
			break
		}
	}
	rest := bytes.TrimLeft(b[n:], " \t\r")
	if len(b) > 0 && n == 0 || len(rest) > 0 && rest[0] != '\n' && rest[0] != ';' {
		return 0, -1
	}
	if end := bytes.IndexByte(b, '\n'); end >= 0 || len(b) < maxSizeLine {
		return size, end + 1
	}
	return 0, -1
}

// nextSizeLine is sizeLine after the line end that closes a chunk.
func nextSizeLine(b []byte) (size int64, n int) {
	rest := bytes.TrimPrefix(b, []byte("\r"))
	if len(rest) == 0 {
		return 0, 0
	}
	if rest[0] != '\n' {
		return 0, -1
	}
	size, n = sizeLine(rest[1:])
	if n > 0 {
		n += len(b) - len(rest) + 1
	}
	return size, n
}

// IsChunked reports whether a body that begins with start is really chunked.
func IsChunked(start []byte) bool {
	size, n := sizeLine(start)
	if n <= 0 {
		return false
	}
	rest := start[n:]
	switch {
	case size == 0:
		line, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte("\n"))
		return len(line) == 0 || bytes.IndexByte(line, ':') > 0 && bytes.HasSuffix(rest, []byte("\r\n\r\n"))
	case size >= int64(len(rest)):
		// With only one line to go by, it has to be exactly right.
		return len(rest) > 0 && start[n-2] == '\r'
	}
	_, n = nextSizeLine(rest[size:])
	return n >= 0
}

// FirstData returns start without the size line that a chunked body begins with.
func FirstData(start []byte, chunked bool) []byte {
	if !chunked {
		return start
	}
	_, n := sizeLine(start)
	return start[max(n, 0):]
}

// dechunker removes chunk framing. Where the framing breaks down it passes on
// the rest as it is.
type dechunker struct {
	in      *bufio.Reader
	left    int64
	started bool
	raw     bool
	err     error // io.EOF after the last chunk, io.ErrUnexpectedEOF if there is none
}

func (d *dechunker) Read(p []byte) (int, error) {
	if d.left == 0 && !d.raw && d.err == nil {
		d.nextChunk()
	}
	if d.err != nil {
		return 0, d.err
	}
	if d.raw {
		return d.in.Read(p)
	}
	n, err := d.in.Read(p[:min(int64(len(p)), d.left)])
	d.left -= int64(n)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (d *dechunker) nextChunk() {
	next, _ := d.in.Peek(maxSizeLine + 2) // a failure looks like a cut here, and Reader reports it
	parse := nextSizeLine
	if !d.started {
		parse, d.started = sizeLine, true
	}
	size, n := parse(next)
	switch {
	case n < 0:
		d.raw = true
	case n == 0 && string(bytes.TrimSpace(next)) != "0":
		d.err = io.ErrUnexpectedEOF
	case size == 0:
		d.err = io.EOF
	default:
		d.left = size
		_, _ = d.in.Discard(n) // already buffered
	}
}
