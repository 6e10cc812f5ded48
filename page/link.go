package page

import (
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/warcmill/warcmill/internal/extract"
	"github.com/warcmill/warcmill/internal/weburl"
)

// Link is a URL named by an element of a page. It stays valid after the reader
// has moved on. The strings of one page's links share one allocation, so clone
// those that you keep for long.
type Link struct {
	Element string // in lower case, such as "a" or "img"
	Attr    string // in lower case; "" for a URL in a style sheet
	Href    string // as written, but with character references decoded
	Text    string // of an anchor, with whitespace collapsed; may be empty
	Rel     string

	base *base
}

// URL resolves Href as a browser would: against the page's URL and <base>, and
// with a query in the page's charset. The fragment is kept. An invalid link
// gives "".
func (l Link) URL() string {
	if l.base == nil {
		return weburl.Normalize(l.Href)
	}
	l.base.once.Do(l.base.parse)
	return l.base.parsed.Resolve(l.Href)
}

// base puts off all work on a page's URL until a link is resolved.
type base struct {
	url, href, charset string

	once   sync.Once
	parsed *weburl.Base
}

func (b *base) parse() {
	b.parsed = weburl.NewBase(b.url, queryEncoding(b.charset))
	if b.href != "" {
		b.parsed = b.parsed.Rebase(b.href)
	}
}

// queryEncoding returns nil where browsers use UTF-8.
func queryEncoding(charset string) encoding.Encoding {
	enc, err := htmlindex.Get(charset)
	if err != nil {
		return nil
	}
	if name, _ := htmlindex.Name(enc); strings.HasPrefix(name, "utf-") || name == "replacement" {
		return nil
	}
	return enc
}

// Anchors returns each <a href>, also those without text. It is faster than
// [Page.Links].
func (p *Page) Anchors() ([]Link, error) { return p.links(true) }

// Links returns every URL that an element names: anchors, images, forms, frames,
// media, scripts, <link> and more. From WARC they are in document order. WAT
// lists <link> and <script> first, and cuts long anchor texts.
func (p *Page) Links() ([]Link, error) { return p.links(false) }

func (p *Page) links(anchorsOnly bool) ([]Link, error) {
	if err := p.check(Links); err != nil {
		return nil, err
	}
	if p.kind == WAT {
		return p.watLinks(anchorsOnly), nil
	}
	html, charset, err := p.html()
	if len(html) == 0 {
		return nil, err
	}
	find, list := (*extract.Extractor).Links, &p.reader.links
	if anchorsOnly {
		find = (*extract.Extractor).Anchors
	}
	baseHref, found := find(&p.reader.extractor, html)
	links := list.start(len(found))
	for i := range found {
		l := &found[i]
		links[i].Element, links[i].Attr = l.Element, l.Attr
		list.add(l.Href)
		list.add(l.Text)
		list.add(l.Rel)
	}
	return list.finish(links, &base{url: p.url, href: string(baseHref), charset: charset}), nil
}

// linkStrings gathers the Href, Text and Rel of each link of a page in turn, to
// make one string of them all.
type linkStrings struct {
	bytes []byte
	ends  []int
}

func (s *linkStrings) start(n int) []Link {
	s.bytes, s.ends = s.bytes[:0], s.ends[:0]
	if n == 0 {
		return nil
	}
	return make([]Link, n)
}

func (s *linkStrings) add(b []byte) {
	s.bytes = append(s.bytes, b...)
	s.ends = append(s.ends, len(s.bytes))
}

func (s *linkStrings) addCollapsed(b []byte) {
	s.bytes = extract.CollapseSpace(s.bytes, b)
	s.ends = append(s.ends, len(s.bytes))
}

func (s *linkStrings) finish(links []Link, b *base) []Link {
	all, start := string(s.bytes), 0
	for i := range links {
		l, ends := &links[i], s.ends[3*i:3*i+3]
		l.Href, l.Text, l.Rel, l.base = all[start:ends[0]], all[ends[0]:ends[1]], all[ends[1]:ends[2]], b
		start = ends[2]
	}
	return links
}
