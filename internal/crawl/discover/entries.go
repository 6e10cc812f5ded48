package discover

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// itemDates are the elements that date an item of a feed, under any prefix.
var itemDates = []string{"pubdate", "updated", "published", "date", "modified", "issued"}

// entryReader finds the URLs of each entry of a sitemap or feed in XML. It keeps no stack
// of elements, so a tag that is missing or stray can harm only its own entry.
type entryReader struct {
	xmlScanner
	finder *Finder
	found  *collector

	// Each base is the one before it, changed by the xml:base of its element.
	rootBase, channelBase, entryBase, holderBase base

	// prefix is that of the root, or of the last entry.
	prefix           []byte
	isIndex, inEntry bool
	// hasEntries and hasNews say that an entry, or the news extension, was met.
	hasEntries, hasNews bool
	// holder is the open element whose text is a URL, or "date".
	holder string
	title  linkText
	entry
}

// entry is what is known of the open entry, whose elements may come in any order.
type entry struct {
	// links are indexes in Found.Links.
	links    []int
	modified time.Time
	// hasURL says that the entry has given a URL, or was counted as broken.
	hasURL bool
	// aside says that an element is open whose URLs and dates are not the entry's.
	aside           bool
	inNews, inTitle bool
	// permalink stands in for the link of an item that has none.
	permalink string
}

// readEntries begins at the root element.
func (r *entryReader) readEntries(document base) Form {
	root := r.tag
	r.prefix, r.isIndex = root.prefix, root.is("sitemapindex")
	r.rootBase = r.baseWithin(document)
	r.channelBase, r.entryBase = r.rootBase, r.rootBase
	isSitemap := r.isIndex || root.is("urlset")
	for r.next() {
		if r.holder != "" {
			r.takeText()
		}
		if r.inTitle {
			r.takeTitle()
		}
		if isSitemap {
			r.readSitemapTag()
		} else {
			r.readItemTag()
		}
		r.wantText = r.holder != "" || r.inTitle
	}
	if r.holder != "" && r.holder != "date" && !r.hasURL && r.permalink == "" {
		r.found.Dropped[broken]++
	}
	r.endEntry()
	switch {
	case root.is("rdf") && !r.hasEntries:
		return Other
	case !isSitemap, r.hasNews:
		return NewsList
	case root.is("urlset") && !r.hasEntries && bytes.Contains(root.attrs, []byte("sitemap-news")):
		// Many other sitemaps declare the namespace, so it counts only in an empty one.
		return NewsList
	}
	return SitemapList
}

// baseWithin returns the base of the tag's element.
func (r *entryReader) baseWithin(outer base) base {
	if r.tag.end || !bytes.Contains(r.tag.attrs, []byte("xml:base")) {
		return outer
	}
	return r.found.rebase(outer, r.tag.attr("xml:base"))
}

// hold asks for the text of the tag's element.
func (r *entryReader) hold(holder string) {
	r.holder, r.holderBase = holder, r.baseWithin(r.entryBase)
}

// takeText ends the holder. Without its end tag, only an absolute URL is believed.
func (r *entryReader) takeText() {
	holder, text := r.holder, strings.TrimSpace(withoutControls(r.text))
	r.holder = ""
	isAbsolute := strings.HasPrefix(text, "http")
	switch {
	case text == "":
	case holder == "date":
		r.modified = later(r.modified, parseDate(text))
	case holder == "guid":
		if isAbsolute {
			r.permalink = text
		}
	case r.tag.end && r.tag.is(holder) || isAbsolute && !r.tag.unclosed:
		r.hasURL = true
		r.add(r.holderBase, text)
	case holder != "sitemap":
		r.hasURL = true
		r.found.Dropped[broken]++
	}
}

// withoutControls leaves out the characters that XML forbids, and changes text.
func withoutControls(text []byte) string {
	kept := text[:0]
	for _, c := range text {
		if c >= ' ' || c == '\t' || c == '\n' || c == '\r' {
			kept = append(kept, c)
		}
	}
	return string(kept)
}

func (r *entryReader) beginTitle() {
	r.inTitle = r.finder.readsText()
	r.title.spaced = true
}

// takeTitle goes on through the markup that a title of Atom may hold.
func (r *entryReader) takeTitle() {
	// Titles are HTML more often than not, so their references are decoded once more.
	r.title.add(htmlscan.Value(r.text).Append(nil))
	tag := htmlscan.Lookup(r.tag.name)
	r.inTitle = inlineTags[tag] || tag == htmlscan.Div || tag == htmlscan.A
}

func (r *entryReader) add(from base, url string) {
	kind := Page
	if r.isIndex {
		kind = Sitemap
	}
	if index := r.found.add(from, url, kind); index != noLink {
		r.links = append(r.links, index)
	}
}

// addAlternate adds the href of a link element, unless it has another relation.
func (r *entryReader) addAlternate(href string) (added bool) {
	if rel := r.tag.attr("rel"); rel != "" && !hasWord(rel, "alternate") {
		return false
	}
	r.add(r.baseWithin(r.entryBase), href)
	return true
}

// turnEntry ends an entry, and begins the next at a start tag.
func (r *entryReader) turnEntry() {
	r.endEntry()
	r.prefix, r.inEntry, r.hasEntries = r.tag.prefix, !r.tag.end, true
	r.entryBase = r.baseWithin(r.channelBase)
}

func (r *entryReader) endEntry() {
	if !r.hasURL && r.permalink != "" {
		r.add(r.entryBase, r.permalink)
	}
	for _, index := range r.links {
		link := &r.found.Links[index]
		link.Modified = later(link.Modified, r.modified)
		r.finder.takeText(link, r.title.bytes)
	}
	r.entry = entry{links: r.links[:0]}
	r.title.reset()
}

// isExtension reports whether the tag lies in an entry, and is of another vocabulary.
func (r *entryReader) isExtension() bool {
	return r.inEntry && r.tag.prefix != nil && !bytes.Equal(r.tag.prefix, r.prefix)
}

func (r *entryReader) readSitemapTag() {
	switch t := &r.tag; {
	case t.is("link"):
		if !r.aside && !r.isIndex {
			r.addAlternate(t.attr("href"))
		}
	case t.selfClosing:
	case (t.is("url") || t.is("sitemap")) && !r.isExtension():
		r.turnSitemapEntry()
	case t.is("image") || t.is("video"):
		r.aside = !t.end
	case t.is("news"):
		r.inNews, r.hasNews = !t.end, true
	case t.end || r.aside:
	case t.is("loc") && (t.prefix == nil || bytes.Equal(t.prefix, r.prefix)):
		r.hold("loc")
	case t.is("lastmod"), r.inNews && t.is("publication_date"):
		r.holder = "date"
	case r.inNews && t.is("title"):
		r.beginTitle()
	}
}

func (r *entryReader) turnSitemapEntry() {
	if r.tag.end && !r.hasURL {
		r.found.Dropped[broken]++
	}
	r.turnEntry()
	if r.tag.end {
		return
	}
	r.isIndex = r.tag.is("sitemap")
	if r.isIndex {
		r.holder, r.holderBase = "sitemap", r.entryBase // Some indexes leave out loc.
	}
}

// readItemTag reads RSS and Atom alike.
func (r *entryReader) readItemTag() {
	switch t := &r.tag; {
	case t.is("item") || t.is("entry"):
		r.turnItem()
	case !r.inEntry:
		if t.is("channel") && !t.selfClosing {
			r.channelBase = r.baseWithin(r.rootBase)
		}
	case t.is("image") || t.is("source"):
		r.aside = !t.end && !t.selfClosing && t.attr("src") == "" // One with src is stray HTML.
	case t.end || r.aside:
	case t.is("link"):
		r.readItemLink()
	case t.selfClosing:
	case t.is("guid"):
		r.hold("guid")
	case t.is("title"):
		r.beginTitle()
	case slices.ContainsFunc(itemDates, t.is):
		r.holder = "date"
	}
}

func (r *entryReader) readItemLink() {
	if href := r.tag.attr("href"); href != "" {
		added := r.addAlternate(href)
		r.hasURL = r.hasURL || added
	} else if !r.tag.selfClosing {
		r.hold("link")
	}
}

func (r *entryReader) turnItem() {
	if r.tag.selfClosing || r.isExtension() {
		return
	}
	if r.tag.end && !r.inEntry {
		r.found.Dropped[broken]++
	}
	r.turnEntry()
}
