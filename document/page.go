package document

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Is reports whether a page's payload is a document. It goes by the bytes, or by the
// media types and the URL where it would have to load over 8 MiB to see those.
func Is(p *page.Page) bool {
	if p.Kind() != page.WARC {
		return false
	}
	head, err := lend.Head(p, headBytes)
	if err == nil && isContainer(trimStart(head)) {
		head, err = lend.Head(p, lend.MaxBlock)
	}
	if err != nil {
		return isLabelled(p)
	}
	return formatOf(head, isLabelled(p)) != ""
}

var endings = []string{".pdf", ".docx", ".pptx", ".xlsx", ".odt", ".ods", ".odp", ".epub"}

// isLabelled reports whether the server, the crawler or the URL says that p is a document.
func isLabelled(p *page.Page) bool {
	if p.IsHTML() && !strings.Contains(p.DetectedType(), "pdf") {
		return false
	}
	for _, word := range [...]string{"pdf", "epub", "officedocument", "opendocument"} {
		if strings.Contains(p.MediaType(), word) || strings.Contains(p.DetectedType(), word) {
			return true
		}
	}
	address, _, _ := strings.Cut(p.URL(), "?")
	return slices.Contains(endings, strings.ToLower(path.Ext(address)))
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
	labelled := isLabelled(p)
	head, err := lend.Head(p, headBytes)
	if err == nil && !labelled && !isContainer(trimStart(head)) && formatOf(head, false) == "" {
		return Document{}, ErrUnknownFormat
	}
	body, err := lend.Payload(p)
	_, isUnserved := errors.AsType[*page.UnservedError](err)
	switch {
	case err == nil:
	case isUnserved, errors.Is(err, warc.ErrStale):
		return Document{}, err
	case labelled, formatOf(head, false) != "":
		return Document{}, fmt.Errorf("the document cannot be loaded: %w", err)
	default: // A film that is too large to load is no broken document.
		return Document{}, ErrUnknownFormat
	}
	format := formatOf(body, labelled)
	if format == "" && labelled && p.Truncated() && !p.IsText() {
		return Document{}, ErrTruncated // Too little is left to tell its format.
	}
	return r.readAs(ctx, format, body)
}
