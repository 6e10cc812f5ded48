package engine

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/warcmill/warcmill/internal/decode/inflate"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// boundary is an item at which one reader can stop and another start: a page
// or record that shares no gzip member with another. The kind is all that a reader of
// pages carries over from earlier records.
type boundary struct {
	offset int64
	kind   page.Kind
}

var endOfFile = boundary{offset: math.MaxInt64}

// piece is the items from one boundary up to the first at or after until.
type piece struct {
	// start is found by reading, unless begun is set beforehand.
	start, end boundary
	begun      bool
	until      int64
	// records counts those that a reader of pages passed between the two.
	records int64
}

// readPiece reads src, whose next byte is at offset in the file.
func (r *itemReader) readPiece(src *inputStream, offset int64, p *piece) error {
	readers := r.worker.readers(r.need())
	readers.Records.Reset(src, &warc.ReaderOptions{Offset: offset, TempDir: r.run.env.TmpDir})
	readers.Pages.Reset(readers.Records)
	r.stream = src
	if r.run.pipeline.Records {
		return handleAll(r, within(p, readers.Records.Next, func(*warc.Record) page.Kind { return 0 }, func() int64 { return 0 }), r.handleRecord)
	}
	err := handleAll(r, within(p, readers.Pages.Next, (*page.Page).Kind, readers.Pages.Records), r.handlePage)
	if errors.Is(err, errLimit) {
		p.records = readers.Pages.Records() // Under a limit, a file is one piece.
	}
	r.countRecords(p.records)
	return err
}

// within limits next to the piece. What comes before its start, damage
// included, belongs to the piece before it.
func within[T item](p *piece, next func() (T, error), kind func(T) page.Kind, passed func() int64) func() (T, error) {
	var before int64
	return func() (it T, err error) {
		for {
			it, err = next()
			at, isBoundary := endOfFile, errors.Is(err, io.EOF)
			if _, damaged := errors.AsType[*warc.DamageError](err); damaged {
				isBoundary = false
			} else if err == nil {
				at, isBoundary = boundary{it.Offset(), kind(it)}, it.Seekable()
			} else if !isBoundary {
				return it, err
			}
			if isBoundary && !p.begun {
				p.start, p.begun, before = at, true, passed()
			}
			if isBoundary && at.offset >= p.until {
				p.end, p.records = at, passed()-before
				return it, io.EOF
			}
			if p.begun {
				return it, err
			}
		}
	}
}

// findMember returns the offset of the first gzip member in src that starts
// like a WARC record, or -1. It may lie inside another record's body.
func (w *worker) findMember(src io.Reader, offset int64) int64 {
	if w.finder == nil {
		w.finder = new(inflate.Reader)
	}
	var head [1 << 10]byte
	for w.finder.Reset(src, offset); w.finder.Resync() == nil; {
		if w.finder.NextMember() != nil {
			continue
		}
		if n, _ := w.finder.Inflate(head[:], 0); bytes.HasPrefix(head[:n], []byte("WARC/")) {
			return w.finder.MemberOffset()
		}
	}
	return -1
}

const recordStart = "WARC/1."

// findRecord is findMember for a file that is not compressed.
func findRecord(src io.Reader, offset int64) int64 {
	for lines := bufio.NewReaderSize(src, 64<<10); ; {
		line, err := lines.ReadSlice('\n')
		if bytes.HasPrefix(line, []byte(recordStart)) {
			return offset
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return -1
		}
		offset += int64(len(line))
	}
}
