package table

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// bufferSize is how much text collects before it is written.
const bufferSize = 64 << 10

// lineBuffer collects whole lines, so that no write ends in the middle of one.
type lineBuffer struct {
	w   io.Writer
	buf []byte
}

func (b *lineBuffer) drainIfFull() error {
	if len(b.buf) < bufferSize {
		return nil
	}
	return b.drain()
}

func (b *lineBuffer) drain() error {
	if len(b.buf) == 0 {
		return nil
	}
	_, err := b.w.Write(b.buf)
	b.buf = b.buf[:0]
	return err
}

// A lineEncoder is a text format in which no row depends on another.
type lineEncoder interface {
	appendRow(dst []byte, row []Cell) []byte
}

type lineWriter struct {
	lineBuffer
	encoder    lineEncoder
	compressor io.Closer // nil for plain text
}

func newLineWriter(w io.Writer, compression string, header []byte, encoder lineEncoder) (Writer, error) {
	lw := &lineWriter{lineBuffer: lineBuffer{w: w, buf: header}, encoder: encoder}
	switch compression {
	case "gz":
		gz := gzip.NewWriter(w)
		lw.w, lw.compressor = gz, gz
	case "zst":
		// Tasks already run on every core, and one goroutine gives the same bytes on any machine.
		zw, err := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(2<<20))
		if err != nil {
			return nil, err
		}
		lw.w, lw.compressor = zw, zw
	}
	return lw, nil
}

func (w *lineWriter) Write(row []Cell) error {
	w.buf = w.encoder.appendRow(w.buf, row)
	return w.drainIfFull()
}

func (w *lineWriter) Flush() error {
	if w.compressor != nil {
		return nil
	}
	return w.drain()
}

func (w *lineWriter) Close() error {
	if err := w.drain(); err != nil || w.compressor == nil {
		return err
	}
	return w.compressor.Close()
}
