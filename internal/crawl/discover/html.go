package discover

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
)

var (
	baseTag   = h.NewSet(h.Base)
	linkTags  = h.NewSet(h.A, h.Area, h.Frame, h.Iframe, h.Link, h.Meta)
	linkAttrs = h.NewNames("href", "src", "rel", "type", "name", "content", "http-equiv")
)

const (
	attrHref = iota
	attrSrc
	attrRel
	attrType
	attrName
	attrContent
	attrEquiv
)

// pageReader reads one document of HTML or SVG.
type pageReader struct {
	*Finder
	from base
	tags *robots.Tags
	// embedded says that only requisites are wanted.
	embedded bool

	// anchor is the index of the link whose text is being gathered, or noLink.
	anchor int
	// labels are the anchor's title and aria-label, which go after its text.
	text, labels linkText

	inStyle bool
	style   []byte
	// fallbacks are the contents of elements such as noframes, which the scanner takes for text.
	fallbacks [][]byte
}

func (f *Finder) readHTML(doc Document, tags *robots.Tags) {
	html, name := f.decoder.ToUTF8(doc.Body, doc.ContentType, weburl.Host(doc.URL), true)
	var query encoding.Encoding
	if !strings.HasPrefix(name, "utf-") {
		query, _ = htmlindex.Get(name) // nil means UTF-8
	}
	from := newBase(f.findBase(html, weburl.NewBase(doc.URL, query)), query)
	r := pageReader{Finder: f, from: from, tags: tags, embedded: doc.isEmbedded(), anchor: noLink}
	r.readMarkup(html)
	// The range leaves out the fallbacks of fallbacks, so that no byte is read more than twice.
	for _, fallback := range r.fallbacks {
		r.readMarkup(fallback)
	}
}

// findBase is a pass of its own, since a base element counts for the links before it too.
func (f *Finder) findBase(html []byte, page *weburl.Base) *weburl.Base {
	for f.scan.Reset(html); f.scan.Seek(baseTag); {
		if href := f.scan.Attr("href"); f.scan.Kind() == h.StartTag && href != nil {
			return page.Rebase(string(href.Append(nil)))
		}
	}
	return page
}

func (r *pageReader) readMarkup(html []byte) {
	for r.scan.Reset(html); r.advance(); {
		if r.anchor != noLink {
			r.gatherText()
		}
		if r.scan.Kind() == h.StartTag && linkTags[r.scan.Tag()] {
			r.readLinkTag()
		}
		if r.Requisites {
			r.readRequisites()
		}
	}
	r.endAnchor()
	r.endStyle()
}

// advance skips what nobody has asked for.
func (r *pageReader) advance() bool {
	if r.Requisites || r.anchor != noLink {
		return r.scan.Next()
	}
	return r.scan.Seek(linkTags)
}

// decode returns bytes that are valid until its next call.
func (r *pageReader) decode(value h.Value) []byte {
	r.values = r.values[:0]
	return value.Decode(&r.values)
}

func (r *pageReader) attr(picks *h.Picks, i int) string {
	if picks.Found&(1<<i) == 0 {
		return ""
	}
	return string(r.decode(picks.Value(i)))
}

func (r *pageReader) readLinkTag() {
	picks := r.scan.Pick(linkAttrs)
	switch r.scan.Tag() {
	case h.Frame, h.Iframe:
		r.addFrame(r.attr(picks, attrSrc))
	case h.Meta:
		if picks.Value(attrName) != nil {
			r.tags.AddMeta(r.attr(picks, attrName), r.attr(picks, attrContent), r.Agent)
		}
		if !r.embedded && strings.EqualFold(r.attr(picks, attrEquiv), "refresh") {
			r.found.addRefresh(r.from, r.attr(picks, attrContent))
		}
	case h.Link:
		r.readLinkElement(picks)
	default:
		if !r.embedded {
			r.readAnchor(picks)
		}
	}
}

func (r *pageReader) addFrame(url string) {
	if r.embedded {
		if r.Requisites {
			r.found.add(r.from, url, Requisite)
		}
		return
	}
	// A frame that is dropped counts once.
	if index := r.found.add(r.from, url, Page); index != noLink && r.Requisites {
		r.found.add(r.from, url, Frame)
	}
}

func (r *pageReader) readAnchor(picks *h.Picks) {
	url := r.attr(picks, attrHref)
	if needsNoFetch(url) {
		return
	}
	if hasWord(r.attr(picks, attrRel), "nofollow") {
		r.found.Dropped[Nofollow]++
		return
	}
	kind := Page
	if contentType := r.attr(picks, attrType); contentType != "" && isFeedType(fieldvalue.MediaType(contentType)) {
		kind = Feed
	}
	index := r.found.add(r.from, url, kind)
	if index != noLink {
		r.beginAnchor(index)
	}
}

func (r *pageReader) readLinkElement(picks *h.Picks) {
	rel := strings.ToLower(r.attr(picks, attrRel))
	if isRequisiteRel(rel) || hasWord(rel, "prefetch") && r.prefetchesRequisite() {
		if r.Requisites {
			r.found.add(r.from, r.attr(picks, attrHref), Requisite)
		}
		return
	}
	if r.embedded {
		return
	}
	url := r.attr(picks, attrHref)
	media := fieldvalue.MediaType(r.attr(picks, attrType))
	switch {
	case hasWord(rel, "sitemap"):
		r.found.add(r.from, url, Sitemap)
	case leadsToFeed(rel, media, url):
		r.found.add(r.from, url, Feed)
	case leadsToPage(rel, media), r.Requisites && !leadsToService(rel, media):
		r.found.add(r.from, url, Page)
	}
}

func (r *pageReader) prefetchesRequisite() bool {
	destination := r.scan.Attr("as")
	return len(destination) > 0 && !h.EqualFold(destination, "document")
}
