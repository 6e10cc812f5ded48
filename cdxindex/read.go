package cdxindex

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// maxLine leaves room for the longest URL that a record's header can hold.
const maxLine = 16 << 20

var errLongLine = errors.New("a line is longer than 16 MiB, so this is no index")

// Read yields the captures of a CDXJ or CDX file, which may be compressed with
// gzip or zstd and need not be sorted. It goes on after a *LineError, and stops
// after any other error.
func Read(r io.Reader) iter.Seq2[Capture, error] {
	return func(yield func(Capture, error) bool) {
		var l layout
		for line, err := range l.lines(r) {
			var c Capture
			if err == nil {
				c, err = l.parse(line)
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

// lines yields the lines that should be captures, and reads the header.
func (l *layout) lines(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		r, err := unpack.Text(r)
		if err != nil {
			yield("", err)
			return
		}
		scanner := bufio.NewScanner(r)
		scanner.Buffer(make([]byte, 64<<10), maxLine)
		number := 0
		// After a failed read, the Scanner still yields the half line that it has.
		for scanner.Scan() && scanner.Err() == nil {
			line := scanner.Text()
			number++
			if number == 1 {
				l.readHeader(line)
			}
			line = content(line)
			if line != "" && !yield(line, nil) {
				return
			}
		}
		err = scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			err = errLongLine
		}
		if err != nil {
			yield("", fmt.Errorf("after line %d: %w", number, err))
		}
	}
}
