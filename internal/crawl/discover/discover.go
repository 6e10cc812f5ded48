// Package discover finds the URLs that a document leads to: the links and requisites
// of HTML and CSS, and the entries of sitemaps and feeds.
package discover

import (
	"strings"

	"github.com/warcmill/warcmill/internal/content/charset"
	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/imageref"
	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
)

// The limits of sitemaps.org, which hold for every document.
const (
	MaxLinks = 50_000
	MaxSize  = 50 << 20
)

// Document is what a Finder reads.
type Document struct {
	URL, ContentType string
	// Body is de-chunked and has no Content-Encoding left.
	Body []byte
	// Truncated says that Body is only the start of the document.
	Truncated bool
	// Kind is what the document was found as. A Sitemap or Feed may have any type and be
	// gzipped, and a Sitemap may be plain text. XML needs no such hint.
	Kind Kind
	// Refresh is the header of that name. It is followed whatever the body is, unless the
	// document is a Requisite or Frame.
	Refresh string
}

func (d *Document) isList() bool { return d.Kind == Sitemap || d.Kind == Feed }

// isEmbedded reports whether the document is part of a page, and so leads to no other.
func (d *Document) isEmbedded() bool { return d.Kind == Requisite || d.Kind == Frame }

// Finder reuses its memory from one document to the next, and so serves one
// goroutine at a time.
type Finder struct {
	// Agent is the product token that meta elements may name.
	Agent string
	// Requisites asks also for what a page needs to be shown.
	Requisites bool
	// Prefer, unless nil, is given the text of each link that has any, and the title of each
	// entry. It must not keep the text.
	Prefer func(text []byte) bool
	// KeepText asks for Link.Text.
	KeepText bool

	decoder charset.Decoder
	scan    htmlscan.Scanner
	values  []byte
	images  []imageref.Candidate
	found   collector
}

// MayHaveLinks reports whether Find has a use for the document. It does not look at Body.
func (f *Finder) MayHaveLinks(doc Document) bool {
	media := fieldvalue.MediaType(doc.ContentType)
	switch {
	case f.Requisites && (isCSS(doc.URL, media) || isSVG(doc.URL, media)):
		return true
	case doc.Kind == Requisite:
		return false
	case doc.Kind == Frame:
		return f.Requisites && (media == "" || strings.Contains(media, "html"))
	case doc.isList() || doc.Refresh != "":
		return true
	case strings.HasSuffix(media, "json"):
		return isFeedType(media) || IsNamedLikeFeed(doc.URL)
	}
	return media == "" || strings.HasSuffix(media, "html") || strings.HasSuffix(media, "xml")
}

// Find returns up to MaxLinks distinct links, valid until the next call, and adds
// what the document's meta elements ask to tags.
func (f *Finder) Find(doc Document, tags *robots.Tags) Found {
	var cut bool
	if doc.isList() {
		doc.Body, cut = gunzip(doc.Body)
	}
	doc.Truncated = doc.Truncated || cut || len(doc.Body) >= MaxSize
	f.found.reset(doc.URL, len(doc.Body))
	if doc.Refresh != "" && !doc.isEmbedded() {
		from := documentBase(doc.URL)
		from.id = -1 // A base element does not count for the header.
		f.found.addRefresh(from, EscapeRawBytes(doc.Refresh))
	}
	f.found.Form = f.read(doc, tags)
	if doc.Truncated {
		f.found.Dropped[unreadRest] = 1
	}
	return f.found.Found
}

func (f *Finder) read(doc Document, tags *robots.Tags) Form {
	media := fieldvalue.MediaType(doc.ContentType)
	switch {
	case !doc.isList() && isCSS(doc.URL, media):
		if f.Requisites {
			f.readCSS(doc)
		}
		return Style
	case !doc.isList() && isSVG(doc.URL, media):
		if f.Requisites {
			doc.Kind = Requisite
			f.readHTML(doc, new(robots.Tags))
		}
		return Other
	case doc.Kind == Requisite:
		return Other
	}
	form := Other
	if doc.Kind != Frame {
		var mayBePage bool
		form, mayBePage = f.readList(doc, media)
		if !mayBePage {
			return form
		}
	}
	if !isHTML(doc.Body, media) {
		return form
	}
	f.readHTML(doc, tags)
	if form == Other {
		return HTML
	}
	return form
}

// Sitemaps is Find for the references that the robots.txt at url has.
func (f *Finder) Sitemaps(url string, refs []string) Found {
	f.found.reset(url, 0)
	from := documentBase(url)
	for _, ref := range refs {
		f.found.add(from, ref, Sitemap)
	}
	return f.found.Found
}

func isHTML(body []byte, media string) bool {
	if media != "" {
		return strings.Contains(media, "html")
	}
	return firstByte(body) == '<'
}

// firstByte passes over white space, byte order marks and the zeros of UTF-16.
func firstByte(body []byte) byte {
	for _, c := range body {
		if c > ' ' && strings.IndexByte("\xEF\xBB\xBF\xFE\xFF", c) < 0 {
			return c
		}
	}
	return 0
}
