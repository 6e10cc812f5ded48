package document

import (
	"context"
	"errors"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Is reports whether a page's payload is a document. It goes by the bytes, or by the
// media types where it would have to load a record of over 8 MiB to see those.
func Is(p *page.Page) bool {
	if p.Kind() != page.WARC {
		return false
	}
	body, err := lend.Payload(p, lend.MaxBlock)
	if err != nil {
		return isLabelled(p)
	}
	return formatOf(body) != ""
}

func isLabelled(p *page.Page) bool {
	for _, mediaType := range [...]string{p.MediaType(), p.DetectedType()} {
		for _, prefix := range [...]string{"application/pdf", "application/epub", "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."} {
			if strings.HasPrefix(mediaType, prefix) {
				return true
			}
		}
	}
	return false
}

// ReadPage reads the document that is a page's payload, which needs [page.Body].
//
// If that succeeds, the page is one of plain text for the rest of the job's function:
// its Text, MainText, Markdown, Title, About and Truncated are the document's. Jobs
// that share a page read its document only once.
func (r *Reader) ReadPage(ctx context.Context, p *page.Page) (Document, error) {
	read, err := lend.AsDocument(p, func() (lend.Document, error) {
		d, err := r.readPayload(ctx, p)
		return lend.Document(d), err
	})
	return Document(read), err
}

func (r *Reader) readPayload(ctx context.Context, p *page.Page) (Document, error) {
	body, err := lend.Payload(p, lend.NoLimit)
	_, isUnserved := errors.AsType[*page.UnservedError](err)
	switch {
	case err == nil:
	case isUnserved, errors.Is(err, warc.ErrStale), isLabelled(p):
		return Document{}, err
	default: // A film that is too large to load is no broken document.
		return Document{}, ErrUnknownFormat
	}
	d, err := r.Read(ctx, body)
	if errors.Is(err, ErrUnknownFormat) && isLabelled(p) && p.Truncated() && !p.IsHTML() {
		return d, ErrTruncated // Too little is left to tell its format.
	}
	d.Truncated = d.Truncated || err == nil && p.Truncated()
	return d, err
}
