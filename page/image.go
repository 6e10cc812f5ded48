package page

import (
	"bytes"
	"fmt"

	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/imageref"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/warc"
)

// maxLabels bounds the alts and captions of one page, each of which may be
// repeated for any number of addresses.
const maxLabels = 32 << 20

var errLongLabels = fmt.Errorf("the page %w of %d MiB for the alts and captions of its images", warc.ErrTooLarge, maxLabels>>20)

// Image is an <img> of a page, or its og:image or twitter:image.
type Image struct {
	// Link has the address that a browser ends up with: that in an attribute such as
	// data-src, or else src, or else the largest in a srcset. Its Text is the alt.
	Link
	// Caption is that of the figure around the image.
	Caption string
	// Width and Height are in pixels, and 0 unless the page declares them so.
	Width, Height int
	// IsPlaceholder marks a data: URL, a file such as blank.gif and a tracking pixel.
	IsPlaceholder bool
}

// Images returns the page's <img> elements in order, and then its og:image and
// twitter:image. An address can come more than once. Of an <img>, WAT has only
// src and alt.
func (p *Page) Images() ([]Image, error) {
	if err := p.check(Links); err != nil {
		return nil, err
	}
	if p.kind == WAT {
		return p.copyImages(p.watImages(), p.watBase())
	}
	html, charsetName, err := p.html()
	if len(html) == 0 {
		return nil, err
	}
	baseHref, found := p.reader.extractor.get().Images(html)
	return p.copyImages(found, &linkBase{url: p.url, href: string(baseHref), charset: charsetName})
}

func (p *Page) copyImages(found []extract.Image, base *linkBase) ([]Image, error) {
	if err := extract.CheckImages(found); err != nil || len(found) == 0 {
		return nil, err
	}
	list, labels := &p.reader.links, 0
	list.reset()
	for i := range found {
		labels += len(found[i].Alt) + len(found[i].Caption)
		if labels > maxLabels {
			return nil, errLongLabels
		}
		list.add(found[i].Href)
		list.addCollapsed(found[i].Alt)
		list.add(found[i].Caption)
	}
	images, all, start := make([]Image, len(found)), string(list.bytes), 0
	for i := range images {
		from, ends := &found[i], list.ends[3*i:3*i+3]
		link := Link{Element: from.Element, Attr: from.Attr, Href: all[start:ends[0]], Text: all[ends[0]:ends[1]], base: base}
		images[i] = Image{link, all[ends[1]:ends[2]], from.Width, from.Height, from.IsPlaceholder}
		start = ends[2]
	}
	return images, nil
}

func (p *Page) watImages() (images []extract.Image) {
	doc, entities := &p.reader.doc, watjson.EntitiesOf(p.rec)
	for i := range doc.Links {
		link := &doc.Links[i]
		if link.Anchor || !doc.At(link.Path).Is("IMG@/src") {
			continue
		}
		src := bytes.Trim(entities.Attribute(doc.At(link.URL)), " \t\n\f\r")
		alt := entities.Attribute(doc.Alt(link))
		images = append(images, extract.Image{Element: "img", Attr: "src", Href: src, Alt: alt, IsPlaceholder: imageref.IsPlaceholder(src)})
	}
	return append(images, p.watSocialImages()...)
}

func (p *Page) watSocialImages() []extract.Image {
	var social extract.SocialImages
	entities := watjson.EntitiesOf(p.rec)
	for meta := range p.reader.doc.ImageMetas() {
		name := meta.Get("property").Bytes()
		if !extract.IsSocialImage(name) {
			name = meta.Get("name").Bytes()
		}
		social.Add(name, entities.Attribute(meta.Get("content")))
	}
	return social.All()
}
