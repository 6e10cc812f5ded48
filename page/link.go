package page

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/warcmill/warcmill/internal/content/charset"
	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/internal/content/weburl"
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

	base *linkBase
}

// URL resolves Href as a browser would: against the page's URL and <base>, and
// with a query in the page's charset. The fragment is kept. An invalid link
// gives "". Each relative link costs a copy of the base, which a page can make long.
func (l Link) URL() string {
	if l.base == nil {
		return weburl.Normalize(l.Href)
	}
	l.base.once.Do(l.base.parse)
	return l.base.parsed.Resolve(l.Href)
}

// linkBase puts off all work on a page's URL until a link is resolved.
type linkBase struct {
	url, href, charset string

	once   sync.Once
	parsed *weburl.Base
}

func (b *linkBase) parse() {
	b.parsed = weburl.NewBase(b.url, queryEncoding(b.charset))
	if b.href != "" {
		b.parsed = b.parsed.Rebase(b.href)
	}
}

// queryEncoding returns nil where browsers use UTF-8.
func queryEncoding(label string) encoding.Encoding {
	enc, err := htmlindex.Get(label)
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
	html, charsetName, err := p.html()
	if len(html) == 0 {
		return nil, err
	}
	find, list := (*Page).scanLinks, &p.reader.links
	if anchorsOnly {
		find = (*Page).scanAnchors
	}
	baseHref, found := find(p, html)
	if err := extract.CheckLinks(found); err != nil {
		return nil, err
	}
	list.reset()
	for i := range found {
		list.add(found[i].Href)
		list.add(found[i].Text)
		list.add(found[i].Rel)
	}
	links := list.finish(nil, &linkBase{url: p.url, href: string(baseHref), charset: charsetName})
	for i := range links {
		links[i].Element, links[i].Attr = found[i].Element, found[i].Attr
	}
	return links, nil
}

// AppendAnchorTexts appends the Text of each of [Page.Anchors] that has one. It
// spares a program that wants no more than that the copying of every URL. The
// strings share one allocation.
func (p *Page) AppendAnchorTexts(dst []string) ([]string, error) {
	if err := p.check(Links); err != nil {
		return dst, err
	}
	list := &p.reader.links
	list.reset()
	if p.kind == WAT {
		entities := watjson.EntitiesOf(p.rec)
		list.addWATTexts(&p.reader.doc, entities, !entities.Raw)
		if !list.isUTF8() {
			list.addWATTexts(&p.reader.doc, entities, false)
		}
	} else {
		html, _, err := p.html()
		if err != nil {
			return dst, err
		}
		_, found := p.scanAnchors(html)
		if err := extract.CheckLinks(found); err != nil {
			return dst, err
		}
		for i := range found {
			list.add(found[i].Text)
		}
	}
	all, start := string(list.bytes), 0
	for _, end := range list.ends {
		if end > start {
			dst, start = append(dst, all[start:end]), end
		}
	}
	return dst, nil
}

// linkStrings gathers the Href, Text and Rel of each link of a page in turn, to
// make one string of them all.
type linkStrings struct {
	bytes  []byte
	ends   []int
	chosen []watjson.Link // of a WAT page
}

func (s *linkStrings) reset() { s.bytes, s.ends = s.bytes[:0], s.ends[:0] }

func (s *linkStrings) add(b []byte) {
	if len(b) > 0 {
		s.bytes = append(s.bytes, b...)
	}
	s.ends = append(s.ends, len(s.bytes))
}

func (s *linkStrings) addCollapsed(b []byte) {
	if len(b) > 0 {
		s.bytes = extract.CollapseSpace(s.bytes, b)
	}
	s.ends = append(s.ends, len(s.bytes))
}

// isUTF8 reports whether each of the strings is valid.
func (s *linkStrings) isUTF8() bool {
	for _, end := range s.ends {
		if end < len(s.bytes) && !utf8.RuneStart(s.bytes[end]) {
			return false
		}
	}
	return charset.ValidUTF8(s.bytes)
}

// finish uses the memory of spare if that is enough.
func (s *linkStrings) finish(spare []Link, b *linkBase) []Link {
	if len(s.ends) == 0 {
		return nil
	}
	count := len(s.ends) / 3
	links, all, start := slices.Grow(spare, count)[:count], string(s.bytes), 0
	for i := range links {
		l, ends := &links[i], s.ends[3*i:3*i+3]
		l.Href, l.Text, l.Rel, l.base = all[start:ends[0]], all[ends[0]:ends[1]], all[ends[1]:ends[2]], b
		start = ends[2]
	}
	return links
}
