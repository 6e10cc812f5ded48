package cmd

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
)

// byteSize is a flag such as 256MiB.
type byteSize int64

func (s *byteSize) Type() string { return "size" }

func (s *byteSize) String() string {
	if *s == 0 {
		return ""
	}
	if *s%1000 == 0 {
		return humanize.Bytes(uint64(*s))
	}
	return humanize.IBytes(uint64(*s))
}

func (s *byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt64 {
		return errors.New("expected a size such as 512MiB or 4GB")
	}
	*s = byteSize(n)
	return nil
}
