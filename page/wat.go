package page

import (
	"bytes"
	"strings"

	"github.com/warcmill/warcmill/internal/watjson"
	"github.com/warcmill/warcmill/internal/watjson/source"
	"github.com/warcmill/warcmill/warc"
)

// watHead is what a WAT page copies from its JSON, to outlive the block.
type watHead struct {
	watjson.Origin
	status     int
	class      source.Class
	headerJSON watjson.Value
	header     *warc.Header
}

// newWATHead returns nil if the record describes no capture.
func newWATHead(doc *watjson.Doc, rec *warc.Record) *watHead {
	origin := doc.Origin(rec)
	if !source.IsCapture(origin.Type) {
		return nil
	}
	h := &watHead{Origin: origin, status: doc.Status(), class: source.Other, headerJSON: bytes.Clone(doc.HTTPHeader)}
	if doc.HTTPHeader != nil {
		h.ContentType = doc.HTTPHeader.Field("Content-Type").String()
	} else {
		h.ContentType = source.OwnType(h.ContentType)
	}
	if size := doc.EntityLength.Int(0); size == 1<<20 || size == 5<<20 {
		h.Truncated = true
	}
	if doc.HasHTML {
		h.class = source.HTML
	} else if h.Type != warc.TypeRevisit && source.MediaType(h.ContentType) == "text/plain" {
		h.class = source.Text
	}
	return h
}

func (p *Page) watLinks(anchorsOnly bool) []Link {
	doc, list := &p.reader.doc, &p.reader.links
	lists, n := [][]watjson.Link{doc.HeadLinks, doc.Links}, len(doc.HeadLinks)+len(doc.Links)
	if anchorsOnly {
		lists, n = lists[1:], 0
		for i := range doc.Links {
			if doc.Links[i].IsAnchor() {
				n++
			}
		}
	}
	entities := watjson.EntitiesOf(p.rec)
	links := list.start(n)[:0]
	for _, found := range lists {
		for i := range found {
			l := &found[i]
			if anchorsOnly && !l.IsAnchor() {
				continue
			}
			links = links[:len(links)+1]
			link := &links[len(links)-1]
			link.Element, link.Attr = watjson.SplitPath(l.Path)
			list.add(entities.Attribute(l.URL))
			list.addCollapsed(entities.Text(l.Text))
			list.add(entities.Attribute(l.Rel))
		}
	}
	b := &base{url: p.url, href: string(entities.Attribute(doc.Base)), charset: p.watCharset()}
	return list.finish(links, b)
}

// watCharset returns the page's charset as far as WAT shows it.
func (p *Page) watCharset() string {
	doc := &p.reader.doc
	if doc.Charset != nil {
		return doc.Charset.String()
	}
	if name := charsetParam(p.wat.ContentType); name != "" {
		return name
	}
	return charsetParam(doc.HTTPEquiv("content-type"))
}

// charsetParam returns the charset named in a Content-Type, or "".
func charsetParam(contentType string) string {
	for param := range strings.SplitSeq(contentType, ";") {
		if name, value, _ := strings.Cut(param, "="); strings.EqualFold(strings.TrimSpace(name), "charset") {
			return strings.Trim(value, " \t\"'")
		}
	}
	return ""
}
