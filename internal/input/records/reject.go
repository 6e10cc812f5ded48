package records

import (
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/warc"
)

// Reject is the filter's verdict. A revisit without its original is a fault, since
// it could not be read by itself.
func (s *Stored) Reject(f *filter.Filter, rec *warc.Record, rawRevisits bool) (reason string, err error) {
	f = f.In(s.File)
	capture := listedRecord{filter.OfRecord(rec), s.Languages}
	if s.IsJoined {
		return f.Reject(filter.AsRevisit(capture))
	}
	if rec.Type() != warc.TypeRevisit || rawRevisits {
		return f.Reject(capture)
	}
	reason, err = f.RejectOrphan(capture)
	if reason == "" && err == nil {
		err = NoOriginal(rec.URL())
	}
	return reason, err
}

// listedRecord has the languages of its index row.
type listedRecord struct {
	filter.Capture
	languages string
}

func (r listedRecord) Languages() ([]string, error) {
	if r.languages == "" {
		return r.Capture.Languages()
	}
	return filter.OfRow(&filter.Row{Languages: r.languages}).Languages()
}
