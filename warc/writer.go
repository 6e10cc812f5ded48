package warc

import (
	"fmt"
	"io"
)

// Compression is how each record is compressed.
type Compression uint8

// The kinds of compression, for files named .warc.gz, .warc.zst and .warc.
const (
	Gzip Compression = iota
	Zstd
	Uncompressed
)

// WriterOptions adjusts a Writer. The zero value writes WARC 1.1 with a gzip
// member per record and SHA-1 digests.
type WriterOptions struct {
	// Version is "WARC/1.1" or "WARC/1.0". In 1.0, dates lose their fractions.
	// Records that are copied keep their own version.
	Version string

	Compression Compression

	// Level is 1 to 9 for gzip and 1 to 22 for zstd. The default is 6 and 3.
	Level int

	// Digest is "sha1", "sha256", "sha512", "md5" or "none".
	Digest string

	// Offset is the position in its file of the first byte written, for
	// appending. A FileWriter ignores it.
	Offset int64

	// TempDir is where records over 4 MiB wait to be written. The default is
	// os.TempDir.
	TempDir string
}

// Written describes a record that has been written.
type Written struct {
	// File is the final path of the file, if it comes from a FileWriter.
	File string
	// Offset and Length count stored bytes, as an index does.
	Offset, Length int64
	// Header is the header as written.
	Header *Header
}

// Writer writes records to a stream. It holds nothing back between calls, so it
// needs no flushing or closing. It is not safe for concurrent use.
//
// Nothing of a record is written until all of it has been read. So the Writer
// stays usable after it refuses a record or fails to read a block. A failure of
// the destination is final.
type Writer struct {
	dst      io.Writer
	encoder  *encoder
	offset   int64
	warcinfo string // the id of the last one
	err      error
}

// NewWriter returns a Writer to w. opts may be nil. Invalid options are reported
// by the first write.
func NewWriter(w io.Writer, opts *WriterOptions) *Writer {
	settings, err := newSettings(opts)
	return &Writer{dst: w, encoder: newEncoder(settings), offset: settings.Offset, err: err}
}

// Write completes a record and writes it. It refuses a header that lacks a
// field its type requires, has CR or LF in a value, or has a Content-Length
// that is not the length of the block.
func (w *Writer) Write(d *Draft) (Written, error) {
	written, err := w.write(func() (Written, error) { return w.encoder.draft(d, w.warcinfo) })
	if err == nil && written.Header.recordType() == TypeWarcinfo {
		w.warcinfo = written.Header.Get(fieldID)
	}
	return written, err
}

// Copy writes a record that was read. Its header and block stay the same byte
// for byte, but for changes made through Header and the correction of a wrong
// Content-Length. An ARC record becomes a WARC record, with digests. If a large
// record proves damaged, Copy returns the *DamageError and writes nothing.
func (w *Writer) Copy(rec *Record) (Written, error) {
	return w.write(func() (Written, error) { return w.encoder.copy(rec) })
}

// Offset returns where the next record will start.
func (w *Writer) Offset() int64 { return w.offset }

func (w *Writer) write(encode func() (Written, error)) (Written, error) {
	if w.err != nil {
		return Written{}, w.err
	}
	defer w.encoder.clear()
	written, err := encode()
	if err != nil {
		return Written{}, err
	}
	if err := w.encoder.writeTo(w.dst); err != nil {
		w.err = fmt.Errorf("write record at offset %d: %w", w.offset, err)
		return Written{}, w.err
	}
	written.Offset = w.offset
	w.offset += written.Length
	return written, nil
}
