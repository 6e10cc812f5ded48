package indexer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/linesort"
	"github.com/warcmill/warcmill/internal/lookup"
	"github.com/warcmill/warcmill/internal/watjson/source"
	"github.com/warcmill/warcmill/warc"
)

// reader turns files into lines, one file after another.
type reader struct {
	*Indexer
	sorter  *linesort.Sorter
	keep    func(*cdxindex.Capture) (bool, error)
	records *warc.Reader
	buffer  []byte

	// held is the last capture, which waits for the metadata record that may follow.
	held   cdxindex.Capture
	heldID string
}

func newReader(x *Indexer, sorter *linesort.Sorter) *reader {
	r := &reader{Indexer: x, sorter: sorter, records: warc.NewReader(nil, nil)}
	if x.Filter != nil {
		r.keep = lookup.Judge(x.Filter, true)
	}
	return r
}

func (r *reader) read(ctx context.Context, f input.File) error {
	src, err := r.Opener.Open(ctx, f)
	if err != nil {
		return err
	}
	defer src.Close()
	r.records.Reset(src, &warc.ReaderOptions{TempDir: r.Opener.TmpDir})
	r.held = cdxindex.Capture{}
	filename, counted := r.filename(f), int64(0)
	for rec, err := range r.records.All() {
		if err == nil {
			err = r.add(rec, filename)
		}
		damage, isDamage := errors.AsType[*warc.DamageError](err)
		switch {
		case err == nil:
			r.Counts.Records.Add(1)
		case !isDamage:
			return err
		case r.Strict:
			return fmt.Errorf("damage at offset %d: %.500s (--strict)", damage.Offset, damage.Err.Error())
		default:
			r.Counts.Damaged.Add(1)
			r.OnDamage(f.Label(), damage.Offset, fmt.Sprintf("%.500s", damage.Err))
		}
		r.Counts.Bytes.Add(r.records.Offset() - counted)
		if counted = r.records.Offset(); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return r.release()
}

// maxLabel is far more than Common Crawl's metadata records hold.
const maxLabel = 16 << 10

func (r *reader) add(rec *warc.Record, filename string) (err error) {
	if rec.Type() == warc.TypeMetadata && rec.Size() <= maxLabel && r.heldID != "" && source.Annotates(rec.Header(), r.heldID, r.held.URL) {
		if r.buffer, err = rec.AppendBlock(r.buffer[:0]); err != nil {
			return err
		}
		addLabel(&r.held, warc.ParseFields(r.buffer))
	}
	c, err := cdxindex.Capture{}, cdxindex.ErrNotCapture
	if r.Types == nil || slices.Contains(r.Types, rec.Type()) {
		c, err = cdxindex.CaptureOf(rec)
	}
	if errors.Is(err, cdxindex.ErrNotCapture) {
		_, err = rec.Finish()
		return err
	}
	if err == nil {
		err = r.release()
		r.held, r.heldID = c, rec.ID()
		r.held.Filename = filename
	}
	return err
}

func (r *reader) release() error {
	if r.held.Key == "" {
		return nil
	}
	if r.keep != nil {
		if kept, err := r.keep(&r.held); !kept || err != nil {
			return err
		}
	}
	r.Counts.Chosen.Add(1)
	r.buffer = r.Spell(&r.held, r.buffer[:0])
	return r.sorter.Add(r.buffer)
}

// addLabel takes the charset and languages that Common Crawl detected.
func addLabel(c *cdxindex.Capture, fields *warc.Header) {
	if charset := fields.Get("charset-detected"); charset != "" {
		c.Charset = charset
	}
	if codes := source.ParseLabel(fields.Get(source.LabelField)); len(codes) > 0 {
		c.Languages = strings.Join(codes, ",")
	}
}
