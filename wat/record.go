// Package wat reads WAT files, Common Crawl's JSON description of each record
// of a WARC file, and derives them from WARC files.
//
// The JSON has changed over the years: numbers are strings, a repeated header
// is an array since late 2024, and character references were left in until
// mid-2019. A [Record] looks the same for every year.
//
// A [Reader] decodes each record in full. For the links of pages alone, package
// page is several times faster, and reads WARC files too.
package wat

import (
	"bytes"
	"time"

	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/warc"
)

// Record describes one record of a WARC or ARC file. It belongs to the caller.
type Record struct {
	Type   warc.Type
	ID     string
	URL    string
	Date   time.Time    // of the capture
	Header *warc.Header // the whole WARC or ARC header
	Source Location

	HTTP   *HTTP        // of a request, response or revisit; else nil
	HTML   *HTML        // nil unless the payload was parsed as HTML
	Fields *warc.Header // the block of a warcinfo or metadata record; else nil

	JSON   []byte // as stored, for anything not decoded above
	Offset int64  // of this description in the WAT file
}

// Location says where the described record is stored.
type Location struct {
	Filename string // usually without its directory
	Offset   int64
	Length   int64 // compressed; 0 if unknown
}

// HTTP is the head of a request or a response.
type HTTP struct {
	Method, Target string // of a request
	Status         int    // of a response
	Reason         string
	Proto          string // such as "HTTP/1.1"

	// Header has only the last of a repeated field in files before
	// CC-MAIN-2024-51.
	Header *warc.Header

	PayloadLength int64
	PayloadDigest string
}

// HTML is what was found in a page. Character references are decoded.
type HTML struct {
	Title   string
	Base    string
	Metas   []Meta
	Links   []Link // anchors, images, forms and the like
	Head    []Link // <link> elements
	Scripts []Link // <script> elements
}

// Meta is a <meta> element. Since December 2024 the lang of <html> is listed as
// one, under the Name "HTML@/lang".
type Meta struct {
	Name, Property, HTTPEquiv, Rel, Content string
}

// Link is a URL named by an element.
type Link struct {
	Path string // the element and attribute, such as "A@/href"
	URL  string // as written, not resolved
	Text string // of an anchor

	Rel, Alt, Title, Target, Hreflang, Type, Method string
}

func decode(doc *watjson.Doc, rec *warc.Record) *Record {
	origin, header := doc.Origin(rec), doc.WARCHeader
	if header == nil {
		header = doc.ARCHeader
	}
	r := &Record{
		Type: origin.Type, ID: origin.ID, URL: origin.URL, Date: origin.Date,
		Header: header.Header(),
		Source: Location{
			Filename: doc.Container.Get("Filename").String(),
			Offset:   doc.Container.Get("Offset").Int(0),
			Length:   doc.Container.Get("Gzip-Metadata").Get("Deflate-Length").Int(0),
		},
		Fields: doc.Fields(),
		JSON:   bytes.Clone(doc.Text),
		Offset: rec.Offset(),
	}
	if doc.Message != nil || doc.HTTPHeader != nil {
		r.HTTP = decodeHTTP(doc)
	}
	if doc.HasHTML {
		r.HTML = decodeHTML(doc, watjson.EntitiesOf(rec))
	}
	return r
}

func decodeHTTP(doc *watjson.Doc) *HTTP {
	return &HTTP{
		Method:        doc.Message.Get("Method").String(),
		Target:        doc.Message.Get("Path").String(),
		Status:        doc.Status(),
		Reason:        doc.Message.Get("Reason").String(),
		Proto:         doc.Message.Get("Version").String(),
		Header:        doc.HTTPHeader.Header(),
		PayloadLength: doc.EntityLength.Int(0),
		PayloadDigest: doc.EntityDigest.String(),
	}
}

func decodeHTML(doc *watjson.Doc, entities watjson.Entities) *HTML {
	html := &HTML{Title: string(entities.Text(doc.Title)), Base: string(entities.Attribute(doc.Base))}
	for meta := range doc.Metas.Elements() {
		get := func(name string) string { return string(entities.Attribute(meta.Get(name))) }
		html.Metas = append(html.Metas, Meta{
			Name: get("name"), Property: get("property"), HTTPEquiv: get("http-equiv"), Rel: get("rel"), Content: get("content"),
		})
	}
	for _, l := range doc.Links {
		html.Links = append(html.Links, decodeLink(doc, l, entities))
	}
	for _, l := range doc.HeadLinks {
		if link := decodeLink(doc, l, entities); link.Path == "SCRIPT@/src" {
			html.Scripts = append(html.Scripts, link)
		} else {
			html.Head = append(html.Head, link)
		}
	}
	return html
}

func decodeLink(doc *watjson.Doc, l watjson.Link, entities watjson.Entities) Link {
	link := Link{
		Path: doc.At(l.Path).String(),
		URL:  string(entities.Attribute(doc.At(l.URL))),
		Text: string(entities.Text(doc.At(l.Text))),
	}
	for name, value := range doc.At(l.Object).Members() {
		switch string(name.Bytes()) {
		case "rel":
			link.Rel = string(entities.Attribute(value))
		case "alt":
			link.Alt = string(entities.Attribute(value))
		case "title":
			link.Title = string(entities.Attribute(value))
		case "target":
			link.Target = string(entities.Attribute(value))
		case "hreflang":
			link.Hreflang = string(entities.Attribute(value))
		case "type":
			link.Type = string(entities.Attribute(value))
		case "method":
			link.Method = string(entities.Attribute(value))
		}
	}
	return link
}
