// Package discover finds the URLs that a document leads to: the links of HTML,
// and the entries of sitemaps, RSS and Atom.
package discover

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/warcmill/warcmill/internal/content/charset"
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
)

// The limits of sitemaps.org, which hold for every document.
const (
	MaxLinks = 50_000
	MaxSize  = 50 << 20
)

// Link is a URL in the form of weburl.Canonical, without session ids.
type Link struct {
	URL string
	// Sitemap says that the link is named as one, by a sitemap index for example.
	Sitemap bool
}

// Document is what a Finder reads.
type Document struct {
	URL, ContentType string
	// Body is de-chunked and has no Content-Encoding left.
	Body []byte
	// Sitemap lets plain text and gzip be read as one. XML needs no such hint.
	Sitemap bool
}

// Finder reuses its memory from one document to the next, and so serves one
// goroutine at a time.
type Finder struct {
	// Agent is the product token that meta elements may name.
	Agent string

	decoder charset.Decoder
	scan    h.Scanner
	values  []byte
	links   []Link
}

// MayHaveLinks reports whether Find has a use for a body of this type.
func MayHaveLinks(contentType string, sitemap bool) bool {
	media := fieldvalue.MediaType(contentType)
	return sitemap || media == "" || strings.HasSuffix(media, "html") || strings.HasSuffix(media, "xml")
}

// Find returns up to MaxLinks links, valid until the next call, and adds what
// the document's meta elements ask to tags.
func (f *Finder) Find(doc Document, tags *robots.Tags) []Link {
	f.links = f.links[:0]
	if doc.Sitemap {
		doc.Body = gunzip(doc.Body)
	}
	media := fieldvalue.MediaType(doc.ContentType)
	switch {
	case f.readXML(doc):
	case strings.Contains(media, "html") || media == "" && bytes.HasPrefix(bytes.TrimSpace(doc.Body), []byte("<")):
		f.readHTML(doc, tags)
	case doc.Sitemap:
		f.readText(doc)
	}
	return f.links
}

func (f *Finder) add(base *weburl.Base, ref Link) {
	if len(f.links) >= MaxLinks || len(ref.URL) > 4*scope.MaxLength {
		return
	}
	if url := weburl.Canonical(base.Resolve(ref.URL)); url != "" {
		f.links = append(f.links, Link{scope.WithoutSession(url), ref.Sitemap})
	}
}

var (
	linkTags  = h.NewSet(h.A, h.Area, h.Base, h.Frame, h.Iframe, h.Link, h.Meta)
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

func (f *Finder) readHTML(doc Document, tags *robots.Tags) {
	html, name := f.decoder.ToUTF8(doc.Body, doc.ContentType, weburl.Host(doc.URL), true)
	var query encoding.Encoding
	if !strings.HasPrefix(name, "utf-") {
		query, _ = htmlindex.Get(name) // nil means UTF-8
	}
	// A base element counts for the links before it too, so resolving waits.
	var refs []Link
	base, rebased := weburl.NewBase(doc.URL, query), false
	for f.scan.Reset(html); f.scan.Seek(linkTags); {
		if f.scan.Kind() != h.StartTag {
			continue
		}
		picks := f.scan.Pick(linkAttrs)
		attr := func(i int) string {
			f.values = f.values[:0]
			return string(picks.Value(i).Decode(&f.values))
		}
		var ref Link
		switch f.scan.Tag() {
		case h.Base:
			if !rebased && picks.Value(attrHref) != nil {
				base, rebased = base.Rebase(attr(attrHref)), true
			}
		case h.Frame, h.Iframe:
			ref.URL = attr(attrSrc)
		case h.Meta:
			tags.AddMeta(attr(attrName), attr(attrContent), f.Agent)
			if strings.EqualFold(attr(attrEquiv), "refresh") {
				ref.URL = refreshTarget(attr(attrContent))
			}
		case h.Link:
			if rel := attr(attrRel); hasWord(rel, "sitemap") {
				ref = Link{URL: attr(attrHref), Sitemap: true}
			} else if leadsToPage(rel, attr(attrType)) {
				ref.URL = attr(attrHref)
			}
		default:
			if !hasWord(attr(attrRel), "nofollow") {
				ref.URL = attr(attrHref)
			}
		}
		if ref.URL != "" && ref.URL[0] != '#' && len(refs) < MaxLinks {
			refs = append(refs, ref)
		}
	}
	for _, ref := range refs {
		f.add(base, ref)
	}
}

func hasWord(list, word string) bool {
	for candidate := range strings.FieldsSeq(list) {
		if strings.EqualFold(strings.Trim(candidate, ","), word) {
			return true
		}
	}
	return false
}

// leadsToPage tells the link elements of pages and feeds from those of styles and icons.
func leadsToPage(rel, contentType string) bool {
	if media := fieldvalue.MediaType(contentType); hasWord(rel, "alternate") && !hasWord(rel, "stylesheet") {
		return media == "" || media == "text/html" || media == "application/rss+xml" || media == "application/atom+xml"
	}
	return hasWord(rel, "next") || hasWord(rel, "prev") || hasWord(rel, "canonical")
}

// refreshTarget returns the URL of "0; url='/next'".
func refreshTarget(content string) string {
	target := strings.TrimLeft(strings.TrimLeft(content, "0123456789. \t"), ";, \t")
	if key, value, found := strings.Cut(target, "="); found && strings.EqualFold(strings.TrimSpace(key), "url") {
		target = value
	}
	return strings.Trim(target, `'" `)
}
