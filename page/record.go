package page

import (
	"errors"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/warc"
)

// ErrNotCapture means that a record holds no page, as a request or warcinfo
// record does not.
var ErrNotCapture = errors.New("the record is not a capture")

// RecordOptions adjusts [FromRecord].
type RecordOptions struct {
	// Languages are the crawler's label, as ISO 639-3 codes. An index row has
	// them, where a file has them in a record after the page.
	Languages []string
	// Reader lends its buffers and its Need, which saves time over many records.
	// It is reset, so the page that it gave before goes stale.
	Reader *Reader
}

// FromRecord returns the page in a single record, such as one that was fetched by
// its offset. Its content can be read for as long as the record's can. opts may
// be nil. Other errors than [ErrNotCapture] are those of [Reader.Next].
func FromRecord(rec *warc.Record, opts *RecordOptions) (*Page, error) {
	if opts == nil {
		opts = &RecordOptions{}
	}
	r := opts.Reader
	if r == nil {
		r = &Reader{}
	}
	r.Reset(nil)
	p, err := r.open(rec)
	switch {
	case err != nil:
		return nil, err
	case r.kind != 0 && !r.kind.Serves(r.need):
		return nil, &UnservedError{Kind: r.kind, Need: r.need}
	case p == nil:
		return nil, ErrNotCapture
	}
	if label := capture.CleanLabel(opts.Languages); len(label) > 0 {
		p.label = label
	}
	p.reader = r
	r.current = p
	return p, nil
}
