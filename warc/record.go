package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// Record is one record of an archive. Its header, and every string it returns,
// stay valid for ever. Its block can be read until the Reader moves on, and
// gives ErrStale after that unless the record came from Keep.
//
// A block of up to 8 MiB is in memory and can be read any number of times. Its
// checksum has passed, unless it shares a compressed member with later records.
// A larger block streams from the input: it can be read once, and the read that
// reaches its end reports any damage.
//
// A Record is not safe for concurrent use.
type Record struct {
	header      Header
	firstLine   string // as stored
	blankLine   string // that ends the header, as stored
	version     string
	size        int64
	offset      int64
	length      int64
	seekable    bool
	quirks      quirks
	maxBodySize int64

	data   []byte         // the block, or the start of a large one
	reader *Reader        // where a block is on loan from
	file   *disk.TempFile // holds a large block that was kept
	stale  bool

	streaming bool // the end is not yet verified
	err       error
	reported  bool // the caller has been given err

	response *Response
}

// Header returns the WARC header. That of an ARC record is made up from its
// header line.
func (r *Record) Header() *Header { return &r.header }

// Version returns the format of the record, such as "WARC/1.1" or "ARC/1".
func (r *Record) Version() string { return r.version }

// Type returns the record's type.
func (r *Record) Type() Type { return r.header.recordType() }

// ID returns WARC-Record-ID as it is stored, usually "<urn:uuid:...>".
func (r *Record) ID() string { return r.header.Get(fieldID) }

// URL returns WARC-Target-URI, without the angle brackets that some tools add.
func (r *Record) URL() string { return fieldvalue.Unbracket(r.header.Get(fieldURL)) }

// Date returns WARC-Date in UTC, or the zero time if it is absent or invalid.
func (r *Record) Date() time.Time {
	date, _ := parseDate(r.header.Get(fieldDate))
	return date
}

// Size returns the length of the block.
func (r *Record) Size() int64 { return r.size }

// Offset returns where the record starts in its file, counting stored
// (compressed) bytes. If the record is not Seekable, it is the offset of the
// compressed member in which the record starts.
func (r *Record) Offset() int64 { return r.offset }

// Seekable reports whether Offset and the length from Finish fetch exactly this
// record. They do not if it shares a compressed member with others, as in a
// file gzipped whole. For a block over 8 MiB the answer is final after Finish.
func (r *Record) Seekable() bool { return r.seekable }

// Finish reads to the end of the record, verifies it, and returns its stored
// length, which is 0 if the record is not Seekable. It can be called again,
// even after the Reader has moved on.
func (r *Record) Finish() (length int64, err error) {
	if r.streaming {
		r.reader.finishStream()
	}
	return r.length, r.failure()
}

func (r *Record) failure() error {
	if r.err != nil {
		r.reported = true
	}
	return r.err
}

// inMemory reports whether data is the whole block.
func (r *Record) inMemory() bool { return int64(len(r.data)) == r.size && !r.stale }

// Block returns a reader of the block from its start.
func (r *Record) Block() io.Reader { return &blockReader{rec: r} }

// AppendBlock appends the block to dst. It refuses one that is larger than
// ReaderOptions.MaxBodySize.
func (r *Record) AppendBlock(dst []byte) ([]byte, error) { return r.appendFrom(dst, 0) }

// lendBlock returns the block without copying it, valid until the Reader moves
// on.
func (r *Record) lendBlock() ([]byte, error) {
	if r.inMemory() {
		return r.data, nil
	}
	return r.AppendBlock(nil)
}

func (r *Record) appendFrom(dst []byte, from int64) ([]byte, error) {
	switch {
	case r.stale:
		return dst, ErrStale
	case r.size-from > r.maxBodySize:
		return dst, r.tooLarge("block")
	case r.inMemory():
		return append(dst, r.data[from:]...), nil
	}
	return appendAll(slices.Grow(dst, int(r.size-from)+1), &blockReader{rec: r, at: from})
}

func (r *Record) tooLarge(what string) error {
	return fmt.Errorf("%s %w of %d bytes (MaxBodySize)", what, ErrTooLarge, r.maxBodySize)
}

// appendAll returns dst as it was if reading fails.
func appendAll(dst []byte, src io.Reader) ([]byte, error) {
	out := dst
	for {
		if len(out) == cap(out) {
			out = slices.Grow(out, max(len(out)-len(dst), 4096))
		}
		n, err := src.Read(out[len(out):cap(out)])
		out = out[:len(out)+n]
		if errors.Is(err, io.EOF) {
			return out, nil
		} else if err != nil {
			return dst, err
		}
	}
}

// Keep returns a copy of the record that does not depend on the Reader. A block
// over 8 MiB goes to a temporary file, which lasts until the copy is garbage.
func (r *Record) Keep() (*Record, error) {
	if r.stale {
		return nil, ErrStale
	}
	file := r.file
	if file == nil && !r.inMemory() {
		var err error
		if file, err = spoolAll(r.Block(), r.reader.opts.TempDir); err != nil {
			return nil, err
		}
	}
	kept := r.copyWith(bytes.Clone(r.data))
	kept.file, kept.reader = file, nil
	return kept, nil
}

// lendCopy returns a copy of the record that outlasts Next, and goes stale when
// another is made or the Reader is reset.
func (r *Record) lendCopy() (*Record, error) {
	reader := r.reader
	if reader == nil || !r.inMemory() {
		return r.Keep()
	}
	reader.copyBuffer = append(reader.copyBuffer[:0], r.data...)
	lent := r.copyWith(slices.Clip(reader.copyBuffer))
	reader.lentCopy.expire()
	reader.lentCopy = lent
	return lent, nil
}

func (r *Record) copyWith(data []byte) *Record {
	c := *r
	c.header.added = slices.Clone(r.header.added)
	c.data, c.response = data, nil
	return &c
}

// expire takes back the block of a record, if there is one.
func (r *Record) expire() {
	if r == nil {
		return
	}
	if r.streaming {
		r.streaming, r.err = false, ErrStale
	}
	r.stale, r.data, r.reader = true, nil, nil
}

func spoolAll(src io.Reader, dir string) (*disk.TempFile, error) {
	file, err := disk.NewTempFile(dir)
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(file, src); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// blockReader reads a block from a given position.
type blockReader struct {
	rec *Record
	at  int64
}

// view returns some of the next bytes, in place or else read into scratch.
func (b *blockReader) view(scratch []byte) ([]byte, error) {
	switch rec := b.rec; {
	case rec.stale:
		return nil, ErrStale
	case b.at < int64(len(rec.data)):
		return rec.data[b.at:], nil
	case b.at == rec.size:
		if _, err := rec.Finish(); err != nil {
			return nil, err
		}
		return nil, io.EOF
	case rec.file != nil:
		n, err := rec.file.ReadAt(scratch[:min(int64(len(scratch)), rec.size-b.at)], b.at)
		return scratch[:n], err
	default:
		next := rec.reader.streamAt(b.at)
		if next == nil && rec.err == nil {
			return nil, ErrStale
		}
		return next, rec.failure()
	}
}

func (b *blockReader) Read(p []byte) (int, error) {
	next, err := b.view(p)
	n := copy(p, next)
	b.at += int64(n)
	return n, err
}

// WriteTo spares io.Copy its buffer.
func (b *blockReader) WriteTo(w io.Writer) (written int64, err error) {
	var scratch []byte
	if b.rec.file != nil {
		scratch = make([]byte, 128<<10)
	}
	for {
		next, err := b.view(scratch)
		if errors.Is(err, io.EOF) {
			return written, nil
		} else if err != nil {
			return written, err
		}
		n, err := w.Write(next)
		b.at, written = b.at+int64(n), written+int64(n)
		if err != nil {
			return written, err
		} else if n < len(next) {
			return written, io.ErrShortWrite
		}
	}
}
