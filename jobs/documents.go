package jobs

import (
	"errors"
	"strings"

	"github.com/warcmill/warcmill/document"
	"github.com/warcmill/warcmill/jobs/internal/language"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// A textSource decides which pages have text, and with --documents makes text of those.
type textSource struct {
	// readers is nil without --documents.
	readers func(*mapreduce.Task) (*document.Reader, error)
}

func newTextSource(documents bool) textSource {
	if !documents {
		return textSource{}
	}
	newReader := func() (*document.Reader, error) { return new(document.Reader), nil }
	return textSource{mapreduce.PerWorker(newReader, (*document.Reader).Close)}
}

// pages returns plain without --documents. With it, a filter judges a document by its
// detected language.
func (s textSource) pages(spec *mapreduce.Spec, need page.Need, plain mapreduce.Source[*page.Page]) mapreduce.Source[*page.Page] {
	if s.readers == nil {
		return plain
	}
	spec.KeepsLabels = true
	judges := perWorker(language.Judge{})
	return mapreduce.PagesWithLanguages(need|page.Body|page.Language, func(t *mapreduce.Task, p *page.Page) ([]string, error) {
		d, _, err := s.open(t, p)
		if err != nil {
			return nil, err
		}
		if d.Format == "" || p.HasLanguageLabel() {
			return p.Languages()
		}
		verdict, err := judges(t).Of(p, []byte(d.Text))
		return strings.Fields(verdict.Language), err
	})
}

const notText = "not-text"

// open returns the reason why a page has no text, if it has none. The document is zero
// for any other page. It counts nothing, so a filter may call it too.
func (s textSource) open(t *mapreduce.Task, p *page.Page) (d document.Document, reason string, err error) {
	err = document.ErrUnknownFormat
	if s.readers != nil {
		reader, _ := s.readers(t) // only setup can fail
		d, err = reader.ReadPage(t.Context(), p)
	}
	switch {
	case err == nil:
	case errors.Is(err, document.ErrUnknownFormat) && (p.IsHTML() || p.IsText()):
	case errors.Is(err, document.ErrUnknownFormat):
		reason = notText
	case errors.Is(err, document.ErrEncrypted):
		reason = "encrypted-document"
	case errors.Is(err, document.ErrScanned):
		reason = "scanned-document"
	case errors.Is(err, document.ErrTruncated):
		reason = "truncated-document"
	case errors.Is(err, document.ErrUnavailable):
		return d, "", mapreduce.Fatal(err)
	default:
		return d, "", err
	}
	return d, reason, nil
}

// openAndCount also counts a document that was read, or that would have been.
func (s textSource) openAndCount(t *mapreduce.Task, p *page.Page) (d document.Document, reason string, err error) {
	d, reason, err = s.open(t, p)
	switch {
	case d.Truncated:
		t.Count("documents-salvaged", 1)
		t.Count("documents", 1)
	case d.Format != "" && d.Text == "":
		t.Count("documents-empty", 1)
		t.Count("documents", 1)
	case d.Format != "":
		t.Count("documents", 1)
	case s.readers == nil && document.Is(p):
		t.Count("documents-not-read", 1)
	}
	return d, reason, err
}

// skips counts a page without text as passed over, and reports that it did, or failed.
func (s textSource) skips(t *mapreduce.Task, p *page.Page) (bool, error) {
	_, reason, err := s.openAndCount(t, p)
	if reason != "" {
		t.Skip(reason)
	}
	return reason != "" || err != nil, err
}

// offer is for a job that also takes a page without text. It counts why a document has none.
func (s textSource) offer(t *mapreduce.Task, p *page.Page) error {
	_, reason, err := s.openAndCount(t, p)
	if reason != "" && reason != notText {
		t.Count(reason, 1)
	}
	return err
}
