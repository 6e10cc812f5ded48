package page

import (
	"bytes"
	"strings"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/warc"
)

// watHead is what a WAT page copies from its JSON, to outlive the block.
type watHead struct {
	watjson.Origin
	status     int
	size       int64 // of the payload
	class      capture.Class
	headerJSON watjson.Value
	header     *warc.Header
}

// newWATHead returns nil if the record describes no capture.
func newWATHead(doc *watjson.Doc, rec *warc.Record) *watHead {
	origin := doc.Origin(rec)
	if !capture.IsCapture(origin.Type) {
		return nil
	}
	h := &watHead{Origin: origin, status: doc.Status(), class: capture.Other, headerJSON: bytes.Clone(doc.HTTPHeader)}
	if doc.HTTPHeader != nil {
		h.ContentType = doc.HTTPHeader.Field("Content-Type").String()
	} else {
		h.ContentType = capture.OwnType(h.ContentType)
	}
	h.size = doc.EntityLength.Int(0)
	if doc.HasHTML {
		h.class = capture.HTML
	} else if h.Type != warc.TypeRevisit && fieldvalue.MediaType(h.ContentType) == "text/plain" {
		h.class = capture.Text
	}
	return h
}

// isTruncated goes by the rules of warc.Response.Truncated, as far as they need no body.
func (h *watHead) isTruncated() bool {
	header := h.headerJSON
	if h.Truncated || h.size == 1<<20 || h.size == 5<<20 || header.Field("X-Commoncrawl-ContentTruncated") != nil {
		return true
	}
	if h.size > 0 && fieldvalue.IsPartialRange(header.Field("Content-Range").String()) {
		return true
	}
	isShort := h.size > 0 && header.Field("Content-Length").Int(0) > h.size
	return isShort && header.Field("Content-Encoding") == nil && header.Field("Transfer-Encoding") == nil
}

func (p *Page) watLinks(anchorsOnly bool) []Link {
	doc, list := &p.reader.doc, &p.reader.links
	chosen := list.chosen[:0]
	if !anchorsOnly {
		chosen = append(chosen, doc.HeadLinks...)
	}
	for i := range doc.Links {
		if !anchorsOnly || doc.Links[i].Anchor {
			chosen = append(chosen, doc.Links[i])
		}
	}
	list.chosen = chosen

	// Checking all the strings at once costs less than checking each.
	entities := watjson.EntitiesOf(p.rec)
	list.addWAT(doc, entities, !entities.Raw)
	if !list.isUTF8() {
		list.addWAT(doc, entities, false)
	}
	links := list.finish(nil, p.watBase())
	for i := range links {
		if l := &links[i]; chosen[i].Anchor {
			l.Element, l.Attr = "a", "href"
		} else {
			l.Element, l.Attr = watjson.SplitPath(doc.At(chosen[i].Path))
		}
	}
	return links
}

func (p *Page) watBase() *linkBase {
	href := watjson.EntitiesOf(p.rec).Attribute(p.reader.doc.Base)
	return &linkBase{url: p.url, href: string(href), charset: p.watCharset()}
}

func (s *linkStrings) addWAT(doc *watjson.Doc, entities watjson.Entities, unchecked bool) {
	s.reset()
	for i := range s.chosen {
		if l := &s.chosen[i]; unchecked && l.Literal {
			s.add(doc.Inside(l.URL))
			s.addCollapsed(doc.Inside(l.Text))
			s.add(doc.Inside(l.Rel))
		} else {
			s.add(entities.Attribute(doc.At(l.URL)))
			s.addCollapsed(entities.Text(doc.At(l.Text)))
			s.add(entities.Attribute(doc.At(l.Rel)))
		}
	}
}

func (s *linkStrings) addWATTexts(doc *watjson.Doc, entities watjson.Entities, unchecked bool) {
	s.reset()
	for i := range doc.Links {
		switch l := &doc.Links[i]; {
		case !l.Anchor:
		case unchecked && l.Literal:
			s.addCollapsed(doc.Inside(l.Text))
		default:
			s.addCollapsed(entities.Text(doc.At(l.Text)))
		}
	}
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
