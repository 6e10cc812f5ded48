package office

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A relationship leads from one part to another. Its kind is the last word of its type.
type relationship struct{ kind, target string }

// A source is a part of an OOXML file, with the relationships that lead from it.
type source struct {
	d     *document
	name  string
	all   []relationship
	byID  map[string]relationship
	kinds map[string]bool
}

func (d *document) openSource(name string) *source {
	p := &source{d: d, name: name, byID: map[string]relationship{}, kinds: map[string]bool{}}
	folder, base := path.Split(name)
	list := folder + "_rels/" + base + ".rels"
	if !d.has(list) {
		return p
	}
	d.readXML(list, func(s *scanner) {
		for s.nextChild(1) {
			kind := path.Base(string(s.attribute("Type")))
			if kind == "hyperlink" || kind == "image" {
				continue
			}
			r := relationship{kind: d.keep([]byte(kind))}
			if !s.attributeIs("TargetMode", "External") {
				r.target = d.keep(s.attribute("Target"))
			}
			p.byID[d.keep(s.attribute("Id"))] = r
			p.kinds[r.kind] = true
			p.all = append(p.all, r)
		}
	})
	return p
}

// follow returns the part that a relationship leads to, or "" if it leads to none.
func (p *source) follow(id string) string {
	r, isKnown := p.byID[id]
	if !isKnown {
		p.d.lack(fmt.Errorf("%.200q has no relationship %.40q", p.name, id))
	}
	if r.target == "" || p.d.err != nil {
		return ""
	}
	return p.d.resolve(p.name, r.target)
}

// related returns the parts of a kind. For a cut file that has lost the relationships,
// it returns those whose names start as usual.
func (p *source) related(kind, usual string) (names []string) {
	for _, r := range p.all {
		if r.kind == kind && r.target != "" && p.d.err == nil {
			names = append(names, p.d.keep([]byte(p.d.resolve(p.name, r.target))))
		}
	}
	if len(names) == 0 && p.d.isCut && usual != "" {
		return p.d.numbered(usual)
	}
	return names
}

// numbered returns the XML parts named by prefix and perhaps a number, in the order of the numbers.
func (a *archive) numbered(prefix string) (names []string) {
	for name := range a.byName {
		rest, starts := strings.CutPrefix(name, prefix)
		if starts && strings.TrimLeft(rest, "0123456789") == ".xml" {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return names
}

var usualMainParts = map[string]string{"docx": "word/document", "pptx": "ppt/presentation", "xlsx": "xl/workbook"}

func (d *document) readOOXML(format string) {
	root := d.openSource("")
	name := usualMainParts[format] + ".xml"
	if named := root.related("officeDocument", usualMainParts[format]); len(named) > 0 {
		name = named[0]
	}
	main := d.openSource(name)
	switch format {
	case "docx":
		d.readDOCX(main)
		for _, name := range root.related("extended-properties", "docprops/app") {
			d.readXML(name, d.readPageCount)
		}
		for _, name := range root.related("extendedProperties", "") {
			d.readXML(name, d.readPageCount)
		}
	case "pptx":
		d.readPPTX(main)
	case "xlsx":
		d.readXLSX(main)
	}
	for _, name := range root.related("core-properties", "docprops/core") {
		d.readXML(name, d.readCoreProperties)
	}
}

func (d *document) readCoreProperties(s *scanner) {
	for s.nextChild(1) {
		switch string(s.name) {
		case "title", "creator":
			d.readProperty(s, string(s.name))
		case "created":
			d.readProperty(s, "date")
		}
	}
}

func (d *document) readPageCount(s *scanner) {
	for s.nextChild(1) {
		if s.is("Pages") {
			d.result.Pages = parseCount(s.content(), 0)
		}
	}
}

// expectRoot keeps a part of the wrong kind from passing for one without text.
func (s *scanner) expectRoot(name string) {
	if !s.is(name) {
		s.d.fail(errors.New("its root element is not " + name))
	}
}

// readDOCX writes the body, then the notes, then the headers and footers.
func (d *document) readDOCX(main *source) {
	styles := &wordStyles{main: main}
	d.readXML(main.name, func(s *scanner) {
		s.expectRoot("document")
		body := markup{source: main, styles: styles, out: d.out}
		body.readChildren(s)
	})
	seen := map[string]bool{}
	for _, kind := range []string{"footnotes", "endnotes", "header", "footer"} {
		for _, name := range main.related(kind, "word/"+kind) {
			d.out.writeOnce(seen, func() { d.readMarkup(name, styles) })
		}
	}
}

// readPPTX writes each slide, followed by its notes.
func (d *document) readPPTX(main *source) {
	var slides []string
	d.readXML(main.name, func(s *scanner) {
		s.expectRoot("presentation")
		for s.nextInside(1) {
			// Sections list slides too, deeper down.
			if s.is("sldId") && s.depth() == 3 {
				slides = append(slides, d.keep([]byte(main.follow(string(s.attribute(":id"))))))
			}
		}
		if !s.hasEnded {
			d.result.Pages = len(slides)
		}
	})
	if d.isCut && (d.result.Pages == 0 || slices.Contains(slides, "")) {
		slides = d.numbered("ppt/slides/slide")
	}
	for _, name := range slides {
		slide := d.readMarkup(name, nil)
		for _, notes := range slide.related("notesSlide", "") {
			d.readMarkup(notes, nil)
		}
	}
}
