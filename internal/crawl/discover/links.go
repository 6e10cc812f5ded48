package discover

import (
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/scope"
)

// The reasons for which a link is dropped.
const (
	Nofollow  = "nofollow"
	malformed = "malformed URL"
	notHTTP   = "not HTTP"
	tooMany   = "too many in a document"
	broken    = "broken XML entry"
	// unreadRest counts once for a document, since nobody knows how many links it lost.
	unreadRest = "unread rest of a document"
)

const (
	// maxSpellings bounds the work on references that come to nothing, or to one URL.
	maxSpellings = 4 * MaxLinks
	// The URLs of a document may take minRoom bytes, and roomPerByte for each of its own.
	minRoom, roomPerByte = 1 << 20, 32
)

// Kind says what a link is named as. The numbers are stored.
type Kind uint8

// The kinds of links.
const (
	Page Kind = iota
	Sitemap
	Feed
	// Requisite is a file that a page needs to be shown, such as an image.
	Requisite
	// Frame is a page inside another, and is read only for its requisites.
	Frame
)

// Link is a URL in the form of weburl.Canonical, without session ids.
type Link struct {
	URL  string
	Kind Kind
	// Preferred says that Finder.Prefer matched the text of any occurrence.
	Preferred bool
	// Text is that of the first occurrence that has any, or the title of an entry.
	Text string
	// Modified is the latest date that a sitemap or feed gives the entry, in UTC, or zero.
	Modified time.Time
}

// Form says what a document turned out to be. The numbers are stored.
type Form uint8

// The forms of documents.
const (
	Other Form = iota
	HTML
	// SitemapList is a sitemap in XML or text, or an index of sitemaps.
	SitemapList
	// NewsList is a list whose entries roll off: a feed, or a sitemap with the news extension.
	NewsList
	Style
)

// Found is what one document leads to. A URL counts once for each Kind that it has.
type Found struct {
	Links []Link
	// Dropped counts the other links by reason.
	Dropped map[string]int64
	Form    Form
}

// noLink is the index of a reference that gave no link.
const noLink = -1

// reference is a URL as written, or as resolved.
type reference struct {
	url  string
	base int32
	kind Kind
}

// collector resolves the references of one document, in time and memory that
// are linear in its size.
type collector struct {
	Found
	// seen holds the index in Links of each reference.
	seen      map[reference]int
	spellings int
	room      int
	// referrer is the length of the document's URL, which is stored with each link.
	referrer int
	// bases is the last id that a base was given.
	bases int32
}

func (c *collector) reset(url string, size int) {
	const largestReused = 4096 // Clearing a map takes as long as it ever was.
	if c.seen == nil || len(c.seen) > largestReused {
		c.seen, c.Dropped = map[reference]int{}, map[string]int64{}
	}
	clear(c.seen)
	clear(c.Dropped)
	clear(c.Links)
	c.Links, c.Form = c.Links[:0], Other
	c.spellings, c.bases = 0, 0
	c.room, c.referrer = minRoom+roomPerByte*min(size, MaxSize), len(url)
}

func (c *collector) isFull() bool {
	return len(c.Links) >= MaxLinks || c.spellings >= maxSpellings || c.room < 0
}

// add returns the index in Links of the link that url gives, or noLink.
func (c *collector) add(from base, url string, kind Kind) int {
	url = strings.TrimFunc(url, isSpaceOrControl)
	if needsNoFetch(url) {
		return noLink
	}
	written := reference{url, from.id, kind}
	if index, repeated := c.seen[written]; repeated {
		return index
	}
	if c.isFull() {
		c.Dropped[tooMany]++
		return noLink
	}
	c.spellings++
	resolved := reference{url: c.resolve(from, url, kind), kind: kind}
	if resolved.url == "" {
		c.seen[written] = noLink
		return noLink
	}
	index := len(c.Links)
	if resolved != written {
		if earlier, repeated := c.seen[resolved]; repeated {
			c.seen[written] = earlier
			return earlier
		}
		c.seen[resolved] = index
	}
	c.seen[written] = index
	c.room -= c.referrer
	c.Links = append(c.Links, Link{URL: resolved.url, Kind: kind})
	return index
}

// resolve returns "" for a reference that it counts as dropped.
func (c *collector) resolve(from base, ref string, kind Kind) string {
	if len(ref) > 4*scope.MaxLength || from.tooLong && needsPath(ref) {
		c.Dropped[scope.TooLong]++
		return ""
	}
	resolved := from.Resolve(ref)
	c.room -= len(resolved)
	var url string
	if kind == Requisite || kind == Frame {
		url = weburl.AsRequested(resolved) // A replay finds no other spelling.
	} else {
		url = scope.WithoutSession(weburl.Canonical(resolved))
	}
	switch {
	case resolved == "":
		c.Dropped[malformed]++
	case url == "":
		c.Dropped[notHTTP]++
	case len(url) > scope.MaxLength:
		c.Dropped[scope.TooLong]++
	default:
		return url
	}
	return ""
}

// needsNoFetch reports whether ref leads to the document itself, or to what a browser holds.
func needsNoFetch(ref string) bool {
	if ref == "" {
		return true
	}
	switch ref[0] {
	case 'a', 'A':
		return hasPrefixFold(ref, "about:")
	case 'b', 'B':
		return hasPrefixFold(ref, "blob:")
	case 'd', 'D':
		return hasPrefixFold(ref, "data:")
	}
	return ref[0] == '#'
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// rebase returns the base that an xml:base of ref sets within outer.
func (c *collector) rebase(outer base, ref string) base {
	ref = strings.TrimSpace(ref)
	if ref == "" || outer.tooLong && needsPath(ref) {
		return outer
	}
	inner := outer
	if !c.isFull() {
		inner = newBase(outer.Rebase(ref), nil)
		c.room -= len(inner.Resolve("#"))
	}
	c.bases++
	inner.id = c.bases
	return inner
}

// base is what references are resolved against. It is never much longer than a
// URL that is followed, since each reference costs its length.
type base struct {
	*weburl.Base
	// tooLong says that Base is only the root of a URL whose path is too long.
	tooLong bool
	// id tells apart the bases of one document, under which one spelling means several URLs.
	id int32
}

func documentBase(url string) base { return newBase(weburl.NewBase(url, nil), nil) }

func newBase(full *weburl.Base, query encoding.Encoding) base {
	url := full.Resolve("#")
	if len(url) <= scope.MaxLength {
		return base{Base: full}
	}
	url, _, _ = strings.Cut(weburl.Canonical(url), "?")
	if url == "" {
		return base{Base: weburl.NewBase("", query)}
	}
	directory := scope.WithoutSession(url[:strings.LastIndexByte(url, '/')+1])
	if len(directory) <= scope.MaxLength {
		return base{Base: weburl.NewBase(directory, query)}
	}
	origin, _ := weburl.Split(url)
	return base{Base: weburl.NewBase(origin, query), tooLong: true}
}

// needsPath reports whether a reference has neither a scheme nor a path from the root.
func needsPath(ref string) bool {
	end := strings.IndexAny(ref, `:/\?#`)
	return end < 0 || ref[end] != ':' && (end > 0 || ref[0] == '?')
}
