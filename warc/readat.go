package warc

import (
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

var spareReaders = sync.Pool{New: func() any { return new(Reader) }}

// ReadAt returns the record that starts at offset in a file, as given by
// Record.Offset or an index. The record does not go stale. A block over 8 MiB
// streams from r. ReadAt is safe for concurrent use if r is.
func ReadAt(r io.ReaderAt, offset int64) (*Record, error) {
	if offset < 0 {
		return nil, fmt.Errorf("negative offset %d", offset)
	}
	reader := spareReaders.Get().(*Reader)
	reader.Reset(io.NewSectionReader(r, offset, math.MaxInt64-offset), &ReaderOptions{Offset: offset})
	rec, err := reader.readOne(r)
	if err == nil && !rec.inMemory() {
		return rec, nil
	}
	if err == nil {
		rec, err = rec.Keep()
	}
	reader.Reset(nil, nil)
	spareReaders.Put(reader)
	return rec, err
}

func (r *Reader) readOne(file io.ReaderAt) (*Record, error) {
	offset := r.opts.Offset
	r.started = true
	r.stream.Reset(r.src, offset)
	if offset == 0 {
		return r.Next()
	}
	if err := r.stream.UseDictionary(file); err != nil {
		return nil, unpack.HideEOF(err)
	}
	rec, err := r.Next()
	if err != nil || r.stream.Format() != unpack.Plain {
		return rec, err
	}
	// A compressed file may hold stretches of plain text, and the tail of an ARC
	// header line looks like a whole one.
	start, before := make([]byte, 4), []byte{'\n'}
	_, err = file.ReadAt(start, 0)
	if err == nil && rec.isARC() {
		_, err = file.ReadAt(before, offset-1)
	}
	if err != nil {
		return nil, unpack.HideEOF(err)
	}
	midLine := before[0] != '\n' && rec.Type() != TypeWarcinfo && (!strings.Contains(rec.URL(), ":") || !hasCommonScheme([]byte(rec.URL())))
	if rec.offset != offset || midLine || unpack.Sniff(start) != unpack.Plain {
		return nil, noRecordAt(offset, "")
	}
	return rec, nil
}
