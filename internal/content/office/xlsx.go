package office

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// A workbook reads an XLSX file.
type workbook struct {
	*document
	numbers numberWriter
	// formats has the format of each cell style.
	formats []numberFormat
	// shared holds the shared strings, and sharedEnds where each ends.
	shared     *writer
	sharedEnds []int32
	unescaped  []byte
}

type sheet struct{ title, part string }

// readXLSX writes each sheet under its name, followed by its text boxes and charts.
func (d *document) readXLSX(main *source) {
	b := workbook{document: d, shared: d.newWriter()}
	sheets := b.listSheets(main)
	for _, name := range main.related("styles", "xl/styles") {
		d.readXML(name, b.readStyles)
	}
	for _, name := range main.related("sharedStrings", "xl/sharedstrings") {
		d.readXML(name, b.readSharedStrings)
	}
	for _, t := range sheets {
		part := d.openSource(t.part)
		d.readXML(t.part, func(s *scanner) {
			d.out.writeLines([]byte(t.title))
			b.readSheet(s, part)
		})
		for _, name := range part.related("drawing", "") {
			d.readMarkup(name, nil)
		}
	}
}

func (b *workbook) listSheets(main *source) (sheets []sheet) {
	isComplete := false
	b.readXML(main.name, func(s *scanner) {
		s.expectRoot("workbook")
		isComplete = true
		for s.nextInside(1) {
			switch {
			case s.is("workbookPr") && s.depth() == 2:
				b.numbers.is1904 = s.attributeIs("date1904", "1") || s.attributeIs("date1904", "true")
			case s.is("sheet") && len(s.attribute(":id")) > 0: // A module of macros has no part.
				part := b.keep([]byte(main.follow(string(s.attribute(":id")))))
				sheets = append(sheets, sheet{b.keep(s.attribute("name")), part})
				isComplete = isComplete && part != ""
			}
		}
		if !s.hasEnded {
			b.result.Pages = len(sheets)
		}
	})
	if !b.isCut || isComplete && b.result.Pages > 0 {
		return sheets
	}
	sheets = nil
	for _, part := range b.numbered("xl/worksheets/sheet") {
		sheets = append(sheets, sheet{part: part})
	}
	return sheets
}

func (b *workbook) readStyles(s *scanner) {
	custom := map[int]numberFormat{}
	for s.nextChild(1) {
		if !s.is("numFmts") && !s.is("cellXfs") {
			continue
		}
		for s.nextChild(2) {
			b.keep(nil)
			id := s.count("numFmtId", 0)
			if s.is("numFmt") {
				custom[id] = parseNumberFormat(s.attribute("formatCode"))
				continue
			}
			format, isCustom := custom[id]
			if !isCustom {
				format = builtinFormat(id)
			}
			b.formats = append(b.formats, format)
		}
	}
}

func (b *workbook) readSharedStrings(s *scanner) {
	b.shared.beginCell()
	for s.nextChild(1) {
		if !s.is("si") {
			continue
		}
		if len(b.sharedEnds) == maxSharedStrings {
			b.fail(errManyStrings)
		}
		b.readString(s, b.shared)
		b.shared.endLine()
		b.sharedEnds = append(b.sharedEnds, int32(len(b.shared.text)))
	}
}

// readString writes the text of a string or of one of its runs, without phonetic readings.
func (b *workbook) readString(s *scanner, out *writer) {
	p := baseline
	for level := s.depth(); s.nextChild(level); {
		switch string(s.name) {
		case "t":
			out.writeAt(p, b.unescape(s.content()))
		case "r":
			b.readString(s, out)
		case "rPr":
			for s.nextChild(level + 1) {
				if s.is("vertAlign") {
					p = verticalAlignment(s)
				}
			}
		}
	}
}

// unescape replaces the likes of _x000D_, which stand for characters that XML cannot hold.
func (b *workbook) unescape(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	b.unescaped = b.unescaped[:0]
	for len(text) > 0 {
		if len(text) >= 7 && hasPrefix(text, "_x") && text[6] == '_' {
			if code, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
				b.unescaped = utf8.AppendRune(b.unescaped, rune(code))
				text = text[7:]
				continue
			}
		}
		b.unescaped = append(b.unescaped, text[0])
		text = text[1:]
	}
	return b.unescaped
}

func (b *workbook) readSheet(s *scanner, part *source) {
	for s.nextInside(1) {
		switch string(s.name) {
		case "row":
			b.readRow(s)
		case "drawing":
			// It is read later, but only if the relationship is there.
			part.follow(string(s.attribute(":id")))
		}
	}
}

func (b *workbook) readRow(s *scanner) {
	b.out.endLine()
	next := 0
	for level := s.depth(); s.nextChild(level); {
		if !s.is("c") {
			continue
		}
		column := max(next, columnOf(s.attribute("r")))
		b.out.addTabs(column - next)
		next = column + 1
		b.out.beginCell()
		b.readCell(s)
		b.out.endCell(1)
	}
	b.out.endLine()
}

// columnOf returns 0 for A1, 26 for AA1, and -1 for no reference.
func columnOf(reference []byte) int {
	column := 0
	for _, c := range reference[:min(len(reference), len("XFD"))] {
		if c < 'A' || c > 'Z' {
			break
		}
		column = column*26 + int(c-'A') + 1
	}
	return column - 1
}

func (b *workbook) readCell(s *scanner) {
	kind, style := string(s.attribute("t")), s.count("s", 0)
	for level := s.depth(); s.nextChild(level); {
		switch string(s.name) {
		case "is":
			b.readString(s, b.out)
		case "v":
			value := s.content()
			// The start of a number is another number.
			if len(value) > 0 && !s.hasEnded {
				b.out.write(b.spell(value, kind, style))
			}
		}
	}
}

func (b *workbook) spell(value []byte, kind string, style int) []byte {
	switch kind {
	case "s":
		return b.sharedString(value)
	case "b":
		if string(value) == "0" || string(value) == "false" {
			return []byte("FALSE")
		}
		return []byte("TRUE")
	case "d":
		return plainDate(value)
	case "", "n":
		var format numberFormat
		if style < len(b.formats) {
			format = b.formats[style]
		}
		return b.numbers.format(value, format)
	}
	return b.unescape(value)
}

func (b *workbook) sharedString(number []byte) []byte {
	index := parseCount(number, -1)
	if index < 0 || index >= len(b.sharedEnds) {
		if !b.isCut {
			b.fail(fmt.Errorf("the shared string %.20q is missing", number))
		}
		return nil
	}
	var start int32
	if index > 0 {
		start = b.sharedEnds[index-1]
	}
	return b.shared.text[start:b.sharedEnds[index]]
}

// plainDate spells an ISO 8601 value as a serial number would be.
func plainDate(value []byte) []byte {
	value = bytes.TrimSuffix(value, []byte("Z"))
	value, _, _ = bytes.Cut(value, []byte("."))
	value = bytes.TrimSuffix(value, []byte("T00:00:00"))
	return bytes.Replace(value, []byte("T"), []byte(" "), 1)
}
