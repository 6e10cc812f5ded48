package office

import (
	"bytes"
	"strings"

	"github.com/warcmill/warcmill/internal/content/doctext"
)

const manifestPart = "META-INF/manifest.xml"

// An openDocument reads an ODT, ODS or ODP file.
type openDocument struct {
	*document
	// out is the document's own writer, or notes while a note is being read.
	out, notes *writer
	// positions holds the styles that set the height of text.
	positions                 map[string]position
	isSpreadsheet, isInObject bool
	pages                     int
}

// readODF writes the body, then the notes, then the headers and footers.
func (d *document) readODF(format string) {
	if d.isEncryptedODF() {
		d.fail(doctext.ErrEncrypted)
		return
	}
	o := openDocument{document: d, out: d.out, notes: d.newWriter(), positions: map[string]position{}, isSpreadsheet: format == "ods"}
	margins := d.newWriter()
	if d.has("styles.xml") {
		o.out = margins
		d.readXML("styles.xml", func(s *scanner) { o.readStylesPart(s, format == "odt") })
		o.out = d.out
	}
	d.readXML("content.xml", func(s *scanner) {
		s.expectRoot("document-content")
		o.readContent(s)
		if format != "odt" && !s.hasEnded {
			d.result.Pages = o.pages
		}
	})
	d.out.writeLines(o.notes.text)
	d.out.writeLines(margins.text)
	if d.has("meta.xml") {
		d.readXML("meta.xml", func(s *scanner) { o.readMeta(s, format == "odt") })
	}
}

func (d *document) isEncryptedODF() bool {
	isEncrypted := d.has("encrypted-package")
	if d.has(manifestPart) {
		d.readXML(manifestPart, func(s *scanner) {
			for s.nextInside(1) {
				isEncrypted = isEncrypted || s.is("encryption-data")
			}
		})
	} else if d.isCut {
		// The manifest is often the last entry.
		for _, name := range []string{"content.xml", "styles.xml", "meta.xml"} {
			e := d.find(name)
			isEncrypted = isEncrypted || e != nil && e.method == 0 && isNoise(e.stored)
		}
	}
	return isEncrypted
}

// isNoise reports whether content cannot be the start of XML or HTML.
func isNoise(content []byte) bool {
	start := bytes.TrimLeft(content, "\x00\t\r\n \ufeff")
	return len(start) > 2 && start[0] != '<' && !hasPrefix(start, "\xff\xfe") && !hasPrefix(start, "\xfe\xff")
}

func (o *openDocument) readMeta(s *scanner, hasPages bool) {
	var lastEditor []byte
	for s.nextInside(1) {
		switch string(s.name) {
		case "title":
			o.readProperty(s, "title")
		case "initial-creator":
			o.readProperty(s, "creator")
		case "creator":
			lastEditor = o.readLine(s)
		case "creation-date":
			o.readProperty(s, "date")
		case "document-statistic":
			if hasPages {
				o.result.Pages = s.count("page-count", 0)
			}
		}
	}
	if len(o.authors) == 0 && len(lastEditor) > 0 {
		o.authors = []string{string(lastEditor)}
	}
}

func (o *openDocument) readStylesPart(s *scanner, wantsMargins bool) {
	seen := map[string]bool{}
	for s.nextChild(1) {
		if !s.is("master-styles") {
			o.readStyles(s)
			continue
		}
		for wantsMargins && s.nextInside(2) {
			if (hasPrefix(s.name, "header") || hasPrefix(s.name, "footer")) && !s.attributeIs("display", "false") {
				o.out.writeOnce(seen, func() { o.readBlocks(s) })
			}
		}
	}
}

func (o *openDocument) readStyles(s *scanner) {
	for level := s.depth(); s.nextChild(level); {
		if !s.is("style") || !s.attributeIs("family", "text") {
			continue
		}
		name := o.keep(s.attribute("name"))
		// The two parts number their automatic styles each on its own.
		delete(o.positions, name)
		if inherited, isSet := o.positions[string(s.attribute("parent-style-name"))]; isSet {
			o.positions[name] = inherited
		}
		for s.nextChild(level + 1) {
			switch value := s.attribute("text-position"); {
			case hasPrefix(value, "super"):
				o.positions[name] = superscript
			case hasPrefix(value, "sub"):
				o.positions[name] = subscript
			case len(value) > 0:
				o.positions[name] = positionOf(value)
			}
		}
	}
}

func (o *openDocument) readContent(s *scanner) {
	for s.nextChild(1) {
		switch {
		case s.is("automatic-styles") && !o.isInObject:
			o.readStyles(s)
		case s.is("body"):
			o.readBlocks(s)
		}
	}
}

// readBlocks reads an element whose text is all in paragraphs.
func (o *openDocument) readBlocks(s *scanner) {
	for level := s.depth(); s.nextChild(level); {
		o.readBlock(s)
	}
}

func (o *openDocument) readBlock(s *scanner) {
	// Sheets and slides are at this depth: content, body, the kind of document, and they.
	const pageDepth = 4
	switch string(s.name) {
	case "tracked-changes", "annotation", "content-validations", "forms", "note-citation":
	case "p", "h":
		o.out.endLine()
		o.readInline(s, baseline)
		o.out.endLine()
	case "page", "table":
		if s.depth() == pageDepth && !o.isInObject {
			o.pages++
			if o.isSpreadsheet {
				o.out.writeLines(s.attribute("name"))
			}
		}
		o.readBlocks(s)
	case "table-row":
		copies := s.count("number-rows-repeated", 1)
		o.out.endLine()
		mark := o.out.mark()
		o.readBlocks(s)
		o.out.repeat(mark, copies-1, '\n')
		o.out.endLine()
	case "table-cell", "covered-table-cell":
		o.readCell(s)
	case "object":
		o.readObject(string(s.attribute("href")))
	default:
		o.readBlocks(s)
	}
}

func (o *openDocument) readCell(s *scanner) {
	copies := max(1, s.count("number-columns-repeated", 1))
	day := plainDate(s.attribute("date-value"))
	value := bytes.Clone(s.attribute("value"))
	mark := o.out.mark()
	o.out.beginCell()
	o.out.write(day)
	for level := s.depth(); s.nextChild(level); {
		// A date is shown in the author's own order of day and month.
		if len(day) == 0 || !s.is("p") {
			o.readBlock(s)
		}
	}
	if o.out.mark() == mark && len(value) > 0 && !s.hasEnded {
		o.out.write(new(numberWriter).format(value, numberFormat{}))
	}
	if o.out.mark() == mark {
		o.out.endCell(copies)
		return
	}
	o.out.endCell(1)
	o.out.repeat(mark, copies-1, '\t')
}

// readInline reads a paragraph, or an element in one.
func (o *openDocument) readInline(s *scanner, p position) {
	for level := s.depth(); s.nextNode(level); {
		switch string(s.name) {
		case "":
			o.writeCollapsed(s.text, p)
		case "s":
			o.out.addSpaces(s.count("c", 1))
		case "tab":
			o.out.addTabs(1)
		case "line-break":
			o.out.endLine()
		case "span":
			inner, isSet := o.positions[string(s.attribute("style-name"))]
			if !isSet {
				inner = p
			}
			o.readInline(s, inner)
		case "note":
			outer := o.out
			o.out = o.notes
			o.readBlocks(s)
			o.out = outer
		case "annotation", "ruby-text", "page-number", "script", "binary-data":
		case "frame", "g", "custom-shape", "rect", "line", "polyline", "polygon", "regular-polygon",
			"path", "circle", "ellipse", "connector", "caption", "measure", "control", "scene":
			o.readBlocks(s)
		default:
			o.readInline(s, p)
		}
	}
}

// writeCollapsed writes text in which any run of white space is one space.
func (o *openDocument) writeCollapsed(text []byte, p position) {
	for {
		end := bytes.IndexAny(text, " \t\r\n")
		if end < 0 {
			o.out.writeAt(p, text)
			return
		}
		o.out.writeAt(p, text[:end])
		o.out.space()
		text = text[end+1:]
	}
}

// readObject reads an embedded formula, chart or sheet.
func (o *openDocument) readObject(folder string) {
	isLink := strings.HasPrefix(folder, "../") || strings.HasPrefix(folder, "/") || strings.Contains(folder, ":")
	if folder == "" || isLink || o.isInObject {
		return
	}
	o.isInObject = true
	o.readXML(o.resolve("", strings.TrimPrefix(folder, "#")+"/content.xml"), func(s *scanner) {
		if s.is("math") {
			o.out.writeAt(baseline, o.htmlText(s.data, s.isCut))
		} else {
			o.readContent(s)
		}
	})
	o.isInObject = false
}
