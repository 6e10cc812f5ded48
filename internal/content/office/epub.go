package office

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/warcmill/warcmill/internal/content/doctext"
	"github.com/warcmill/warcmill/internal/content/maintext"
)

const containerPart, encryptionPart = "META-INF/container.xml", "META-INF/encryption.xml"

// readEPUB writes the chapters in the order of the spine.
func (d *document) readEPUB() {
	encrypted := d.listEncrypted()
	chapters := d.readPackage(d.findPackage())
	if len(chapters) == 0 && d.isCut {
		chapters = d.withExtension(".xhtml", ".html", ".htm")
	}
	for _, name := range chapters {
		if encrypted[nameKey(name)] {
			d.fail(doctext.ErrEncrypted)
		}
		d.readPart(name, func(content []byte, isCut bool) {
			// A cut file may have lost its list of encrypted parts.
			if d.isCut && isNoise(content) {
				d.fail(doctext.ErrEncrypted)
			}
			d.out.writeLines(d.htmlText(content, isCut))
		})
	}
}

// listEncrypted also lists obfuscated fonts, which do no harm since they are no chapters.
func (d *document) listEncrypted() map[string]bool {
	names := map[string]bool{}
	if !d.has(encryptionPart) {
		return names
	}
	d.readXML(encryptionPart, func(s *scanner) {
		for s.nextInside(1) {
			if s.is("CipherReference") {
				names[nameKey(d.resolve("", d.keep(s.attribute("URI"))))] = true
			}
		}
	})
	return names
}

func (a *archive) withExtension(extensions ...string) (names []string) {
	for _, e := range a.entries {
		for _, extension := range extensions {
			if strings.EqualFold(path.Ext(e.name), extension) {
				names = append(names, e.name)
			}
		}
	}
	return names
}

func (d *document) findPackage() (name string) {
	d.readXML(containerPart, func(s *scanner) {
		for name == "" && s.nextInside(1) {
			if s.is("rootfile") {
				name = d.resolve("", string(s.attribute("full-path")))
			}
		}
		if name == "" {
			d.lack(errors.New("it names no package"))
		}
	})
	if found := d.withExtension(".opf"); name == "" && len(found) > 0 {
		return found[0]
	}
	return name
}

// readPackage reads the book's properties, and returns its chapters.
func (d *document) readPackage(name string) (chapters []string) {
	// A picture in the spine has no text, and so no reference here.
	references := map[string]string{}
	var spine []string
	d.readXML(name, func(s *scanner) {
		s.expectRoot("package")
		for s.nextInside(1) {
			switch string(s.name) {
			case "title", "creator":
				d.readProperty(s, string(s.name))
			case "date":
				if !s.attributeIs("event", "modification") {
					d.readProperty(s, "date")
				}
			case "item":
				id := d.keep(s.attribute("id"))
				references[id] = ""
				if mediaType := s.attribute("media-type"); !hasPrefix(mediaType, "image/") || hasPrefix(mediaType, "image/svg") {
					references[id] = d.keep(s.attribute("href"))
				}
			case "itemref":
				spine = append(spine, d.keep(s.attribute("idref")))
			}
		}
		if s.hasEnded {
			return
		}
		for _, id := range spine {
			reference, isKnown := references[id]
			if !isKnown {
				d.fail(fmt.Errorf("the spine's item %.40q is not in the manifest", id))
			}
			if reference != "" && d.err == nil {
				chapters = append(chapters, d.keep([]byte(d.resolve(name, reference))))
			}
		}
	})
	return chapters
}

// htmlText returns all the text of HTML, XHTML or MathML.
func (d *document) htmlText(content []byte, isCut bool) []byte {
	d.htmlSize += len(content)
	if len(content) > maxChapter {
		d.fail(errLargeChapter)
	}
	if d.htmlSize > maxHTML {
		d.fail(errMuchHTML)
	}
	if d.err != nil {
		return nil
	}
	return d.html.Append(nil, closeEmptyElements(d.toUTF8(content, isCut, true)), maintext.Options{All: true})
}

// closeEmptyElements gives the likes of <title/> an end tag. HTML would take all that
// follows for their content.
func closeEmptyElements(xhtml []byte) []byte {
	html := make([]byte, 0, len(xhtml)+len(xhtml)/16)
	for {
		before, after, found := bytes.Cut(xhtml, []byte("/>"))
		html = append(html, before...)
		if !found {
			return html
		}
		xhtml = after
		start := bytes.LastIndexByte(before, '<')
		name := before[start+1:]
		if start < 0 || bytes.IndexByte(name, '>') >= 0 {
			html = append(html, "/>"...)
			continue
		}
		if end := bytes.IndexAny(name, " \t\r\n"); end >= 0 {
			name = name[:end]
		}
		html = append(html, '>')
		// HTML takes </br> for another line break.
		if string(name) != "br" {
			html = append(html, "</"...)
			html = append(html, name...)
			html = append(html, '>')
		}
	}
}
