package discover

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

const maxNesting = 64

// gunzip returns what decodes of a gzipped body, up to MaxSize, or else the body.
func gunzip(body []byte) []byte {
	r, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return body
	}
	plain, _ := io.ReadAll(io.LimitReader(r, MaxSize))
	return plain
}

func (f *Finder) readText(doc Document) {
	text, _ := f.decoder.ToUTF8(doc.Body, doc.ContentType, "", false)
	var absolute weburl.Base
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		f.add(&absolute, Link{URL: string(line)})
	}
}

// readXML reports whether doc is a sitemap or a feed, whatever type it claims. Of
// a broken one it takes the entries before the fault.
func (f *Finder) readXML(doc Document) bool {
	start := bytes.ToLower(doc.Body[:min(len(doc.Body), 128)])
	if bytes.Contains(start, []byte("<!doctype html")) || bytes.Contains(start, []byte("<html")) {
		return false
	}
	text, _ := f.decoder.ToUTF8(doc.Body, doc.ContentType, "", false)
	d := xml.NewDecoder(bytes.NewReader(text))
	d.Strict, d.Entity = false, xml.HTMLEntity
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	base := weburl.NewBase(doc.URL, nil)
	var open []string
	var value []byte
	var permalink string // This stands in for the link of an item that has none.
	itemStart := 0
	for known := false; ; {
		token, err := d.RawToken()
		if err != nil || len(open) > maxNesting || len(f.links) >= MaxLinks {
			return known
		}
		switch t := token.(type) {
		case xml.StartElement:
			name := strings.ToLower(t.Name.Local)
			if !known && !roots[name] {
				return false
			}
			known = true
			open, value = append(open, name), value[:0]
			if href := entryLink(open, t.Attr); href != "" {
				f.add(base, Link{URL: href})
			}
		case xml.CharData:
			value = append(value, t...)
		case xml.EndElement:
			if sitemap, ok := urlIsSitemap[lastTwo(open)]; ok && len(bytes.TrimSpace(value)) > 0 {
				f.add(base, Link{URL: string(value), Sitemap: sitemap})
			}
			switch text := bytes.TrimSpace(value); {
			case lastTwo(open) == [2]string{"item", "guid"} && bytes.HasPrefix(text, []byte("http")):
				permalink = string(text)
			case lastTwo(open)[1] == "item":
				if permalink != "" && len(f.links) == itemStart {
					f.add(base, Link{URL: permalink})
				}
				permalink, itemStart = "", len(f.links)
			}
			open, value = open[:max(len(open)-1, 0)], value[:0]
		}
	}
}

var (
	roots = map[string]bool{"urlset": true, "sitemapindex": true, "rss": true, "feed": true, "rdf": true}
	// urlIsSitemap has a key for each element that holds a URL. Naming the parent
	// leaves out image:loc and its kind.
	urlIsSitemap = map[[2]string]bool{
		{"url", "loc"}: false, {"sitemap", "loc"}: true, {"item", "link"}: false,
		{"sitemapindex", "sitemap"}: true, // Some indexes leave out loc.
	}
)

func lastTwo(open []string) [2]string {
	if len(open) < 2 {
		return [2]string{}
	}
	return [2]string(open[len(open)-2:])
}

// entryLink returns the page that an Atom link element stands for, or "".
func entryLink(open []string, attrs []xml.Attr) (href string) {
	if lastTwo(open) != [2]string{"entry", "link"} {
		return ""
	}
	for _, attr := range attrs {
		if attr.Name.Local == "rel" && attr.Value != "alternate" {
			return ""
		} else if attr.Name.Local == "href" {
			href = attr.Value
		}
	}
	return href
}
