package page

import (
	"io"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

func init() {
	lend.Payload = func(p lend.Page) ([]byte, error) { return p.(*Page).lendPayload() }
	lend.Head = func(p lend.Page, n int) ([]byte, error) { return p.(*Page).lendHead(n) }
	lend.AsDocument = func(p lend.Page, read func() (lend.Document, error)) (lend.Document, error) {
		return p.(*Page).convert(read)
	}
}

// A conversion is what package document has made of a page's payload.
type conversion struct {
	lend.Document
	text []byte
	err  error
	// isInUse says that the job in hand takes the page for the document's text.
	isInUse bool
}

func (p *Page) lendPayload() ([]byte, error) {
	if err := p.check(Body); err != nil {
		return nil, err
	}
	return p.content.Body()
}

func (p *Page) lendHead(n int) ([]byte, error) {
	if err := p.check(Body); err != nil {
		return nil, err
	}
	switch {
	case p.content.IsLoaded():
		body, err := p.content.Body()
		return body[:min(len(body), n)], err
	case p.rec.Size() > lend.MaxBlock:
		return nil, warc.ErrTooLarge
	}
	return io.ReadAll(io.LimitReader(p.content.BodyReader(), int64(n)))
}

func (p *Page) convert(read func() (lend.Document, error)) (lend.Document, error) {
	if p.converted == nil {
		d, err := read()
		p.converted = &conversion{Document: d, text: []byte(d.Text), err: err}
	}
	c := p.converted
	c.isInUse = c.err == nil
	p.wasEstimated = p.wasEstimated || c.isInUse
	return c.Document, c.err
}

// asDocument returns nil unless the page stands for the text of a document.
func (p *Page) asDocument() *conversion {
	if p.converted == nil || !p.converted.isInUse {
		return nil
	}
	return p.converted
}
