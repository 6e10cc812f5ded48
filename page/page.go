package page

import (
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

// Page is one capture. Methods that return an error read its content: they fail
// with [warc.ErrStale] once the Reader has moved on, and with an
// [*UnservedError] if its Kind lacks that content. The other methods, and every
// result already returned, stay valid for ever.
//
// A Page is not safe for concurrent use.
type Page struct {
	kind   Kind
	rec    *warc.Record
	reader *Reader // nil once the page is stale
	url    string
	label  []string // the crawler's languages

	content capture.Content // of a WARC page
	wat     *watHead        // of a WAT page
	row     *lend.Row       // of a Row, which has no record and no reader

	hasText  bool
	text     []byte
	textErr  error
	document *goquery.Document
	// hasMainText says that the reader holds the main text.
	hasMainText bool
	converted   *conversion
	// wasEstimated says that the job in hand has asked for main text or the like.
	wasEstimated bool
	// The scans hold what was found, for a second caller.
	anchorScan, linkScan, imageLinkScan scan

	// labelWasAhead says that the label is from a later record, and hidesLabel that the
	// job in hand would not have had it looked for.
	labelWasAhead, hidesLabel bool
	// isShared says that another job is yet to read the page.
	isShared bool
}

// Kind returns the format that the page was read from.
func (p *Page) Kind() Kind { return p.kind }

// Type returns the type of the original record: response, resource or revisit.
// WET and rows do not say, and give response.
func (p *Page) Type() warc.Type {
	switch p.kind {
	case WAT:
		return p.wat.Type
	case WET, Row:
		return warc.TypeResponse
	}
	return p.rec.Type()
}

// ID returns the id of the original record, which joins a WARC file to its WAT
// and WET.
func (p *Page) ID() string {
	switch p.kind {
	case WAT:
		return p.wat.ID
	case Row:
		return p.row.ID
	case WET:
		if id := p.rec.Header().Get("WARC-Refers-To"); id != "" {
			return id
		}
	}
	return p.rec.ID()
}

// URL returns the URL that was fetched.
func (p *Page) URL() string { return p.url }

// Host returns the [Host] of the page's URL.
func (p *Page) Host() string { return weburl.Host(p.url) }

// Domain returns the [RegisteredDomain] of the page's host.
func (p *Page) Domain() string { return weburl.Domain(p.Host()) }

// Date returns the time of capture in UTC, or the zero time.
func (p *Page) Date() time.Time {
	switch p.kind {
	case WAT:
		return p.wat.Date
	case Row:
		return p.row.Date
	}
	return p.rec.Date()
}

// IP returns the address of the server, or "".
func (p *Page) IP() string {
	switch p.kind {
	case WAT:
		return p.wat.IP
	case Row:
		return ""
	}
	return p.rec.Header().Get("WARC-IP-Address")
}

// Digest returns the payload digest that the crawler recorded, such as
// "sha1:3I42...", or "".
func (p *Page) Digest() string {
	switch p.kind {
	case WAT:
		return p.wat.Digest
	case Row:
		return p.row.Digest
	case WET:
		return ""
	}
	return p.rec.Header().Get("WARC-Payload-Digest")
}

// Status returns the HTTP status, or 0 if there is none, as for a resource
// record and in WET.
func (p *Page) Status() int {
	switch {
	case p.kind == WAT:
		return p.wat.status
	case p.content.Response != nil:
		return p.content.Response.Status()
	}
	return 0
}

// Header returns the HTTP response header, which is empty if there is none.
func (p *Page) Header() *warc.Header {
	switch {
	case p.kind == WAT:
		if p.wat.header == nil {
			p.wat.header = p.wat.headerJSON.Header()
		}
		return p.wat.header
	case p.content.Response != nil:
		return p.content.Response.Header()
	}
	return new(warc.Header)
}

// MediaType returns the declared Content-Type in lower case and without
// parameters, or "". It can be wrong; [Page.IsHTML] looks further.
func (p *Page) MediaType() string {
	if p.kind == WAT {
		return fieldvalue.MediaType(p.wat.ContentType)
	}
	return p.content.MediaType()
}

// DetectedType returns the media type that the crawler found the payload to have,
// in the form of [Page.MediaType], or "" if it noted none.
func (p *Page) DetectedType() string {
	switch p.kind {
	case WAT:
		return fieldvalue.MediaType(p.wat.DetectedType)
	case Row:
		return ""
	}
	return capture.DetectedType(p.rec)
}

// IsHTML reports whether the page is read as HTML. In WARC the media type and
// the first bytes decide, so a PDF served as text/html is not HTML, and an
// unlabelled page is. If first asked of a stale page, the media type alone does.
func (p *Page) IsHTML() bool { return p.class() == capture.HTML }

// IsText reports whether the page is plain text, as every WET page is, and every
// row that has text.
func (p *Page) IsText() bool { return p.class() == capture.Text }

func (p *Page) class() capture.Class {
	if p.asDocument() != nil {
		return capture.Text
	}
	switch p.kind {
	case WAT:
		return p.wat.class
	case WET:
		return capture.Text
	case Row:
		return p.rowClass()
	}
	return p.content.Class()
}

// Truncated reports whether the payload is probably incomplete: the crawler
// says so, it is the first of several segments, it has exactly the size of one of
// Common Crawl's limits (1 MiB and 5 MiB), or it ends before its stated length
// or, in WARC, before its encoding does. A stale page knows the last only if it was
// read. WET files from package wet mark such pages, and Common Crawl's do not: ask
// for [Truncation] to have those refused.
func (p *Page) Truncated() bool {
	switch {
	case p.kind == WAT:
		return p.wat.isTruncated()
	case p.kind == Row:
		return p.row.Truncated
	case p.asDocument() != nil && p.converted.Truncated:
		return true
	case p.content.Response != nil:
		return p.content.Response.Truncated()
	}
	return capture.IsTruncated(p.rec)
}

// IsCrawlerRecord reports whether the crawler made this capture and did not fetch
// it: a log, a DNS answer, or the text or screenshot of another page. Jobs pass
// over these.
func (p *Page) IsCrawlerRecord() bool { return capture.IsCrawlersOwn(p.url) }

// Offset returns where the page's record starts in the file being read. For a
// [Row] it is the row's number.
func (p *Page) Offset() int64 {
	if p.kind == Row {
		return p.row.Offset
	}
	return p.rec.Offset()
}

// Seekable reports whether Offset fetches the page's record; see
// [warc.Record.Seekable].
func (p *Page) Seekable() bool { return p.kind != Row && p.rec.Seekable() }

// Finish verifies that the page's record is whole, and returns its stored
// length; see [warc.Record.Finish]. Call it last: a record over 8 MiB cannot be
// read afterwards. Damage that it returns is not returned by Next again.
func (p *Page) Finish() (length int64, err error) {
	if p.kind == Row {
		return 0, nil
	}
	if err := p.keepIfShared(); err != nil {
		return 0, err
	}
	return p.rec.Finish()
}

// Host returns the host of a URL in lower case, without port or credentials,
// and in Punycode if it is international. A URL without one gives "".
func Host(url string) string { return weburl.Host(url) }

// RegisteredDomain returns the domain under which a host is registered, by the
// Public Suffix List: example.co.uk for www.example.co.uk. Private suffixes
// count, so each site on github.io is a domain. An IP address is its own.
func RegisteredDomain(host string) string { return weburl.Domain(host) }
