package page

import (
	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

// looksPast reports whether a label is sought after rec. A large record would have
// to be copied for nothing: Common Crawl, whose label it is, stores at most 5 MiB.
func (r *Reader) looksPast(rec *warc.Record) bool {
	return r.src != nil && r.need&Language != 0 && rec.Size() <= lend.MaxBlock
}

// keepForLabel copies a record if findLabel is going to read past it.
func (r *Reader) keepForLabel(rec *warc.Record) (*warc.Record, error) {
	if !r.looksPast(rec) {
		return rec, nil
	}
	held, err := lend.Copy(rec)
	return held.(*warc.Record), err
}

// findLabel reads the record after a page, or after its request where that
// comes second. Any other record, and any error, is left for Next.
func (r *Reader) findLabel(p *Page) []string {
	for range 2 {
		if r.ahead, r.aheadErr = r.src.Next(); r.aheadErr != nil {
			return nil
		}
		t, header := r.ahead.Type(), r.ahead.Header()
		if p.kind == WAT {
			if !watjson.Holds(r.ahead) || r.ahead.Size() > lend.MaxBlock || r.docAhead.Read(r.ahead, true) != nil {
				return nil
			}
			header = r.docAhead.WARCHeader.Header()
			t = warc.Type(header.Get("WARC-Type"))
		}
		if t != warc.TypeRequest && (t != warc.TypeMetadata || !capture.Annotates(header, p.ID(), p.url)) {
			return nil
		}
		rec := r.ahead
		r.ahead = nil
		r.records++
		switch {
		case t == warc.TypeRequest:
		case p.kind == WAT:
			return capture.ParseLabel(r.docAhead.Fields().Get(capture.LabelField))
		default:
			return capture.ReadLabel(rec)
		}
	}
	return nil
}
