package unpack

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// MagicSize is how many bytes HasMagic needs.
const MagicSize = 4

// HasMagic reports whether start is the start of gzip or zstd data.
func HasMagic(start []byte) bool {
	format := Sniff(start)
	return format == Gzip && len(start) >= 2 || format == Zstd && len(start) >= MagicSize
}

// Text returns a reader of a list, an index or a table, with one layer of gzip
// or zstd undone if it has one. Unlike a Stream it knows no offsets, and stops
// at the first damage. It needs no closing.
func Text(src io.Reader) (*bufio.Reader, error) {
	const bufferSize = 256 << 10
	in := bufio.NewReaderSize(src, bufferSize)
	start, err := in.Peek(MagicSize)
	var decoded io.Reader
	switch {
	case err != nil && err != io.EOF: //nolint:errorlint // a wrapped EOF is a fault
		return nil, err
	case !HasMagic(start):
		return in, nil
	case Sniff(start) == Gzip:
		decoded, err = gzip.NewReader(in)
	default:
		// Without concurrency it starts no goroutine.
		decoded, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(decoded, bufferSize), nil
}
