package unpack

import (
	"errors"
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/decode/inflate"
)

// step is how far a fill runs ahead of what was asked for: enough to spread
// the cost of a system call, little enough to stay in cache.
const step = 128 << 10

// window is a sliding buffer over a stream.
type window struct {
	buf      []byte
	pos, end int   // buf[pos:end] is unread
	base     int64 // the stream position of buf[0]
}

// Bytes returns the unread bytes, which stay in place until the next fill.
func (w *window) Bytes() []byte { return w.buf[w.pos:w.end:w.end] }

// Discard consumes n of the unread bytes.
func (w *window) Discard(n int) { w.pos += n }

func (w *window) position() int64 { return w.base + int64(w.pos) }

// room returns buf up to a point that leaves space for n unread bytes. It
// preserves the last history bytes even if they are consumed. It slides only
// when that frees as much as it moves, so the cost stays linear.
func (w *window) room(n, history int) []byte {
	want := max(n-(w.end-w.pos), step)
	drop := max(min(w.pos, w.end-history), 0)
	kept := w.end - drop
	if kept == 0 || w.end+want > len(w.buf) {
		old := w.buf
		if drop < kept || kept+want > len(old) {
			w.buf = make([]byte, max(2*kept+want+step, len(old)+len(old)/4))
		}
		copy(w.buf, old[drop:w.end])
		w.pos, w.end, w.base = w.pos-drop, kept, w.base+int64(drop)
	}
	return w.buf[:w.end+want]
}

// SourceError is a failure to read the input, as opposed to damage in it.
type SourceError = inflate.SourceError

// HideEOF keeps a failure that wraps io.EOF, as those of net/http can, from
// passing for the end of the input.
func HideEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", err.Error(), io.ErrUnexpectedEOF)
	}
	return err
}

// storedReader reads the stored bytes of a file. It counts them, remembers a failure
// and lets the first bytes be looked at. Its Read returns data or an error, never both.
type storedReader struct {
	r      io.Reader
	ahead  []byte
	first  [4]byte
	served int64
	err    error
}

func (s *storedReader) peek() []byte {
	n, _ := io.ReadFull(s, s.first[:]) // s.err keeps the error
	s.ahead, s.served = s.first[:n], 0
	return s.ahead
}

func (s *storedReader) Read(p []byte) (n int, err error) {
	if len(s.ahead) > 0 {
		n = copy(p, s.ahead)
		s.ahead = s.ahead[n:]
	}
	for n == 0 && len(p) > 0 {
		if s.err != nil {
			return 0, s.err
		}
		n, s.err = inflate.ReadSome(s.r, p)
		if s.err != io.EOF { //nolint:errorlint // only a bare one is the end
			s.err = HideEOF(s.err)
		}
	}
	s.served += int64(n)
	return n, nil
}

// classify returns the source's failure in place of err, if there was one.
func (s *storedReader) classify(err error) error {
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return &SourceError{Err: s.err}
	}
	return err
}
