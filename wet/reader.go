// Package wet reads WET files, Common Crawl's plain text of each HTML page, and
// derives them from WARC files.
//
// A WET file is a WARC file of conversion records, so both directions wrap
// package warc. To treat WARC and WET input alike, use package page instead.
package wet

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/warc"
)

// ErrNotWET means that the input is an archive of another kind.
var ErrNotWET = errors.New("not a WET file")

// Record is the text of one page. It belongs to the caller.
type Record struct {
	ID        string    // of the response that the text comes from
	URL       string    // of the page
	Date      time.Time // of the capture
	Languages []string  // ISO 639-3 codes, the main one first; none before June 2020
	Text      string    // as stored, but always valid UTF-8; the title is usually the first line
	Offset    int64     // of this record in the WET file
}

// Reader reads the records of a WET file.
type Reader struct {
	src *warc.Reader
	err error
}

// NewReader returns a Reader of the WET file in r.
func NewReader(r *warc.Reader) *Reader { return &Reader{src: r} }

// Next returns the next page's text. Errors are those of [warc.Reader.Next]:
// io.EOF at the end, and after a [*warc.DamageError] it can be called again.
// The first capture or WAT record in the input ends it with [ErrNotWET].
func (r *Reader) Next() (*Record, error) {
	for r.err == nil {
		rec, err := r.src.Next()
		switch {
		case err != nil:
			return nil, err
		case capture.IsWET(rec):
			return read(rec)
		case capture.IsCapture(rec.Type()) || watjson.Holds(rec):
			r.err = fmt.Errorf("%w: it has a %s record at offset %d", ErrNotWET, rec.Type(), rec.Offset())
		}
	}
	return nil, r.err
}

// All iterates over what Next returns. It goes on after a [*warc.DamageError],
// and stops after any other error. It does not yield io.EOF.
func (r *Reader) All() iter.Seq2[*Record, error] { return capture.All(r.Next) }

func read(rec *warc.Record) (*Record, error) {
	text, err := capture.LendWETText(rec)
	if err != nil {
		return nil, capture.AsDamage(rec, err)
	}
	return &Record{
		ID:        rec.Header().Get("WARC-Refers-To"),
		URL:       rec.URL(),
		Date:      rec.Date(),
		Languages: capture.WETLabel(rec),
		Text:      string(text),
		Offset:    rec.Offset(),
	}, nil
}
