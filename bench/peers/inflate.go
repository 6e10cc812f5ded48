package main

import (
	"bufio"
	stdgzip "compress/gzip"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/warcmill/warcmill/internal/decode/inflate"
)

func init() {
	works["inflate-warcmill"] = inflateWarcmill
	works["inflate-klauspost"] = func(f *os.File) (int64, error) { return drain(gzip.NewReader(buffered(f))) }
	works["inflate-std"] = func(f *os.File) (int64, error) { return drain(stdgzip.NewReader(buffered(f))) }
}

// buffered spares a peer the small reads of its default buffer.
func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 128<<10) }

func drain(r io.Reader, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, r)
}

func inflateWarcmill(f *os.File) (total int64, err error) {
	var z inflate.Reader
	z.Reset(f, 0)
	buf := make([]byte, 1<<20)
	for {
		if err := z.NextMember(); errors.Is(err, io.EOF) {
			return total, nil
		} else if err != nil {
			return 0, err
		}
		for kept := 0; ; kept = copy(buf, buf[len(buf)-inflate.Window:]) {
			n, err := z.Inflate(buf, kept)
			total += int64(n - kept)
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return 0, err
			}
		}
	}
}
