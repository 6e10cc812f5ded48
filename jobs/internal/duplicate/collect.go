package duplicate

import (
	"bytes"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// Collector puts pages into buckets. It holds the memory that is reused from page
// to page.
type Collector struct {
	// AppendText gives the text to compare. If it is nil, only digests are compared.
	AppendText func(*page.Page, []byte) ([]byte, error)

	text []byte
	sketcher
}

// Collect emits a page to the bucket of its digest, and to those of its sketch.
func (c *Collector) Collect(t *mapreduce.Task, p *page.Page, emit func(Bucket, Entry)) (err error) {
	var s sketch
	if c.AppendText != nil && (p.IsHTML() || p.IsText()) {
		if c.text, err = c.AppendText(p, c.text[:0]); err != nil {
			return err
		}
		var ok bool
		s, ok = c.sketch(c.text)
		if !ok {
			t.Count("too-short-to-compare", 1)
		}
	}
	digest, err := digestOf(p)
	if err != nil {
		return err
	} else if digest == "" {
		t.Skip("no-digest")
		return nil
	}
	id := t.ItemID()
	emit(Bucket{Digest: digest}, Entry{ID: id, Pages: []pageInfo{{p.ID(), p.URL(), p.Date(), digest, t.Location()}}})
	if s == (sketch{}) {
		return nil
	}
	entry := Entry{ID: id, Hashes: []fingerprint{s.hash}, Digest: xxhash.Sum64String(digest)}
	for _, key := range s.keys {
		if key != 0 {
			emit(Bucket{Key: key}, entry)
		}
	}
	return nil
}

// digestOf returns the recorded digest if it has the usual form, and else computes
// that form, so that archives of different crawlers can be compared.
func digestOf(p *page.Page) (digest string, err error) {
	digest = p.Digest()
	isUsual := strings.HasPrefix(digest, fieldvalue.SHA1Label) && len(digest) == fieldvalue.SHA1Length
	var payload []byte
	switch {
	case isUsual || p.Kind() == page.WAT:
		return digest, nil
	case p.Kind() == page.WET:
		payload, err = p.AppendText(nil)
	default:
		payload, err = p.Body()
	}
	if err != nil {
		return "", err
	}
	digest, _, err = fieldvalue.SHA1(bytes.NewReader(payload))
	return digest, err
}
