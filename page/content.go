package page

import (
	"bytes"
	"io"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/warc"
)

func (p *Page) check(need Need) error {
	switch {
	case p.isStale():
		return errStale
	case !p.kind.Serves(need):
		return &UnservedError{Kind: p.kind, Need: need}
	}
	return nil
}

var errStale error = staleError{}

// staleError is warc.ErrStale without its advice to call Keep.
type staleError struct{}

func (staleError) Error() string { return "page is read after its reader has moved on" }
func (staleError) Unwrap() error { return warc.ErrStale }

// html returns a WARC page in UTF-8 if it is HTML, and the charset it was in.
func (p *Page) html() (html []byte, charset string, err error) {
	if !p.IsHTML() {
		return nil, "", nil
	}
	return p.content.UTF8(&p.reader.decoder)
}

// Title returns the text of <title> with whitespace collapsed, or "".
func (p *Page) Title() (string, error) {
	if err := p.check(Title); err != nil {
		return "", err
	}
	if p.kind == Row {
		return string(p.row.Title), nil
	}
	if d := p.asDocument(); d != nil {
		return d.Title, nil
	}
	if p.kind == WAT {
		return string(extract.CollapseSpace(nil, watjson.EntitiesOf(p.rec).Text(p.reader.doc.Title))), nil
	}
	html, _, err := p.html()
	return string(p.reader.extractor.get().Title(html)), err
}

// Text returns all the text of an HTML page, a line for each block, as in a WET
// file. For plain text it returns that text, and for anything else "". It is
// always valid UTF-8.
func (p *Page) Text() (string, error) {
	text, err := p.lendText()
	return string(text), err
}

// AppendText appends what [Page.Text] returns to dst.
func (p *Page) AppendText(dst []byte) ([]byte, error) {
	text, err := p.lendText()
	return append(dst, text...), err
}

// lendText returns the text without copying it, valid until the Reader moves
// on.
func (p *Page) lendText() ([]byte, error) {
	if err := p.check(Text); err != nil {
		return nil, err
	}
	if d := p.asDocument(); d != nil {
		return d.text, nil
	}
	if !p.hasText {
		p.text, p.textErr = p.readText()
		p.hasText = true
	}
	return p.text, p.textErr
}

func (p *Page) readText() ([]byte, error) {
	if p.kind == Row {
		return p.row.Text, nil
	}
	if p.kind == WET {
		text, err := capture.LendWETText(p.rec)
		return bytes.TrimRight(text, " \t\r\n"), err
	}
	text, _, err := p.content.UTF8(&p.reader.decoder)
	if p.IsHTML() {
		text = p.reader.extractor.get().Text(text)
	}
	return text, err
}

// HTML returns the source of an HTML page in UTF-8, and "" for any other page.
func (p *Page) HTML() (string, error) {
	html, err := p.lendHTML()
	return string(html), err
}

// AppendHTML appends what [Page.HTML] returns to dst.
func (p *Page) AppendHTML(dst []byte) ([]byte, error) {
	html, err := p.lendHTML()
	return append(dst, html...), err
}

// ViewHTML calls use once with what [Page.HTML] returns, unless that is an error.
// It saves a copy, which counts for a job that does little with each page.
//
// The bytes are the Reader's own. They are valid only until use returns, and use
// must not change them, append to them or move the Reader on.
func (p *Page) ViewHTML(use func(html []byte)) error {
	html, err := p.lendHTML()
	if err != nil {
		return err
	}
	use(html)
	return nil
}

// lendHTML returns the source without copying it, valid until the Reader moves
// on.
func (p *Page) lendHTML() ([]byte, error) {
	if err := p.check(HTML); err != nil {
		return nil, err
	}
	html, _, err := p.html()
	return html, err
}

// Charset returns the encoding that an HTML or plain-text page was decoded
// from, such as "utf-8" or "shift_jis", and "" for any other page.
func (p *Page) Charset() (string, error) {
	if err := p.check(Body); err != nil {
		return "", err
	}
	_, name, err := p.content.UTF8(&p.reader.decoder)
	return name, err
}

// Body returns a copy of the payload, whatever its type: de-chunked and
// decompressed, but in its own charset. Its size is limited by
// [warc.ReaderOptions.MaxBodySize].
func (p *Page) Body() ([]byte, error) {
	if err := p.check(Body); err != nil {
		return nil, err
	}
	body, err := p.content.Body()
	return bytes.Clone(body), err
}

// WriteBody writes what [Page.Body] returns to w, as a stream. Only what is
// decompressed has a limit on its size. A record over 8 MiB can be streamed once,
// and its content cannot be read afterwards.
func (p *Page) WriteBody(w io.Writer) (written int64, err error) {
	if err := p.check(Body); err != nil {
		return 0, err
	}
	if err := p.keepIfShared(); err != nil {
		return 0, err
	}
	return io.Copy(w, p.content.BodyReader())
}
