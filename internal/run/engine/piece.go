package engine

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/warcmill/warcmill/internal/decode/lend"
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
	// hasOwnDictionary reports whether a zstd dictionary has replaced the one that the file starts with.
	// No reader could start after that, so the piece goes on to the end of the file.
	hasOwnDictionary func() bool
	// isGuess makes the piece give up there, since the dictionary may lie before its start.
	isGuess bool
}

// readPiece reads src, whose next byte is at offset in the file.
func (r *itemReader) readPiece(src *inputStream, offset int64, p *piece) error {
	readers := r.worker.readers(r.need())
	stored, dictionary := io.Reader(src), r.packing.dictionary
	if offset > 0 && len(dictionary) > 0 {
		stored, offset = io.MultiReader(bytes.NewReader(dictionary), src), offset-int64(len(dictionary))
	}
	readers.Records.Reset(stored, &warc.ReaderOptions{Offset: offset, TempDir: r.run.env.TmpDir})
	p.hasOwnDictionary = func() bool { return lend.Dictionaries(readers.Records) > min(len(dictionary), 1) }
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
			switch {
			case !p.hasOwnDictionary():
			case p.isGuess:
				p.begun = false
				return it, io.EOF
			default:
				p.until = endOfFile.offset
			}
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
