// Package extract takes links, text and metadata from HTML without building a
// tree. docs/reference/html.md states the rules.
package extract

import (
	"fmt"
	"slices"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/imageref"
	"github.com/warcmill/warcmill/warc"
)

// An Extractor holds the memory that extraction reuses from page to page. The
// zero value is ready. It serves one goroutine at a time.
//
// Input must be valid UTF-8, and then so is every result. A result may alias
// the input, and is valid until the next call of the same method.
type Extractor struct {
	scan   htmlscan.Scanner
	anchor openAnchor

	anchors, links        linkList
	linksWithImages       linkList
	images                imageFinder
	head                  Head
	headValues            []byte
	title, text, language []byte
	scratch               []byte
}

// BeginPage promises that every call until EndPage is about the same HTML, whose
// tags are then found only once.
func (e *Extractor) BeginPage() { e.scan.KeepIndex() }

// EndPage ends that promise, if it was made.
func (e *Extractor) EndPage() { e.scan.DropIndex() }

// A Link is one URL named by an element. Values have their character
// references decoded and are otherwise as written: Href is neither trimmed nor
// resolved. The value of an absent attribute is nil, of an empty one not.
type Link struct {
	// Element and Attr are in lower case. Attr is "" for a URL in the style
	// sheet of a style element.
	Element, Attr string

	Href []byte
	Text []byte // of an <a href>, with whitespace collapsed
	Rel  []byte

	// DescribedLinks and LinksWithImages set Alt, and only the first sets the others.
	Alt, Title, Target, Hreflang, Type, Method []byte
}

// MaxLinks bounds the memory of one page. It is more than fit, with text, in the
// 5 MiB at which Common Crawl cuts a page.
const MaxLinks = 500_000

// CheckLinks refuses a list that stopped growing at MaxLinks.
func CheckLinks(links []Link) error {
	if len(links) > MaxLinks {
		return fmt.Errorf("the page %w of %d links", warc.ErrTooLarge, MaxLinks)
	}
	return nil
}

// A linkList gathers the links of one page.
type linkList struct {
	links  []Link
	values []byte // attribute values that needed decoding
	texts  []byte
	base   baseFinder

	candidates []imageref.Candidate // of the element in hand
	social     SocialImages
}

func (l *linkList) reset() {
	l.links, l.values, l.texts, l.base = l.links[:0], l.values[:0], l.texts[:0], baseFinder{}
	l.social.Reset()
}

// add appends a link and returns it for filling in.
func (l *linkList) add(element, attr string) *Link {
	n := min(len(l.links), MaxLinks) // one more than the limit is enough to refuse
	if n == cap(l.links) {
		l.links = slices.Grow(l.links, n+1) // links are large, so double
	}
	l.links = l.links[:n+1]
	link := &l.links[n]
	*link = Link{Element: element, Attr: attr}
	return link
}

// A baseFinder keeps the <base href> that a browser would use: the first that
// is outside templates, SVG and MathML.
type baseFinder struct {
	href      []byte
	templates int
}

func (b *baseFinder) see(s *htmlscan.Scanner, values *[]byte) {
	switch tag := s.Tag(); {
	case tag == htmlscan.Base && b.href == nil && b.templates == 0 && !s.InForeign():
		b.href = s.Attr("href").Decode(values)
	case tag == htmlscan.Template && s.Kind() == htmlscan.StartTag:
		b.templates++
	case tag == htmlscan.Template && b.templates > 0:
		b.templates--
	}
}
