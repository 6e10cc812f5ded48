package extract

import (
	"bytes"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A Head is what a page says about itself, in its head or elsewhere.
// Values are nil where absent, as in a Link.
type Head struct {
	Title         []byte // as Extractor.Title returns it
	Base          []byte
	Lang, XMLLang []byte // of the html element
	Metas         []Meta
}

// A Meta is one meta element.
type Meta struct {
	Name, Property, HTTPEquiv, Rel, Content []byte
}

var (
	headTags     = h.NewSet(h.Title, h.Base, h.Template, h.HTML, h.Meta)
	titleTags    = h.NewSet(h.Title)
	languageTags = h.NewSet(h.HTML, h.Meta, h.Body)
	metaAttrs    = h.NewNames("name", "property", "http-equiv", "rel", "content")
)

// Head returns the page's metadata.
func (e *Extractor) Head(html []byte) *Head {
	s, head, values := &e.scan, &e.head, &e.headValues
	s.Reset(html)
	*head = Head{Metas: head.Metas[:0]}
	*values = (*values)[:0]
	var base baseFinder
	titled := false
	for s.Seek(headTags) {
		base.see(s, values)
		if s.Kind() != h.StartTag {
			continue
		}
		switch s.Tag() {
		case h.Title:
			if !titled {
				n := len(*values)
				*values, titled = e.appendTitle(*values)
				head.Title = (*values)[n:len(*values):len(*values)]
			}
		case h.HTML:
			// A browser merges the attributes of repeated html tags.
			if head.Lang == nil {
				head.Lang = s.Attr("lang").Decode(values)
			}
			if head.XMLLang == nil {
				head.XMLLang = s.Attr("xml:lang").Decode(values)
			}
		case h.Meta:
			head.Metas = append(head.Metas, readMeta(s, values))
		}
	}
	head.Base = base.href
	return head
}

func readMeta(s *h.Scanner, values *[]byte) (m Meta) {
	attrs := s.Pick(metaAttrs)
	for i, field := range [...]*[]byte{&m.Name, &m.Property, &m.HTTPEquiv, &m.Rel, &m.Content} { // as in metaAttrs
		*field = attrs.Value(i).Decode(values)
	}
	return m
}

// Title returns the text of the first title element outside SVG, with
// whitespace collapsed. It is empty if there is none.
func (e *Extractor) Title(html []byte) []byte {
	e.scan.Reset(html)
	e.title = e.title[:0]
	for found := false; !found && e.scan.Seek(titleTags); {
		e.title, found = e.appendTitle(e.title)
	}
	return e.title
}

// appendTitle appends the title if the scanner is at the start tag of one.
func (e *Extractor) appendTitle(dst []byte) (out []byte, found bool) {
	s := &e.scan
	if s.NextMode() != h.RCDATA {
		return dst, false
	}
	s.Next()
	return trimSpace(appendShown(dst, len(dst), s, &e.scratch, keepControls), len(dst)), true
}

// Language returns the language tag that the page declares, trimmed but not
// checked: the lang or xml:lang of <html>, or else the first one in a
// Content-Language <meta> before the body, or else the lang of <body>.
func (e *Extractor) Language(html []byte) []byte {
	s := &e.scan
	s.Reset(html)
	e.language = e.language[:0]
	first := func(v h.Value) []byte {
		tag, _, _ := bytes.Cut(v.Decode(&e.language), []byte(","))
		return bytes.TrimSpace(tag)
	}
	for s.Seek(languageTags) {
		var tag []byte
		if s.Tag() != h.Meta {
			tag = first(s.Attr("lang"))
			if len(tag) == 0 {
				tag = first(s.Attr("xml:lang"))
			}
		} else if h.EqualFold(s.Attr("http-equiv"), "content-language") {
			tag = first(s.Attr("content"))
		}
		if len(tag) > 0 || s.Tag() == h.Body {
			return tag
		}
	}
	return nil
}
