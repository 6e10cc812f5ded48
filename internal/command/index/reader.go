package index

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/input/pass"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/warc"
)

// lineReader turns one file into lines.
type lineReader struct {
	*builder
	file     *pass.File
	filename string
	types    []warc.Type
	keep     func(*cdxindex.Capture) (bool, error)
	sorter   *shuffle.Lines
	buffer   []byte

	// held is the last capture, which waits for the metadata record that may follow.
	held   cdxindex.Capture
	heldID string
}

func (r *lineReader) read(ctx context.Context) error {
	err := r.file.Chosen(ctx, r.add)
	if errors.Is(err, cdxindex.ErrNotSeekable) {
		return account.Errorf("%w; `warcmill convert %s {output} NEW.warc.gz` compresses each record on its own", cdxindex.ErrNotSeekable, r.file.Label())
	}
	if err != nil {
		return err
	}
	return r.release()
}

// maxLabel is far more than Common Crawl's metadata records hold.
const maxLabel = 16 << 10

func (r *lineReader) add(rec *warc.Record) error {
	if rec.Type() == warc.TypeMetadata && rec.Size() <= maxLabel && r.heldID != "" && capture.Annotates(rec.Header(), r.heldID, r.held.URL) {
		addLabel(&r.held, capture.ReadFields(rec))
	}
	if r.types != nil && !slices.Contains(r.types, rec.Type()) {
		return nil
	}
	c, err := cdxindex.CaptureOf(rec)
	if errors.Is(err, cdxindex.ErrNotCapture) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := r.release(); err != nil {
		return err
	}
	c.Filename = r.filename
	r.held = c
	r.heldID = rec.ID()
	return nil
}

func (r *lineReader) release() error {
	if r.held.Key == "" {
		return nil
	}
	if kept, err := r.keep(&r.held); !kept || err != nil {
		return err
	}
	r.file.Log.Counters.Rows++
	r.buffer = r.encode(&r.held, r.buffer[:0])
	return r.sorter.Add(r.buffer)
}

// addLabel takes the charset and languages that Common Crawl detected.
func addLabel(c *cdxindex.Capture, fields *warc.Header) {
	if charset := fields.Get("charset-detected"); charset != "" {
		c.Charset = charset
	}
	if codes := capture.ParseLabel(fields.Get(capture.LabelField)); len(codes) > 0 {
		c.Languages = strings.Join(codes, ",")
	}
}
