package page

import (
	"cmp"
	"strings"

	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/maintext"
	"github.com/warcmill/warcmill/internal/content/markdown"
)

// MarkdownOptions are the options of [Page.Markdown]. Nil stands for the zero value.
type MarkdownOptions struct {
	// Main keeps only what [Page.MainText] does, and Comments then also those under an article.
	Main, Comments bool
	// Links and Images keep those with an http, https or mailto URL, which is made absolute.
	Links, Images bool
}

// Markdown returns an HTML or plain-text page as CommonMark, with tables, and with
// formulas between dollars. The page's own text never becomes markup or raw HTML.
// For any other page it returns "". It needs [HTML].
func (p *Page) Markdown(options *MarkdownOptions) (string, error) {
	text, err := p.AppendMarkdown(nil, options)
	return string(text), err
}

// AppendMarkdown appends what [Page.Markdown] returns to dst.
func (p *Page) AppendMarkdown(dst []byte, options *MarkdownOptions) ([]byte, error) {
	if err := p.check(HTML); err != nil {
		return dst, err
	}
	if !p.IsHTML() {
		text, err := p.lendText()
		return markdown.AppendPlain(dst, text), err
	}
	html, charsetName, err := p.html()
	given := cmp.Or(options, &MarkdownOptions{})
	o := maintext.Options{Markdown: true, All: !given.Main, Comments: given.Comments, Links: given.Links}
	if given.Links || given.Images {
		baseHref, found := p.reader.extractor.get().Images(html)
		o.Resolve = (&linkBase{url: p.url, href: string(baseHref), charset: charsetName}).safeURL
		if given.Images {
			o.Images, err = realImages(found), cmp.Or(err, extract.CheckImages(found))
		}
	}
	p.wasEstimated = true
	return appendContent(dst, html, o), err
}

// safeURL returns "" for one that could run a script in a viewer.
func (b *linkBase) safeURL(href string) string {
	url := Link{Href: href, base: b}.URL()
	switch scheme, _, _ := strings.Cut(url, ":"); scheme {
	case "http", "https", "mailto":
		return url
	}
	return ""
}

func realImages(found []extract.Image) (images []maintext.Image) {
	for _, image := range found {
		if image.TagEnd > 0 && !image.IsPlaceholder {
			images = append(images, maintext.Image{TagEnd: image.TagEnd, Href: image.Href, Alt: image.Alt})
		}
	}
	return images
}
