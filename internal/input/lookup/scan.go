package lookup

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/content/keyrange"
	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/store"
)

// maxChecked is the largest file whose order is checked, which takes about 0.1 s.
const maxChecked = 256 << 20

// needsScan reports whether a local file is compressed or out of order, in which
// case bisection would miss lines.
func needsScan(name string) bool {
	if !store.IsLocal(name) {
		return false
	}
	f, err := os.Open(name)
	if err != nil {
		return false // the search will say why
	}
	defer f.Close()
	r := bufio.NewReaderSize(f, 256<<10)
	if magic, _ := r.Peek(unpack.MagicSize); unpack.HasMagic(magic) {
		return true
	}
	if info, err := f.Stat(); err != nil || info.Size() > maxChecked {
		return false
	}
	for last := []byte(nil); ; {
		line, err := r.ReadSlice('\n')
		if len(line) > 0 && bytes.Compare(line, last) < 0 || errors.Is(err, bufio.ErrBufferFull) {
			return true
		} else if err != nil {
			return false
		}
		last = append(last[:0], line...)
	}
}

// scan reads a whole file, and sorts what matches.
func (s *querySearch) scan(name string) accessPath {
	return accessPath{search: func(ctx context.Context, patterns ...cdxindex.Pattern) captures {
		return func(yield func(cdxindex.Capture, error) bool) {
			sorter := shuffle.NewLines(s.sortMemory(), s.Fetcher.TmpDir)
			defer sorter.Close()
			if !s.collect(ctx, name, keyrange.Of(patterns), sorter, func(err error) bool { return yield(cdxindex.Capture{}, err) }) {
				return
			}
			for line, err := range sorter.Drain(ctx) {
				var c cdxindex.Capture
				if err == nil {
					c, err = cdxindex.ParseLine(string(line))
				}
				if !yield(c, err) {
					return
				}
			}
		}
	}}
}

// collect adds the wanted lines of a file to sorter. Like report, it returns whether to go on.
func (s *querySearch) collect(ctx context.Context, name string, wanted keyrange.Set, sorter *shuffle.Lines, report func(error) bool) bool {
	r, err := s.CommonCrawl.Store.Open(ctx, name, 0, -1)
	if err != nil {
		return report(&cdxindex.HoleError{Part: name, Err: err})
	}
	defer r.Close()
	var line []byte
	first := true
	for c, err := range cdxindex.Read(r) {
		bad, isBadLine := errors.AsType[*cdxindex.LineError](err)
		switch {
		case ctx.Err() != nil:
			return false
		case isBadLine && first:
			return report(&cdxindex.HoleError{Part: name, Err: errors.New("it is not a CDXJ or CDX index")})
		case isBadLine:
			bad.Source = name
		case err != nil:
			err = &cdxindex.HoleError{Part: name, Err: err}
		case wanted.Holds(c.Key):
			line = c.AppendCDXJ(line[:0])
			err = sorter.Add(line)
		}
		first = false
		if err != nil && !report(err) {
			return false
		}
	}
	return true
}

func (s *querySearch) sortMemory() int64 { return max((128<<20)/int64(s.indexCount), 8<<20) }
