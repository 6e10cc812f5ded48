package page

import (
	"sync"

	"github.com/warcmill/warcmill/internal/content/maintext"
)

var mainExtractors = sync.Pool{New: func() any { return new(maintext.Extractor) }}

// MainText returns the content of an HTML page without its navigation, banners,
// footers, lists of related items and comments under an article. Each paragraph,
// heading, list item and table row has a line, and tabs part the cells of a row.
// For plain text it returns that text, and for anything else "". It needs [HTML],
// or a [Row], whose text is taken to be main text already.
//
// What counts as content is an estimate, which later versions may improve.
func (p *Page) MainText() (string, error) {
	text, err := p.AppendMainText(nil)
	return string(text), err
}

// AppendMainText appends what [Page.MainText] returns to dst.
func (p *Page) AppendMainText(dst []byte) ([]byte, error) {
	if p.kind == Row {
		return p.AppendText(dst)
	}
	if err := p.check(HTML); err != nil {
		return dst, err
	}
	if !p.IsHTML() {
		return p.AppendText(dst)
	}
	html, _, err := p.html()
	if !p.hasMainText {
		p.reader.mainText = appendContent(p.reader.mainText[:0], html, maintext.Options{})
		p.hasMainText = true
	}
	p.wasEstimated = true
	return append(dst, p.reader.mainText...), err
}

// AppendMainTextAndComments is [Page.AppendMainText] with the comments under an article.
func (p *Page) AppendMainTextAndComments(dst []byte) ([]byte, error) {
	if !p.IsHTML() || p.check(HTML) != nil {
		return p.AppendMainText(dst)
	}
	html, _, err := p.html()
	p.wasEstimated = true
	return appendContent(dst, html, maintext.Options{Comments: true}), err
}

func appendContent(dst, html []byte, o maintext.Options) []byte {
	e := mainExtractors.Get().(*maintext.Extractor)
	dst = e.Append(dst, html, o)
	mainExtractors.Put(e)
	return dst
}
