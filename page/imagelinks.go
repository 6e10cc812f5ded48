package page

import (
	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/imageref"
	"github.com/warcmill/warcmill/internal/content/watjson"
)

// LinksWithImages returns [Page.Links] and the further addresses of images, each
// once: those in the srcset of <img> and <source> and in attributes such as
// data-src, and at the end og:image and twitter:image.
//
// The Text of an image or an <area> is its alt, and an anchor without text has
// the first alt inside it. WAT lacks that, srcset and data-src.
func (p *Page) LinksWithImages() ([]Link, error) { return p.AppendLinksWithImages(nil) }

// AppendLinksWithImages appends what [Page.LinksWithImages] returns to dst.
func (p *Page) AppendLinksWithImages(dst []Link) ([]Link, error) {
	links, err := p.linksWithImages(dst[len(dst):])
	if len(dst) == 0 && len(links) > 0 {
		return links, err
	}
	return append(dst, links...), err
}

// linksWithImages uses the memory of spare if that is enough.
func (p *Page) linksWithImages(spare []Link) ([]Link, error) {
	if err := p.check(Links); err != nil {
		return nil, err
	}
	if p.kind == WAT {
		return withoutRepeats(p.watLinksWithImages()), nil
	}
	html, charsetName, err := p.html()
	if len(html) == 0 {
		return nil, err
	}
	baseHref, found := p.scanLinksWithImages(html)
	if err := extract.CheckLinks(found); err != nil {
		return nil, err
	}
	list, labels := &p.reader.links, 0
	list.reset()
	for i := range found {
		link := &found[i]
		labels += len(link.Alt)
		if labels > maxLabels {
			return nil, errLongLabels
		}
		list.add(link.Href)
		if len(link.Text) > 0 {
			list.add(link.Text)
		} else {
			list.addCollapsed(link.Alt)
		}
		list.add(link.Rel)
	}
	links := list.finish(spare, &linkBase{url: p.url, href: string(baseHref), charset: charsetName})
	for i := range links {
		links[i].Element, links[i].Attr = found[i].Element, found[i].Attr
	}
	return withoutRepeats(links), nil
}

func (p *Page) watLinksWithImages() []Link {
	doc, list, entities := &p.reader.doc, &p.reader.links, watjson.EntitiesOf(p.rec)
	links := p.watLinks(false)
	collapsed := func(alt []byte) string {
		list.bytes = extract.CollapseSpace(list.bytes[:0], alt)
		return string(list.bytes)
	}
	for i := range links {
		if link := &links[i]; link.Element == "img" || link.Element == "area" {
			link.Text = collapsed(entities.Attribute(doc.Alt(&list.chosen[i])))
		}
	}
	var base *linkBase
	if len(links) > 0 {
		base = links[0].base
	} else {
		base = p.watBase()
	}
	for _, image := range p.watSocialImages() {
		links = append(links, Link{Element: image.Element, Attr: image.Attr, Href: string(image.Href), Text: collapsed(image.Alt), base: base})
	}
	return links
}

// isAdded reports whether a link is one that [Page.Links] lacks.
func isAdded(link *Link) bool {
	switch link.Element {
	case "meta":
		return link.Attr == "content"
	case "img", "source":
		return link.Attr == "srcset" || link.Attr != "src" && imageref.IsLazyAttr(link.Attr)
	}
	return false
}

// withoutRepeats drops each added address that another image of the page has.
func withoutRepeats(links []Link) []Link {
	var added []int
	for i := range links {
		if isAdded(&links[i]) {
			added = append(added, i)
		}
	}
	if len(added) == 0 {
		return links
	}
	seen := make(map[string]bool, len(added))
	markRepeats := func(element string) {
		for _, i := range added {
			if link := &links[i]; link.Element == element && seen[link.Href] {
				link.Element = ""
			} else if link.Element == element {
				seen[link.Href] = true
			}
		}
	}
	// The metas are judged among themselves, so that a choice by element finds them.
	markRepeats("meta")
	clear(seen)
	if links[added[0]].Attr != "content" { // Metas come last.
		for i := range links {
			if link := &links[i]; link.Attr == "src" && (link.Element == "img" || link.Element == "source") {
				seen[link.Href] = true
			}
		}
		// An img goes before the sources of its picture, since it has the alt.
		markRepeats("img")
		markRepeats("source")
	}
	kept := links[:added[0]]
	for i := added[0]; i < len(links); i++ {
		if links[i].Element != "" {
			kept = append(kept, links[i])
		}
	}
	return kept
}
