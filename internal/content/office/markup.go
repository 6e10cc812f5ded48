package office

import (
	"errors"
	"path"
	"strconv"
	"strings"
)

// A markup reads WordprocessingML and DrawingML, which name their paragraphs, runs
// and tables alike.
type markup struct {
	*source
	out *writer
	// styles is nil outside Word's own parts.
	styles *wordStyles
	// position and isHidden are those of the current run.
	position position
	isHidden bool
	// fields has a bit for each open field, set while its code is being read.
	fields uint64
}

// readMarkup writes the text of a part.
func (d *document) readMarkup(name string, styles *wordStyles) *source {
	m := markup{source: d.openSource(name), styles: styles, out: d.out}
	d.readXML(name, m.readChildren)
	d.out.endLine()
	return m.source
}

func (m *markup) readChildren(s *scanner) {
	for level := s.depth(); s.nextChild(level); {
		m.readElement(s)
	}
}

func (m *markup) readElement(s *scanner) {
	switch string(s.name) {
	case "del", "moveFrom", "rt", "pPr", "sdtPr", "sdtEndPr", "tblPr", "spPr", "lstStyle", "endParaRPr":
		// These are deleted, phonetic or without text.
	case "p", "tr":
		outerFields := m.fields
		m.out.endLine()
		m.readChildren(s)
		m.out.endLine()
		// A field that is never closed must not hide the rest of the file.
		m.fields = outerFields
	case "tc":
		m.readCell(s)
	case "fld":
		if !s.attributeIs("type", "slidenum") {
			m.readRun(s)
		}
	case "r":
		m.readRun(s)
	case "rPr":
		m.readRunProperties(s)
	case "t":
		m.readText(s)
	case "br", "cr":
		m.out.endLine()
	case "tab", "ptab":
		m.out.addTabs(1)
	case "noBreakHyphen":
		m.write([]byte("-"))
	case "sym":
		m.readSymbol(s)
	case "textpath":
		m.out.writeLines(s.attribute("string"))
	case "fldChar":
		m.readFieldMark(s)
	case "AlternateContent":
		// The other branches say the same for older programs.
		if s.nextChild(s.depth()) {
			m.readChildren(s)
		}
	case "oMath":
		m.readEquation(s)
	case "oMathPara":
		for level := s.depth(); s.nextChild(level); {
			m.out.endLine()
			m.readElement(s)
			m.out.endLine()
		}
	case "chart":
		if name := m.follow(string(s.attribute(":id"))); name != "" {
			m.d.readChart(name)
		}
	case "relIds":
		if name := m.follow(string(s.attribute(":dm"))); name != "" {
			m.d.readMarkup(name, nil)
		}
	case "headerReference", "footerReference":
		// They are read later, but only if the relationship is there.
		m.follow(string(s.attribute(":id")))
	case "footnoteReference":
		m.expectKind("footnotes")
	case "endnoteReference":
		m.expectKind("endnotes")
	case "altChunk":
		m.readChunk(m.follow(string(s.attribute(":id"))))
	default:
		m.readChildren(s)
	}
}

// expectKind checks that the notes to which the body refers can be found.
func (m *markup) expectKind(kind string) {
	if m.styles != nil && m.styles.main == m.source && !m.kinds[kind] {
		m.d.lack(errors.New("it refers to " + kind + ", and has no relationship to them"))
	}
}

func (m *markup) write(text []byte) {
	if !m.isHidden && m.fields == 0 {
		m.out.writeAt(m.position, text)
	}
}

func (m *markup) readText(s *scanner) {
	for level := s.depth(); s.nextNode(level); {
		if len(s.name) > 0 {
			m.readElement(s) // In SmartArt it holds paragraphs.
		} else {
			m.write(s.text)
		}
	}
}

func (m *markup) readCell(s *scanner) {
	columns := 1
	m.out.beginCell()
	for level := s.depth(); s.nextChild(level); {
		if !s.is("tcPr") {
			m.readElement(s)
			continue
		}
		for s.nextChild(level + 1) {
			if s.is("gridSpan") {
				columns = max(1, s.count("val", 1))
			}
		}
	}
	m.out.endCell(columns)
}

func (m *markup) readRun(s *scanner) {
	m.position, m.isHidden = baseline, false
	m.readChildren(s)
	m.position, m.isHidden = baseline, false
}

func (m *markup) readRunProperties(s *scanner) {
	m.position = positionOf(s.attribute("baseline"))
	for level := s.depth(); s.nextChild(level); {
		switch string(s.name) {
		case "rStyle":
			m.position = m.styles.position(s.attribute("val"))
		case "vertAlign":
			m.position = verticalAlignment(s)
		case "vanish":
			value := string(s.attribute("val"))
			m.isHidden = value != "0" && value != "false" && value != "off"
		}
	}
}

func verticalAlignment(s *scanner) position {
	switch string(s.attribute("val")) {
	case "superscript":
		return superscript
	case "subscript":
		return subscript
	}
	return baseline
}

func (m *markup) readFieldMark(s *scanner) {
	switch string(s.attribute("fldCharType")) {
	case "begin":
		m.fields = m.fields<<1 | 1
	case "separate":
		m.fields &^= 1
	case "end":
		m.fields >>= 1
	}
}

// symbolFont holds the characters of the font Symbol, from 0x20 and from 0xa0.
var symbolFont = [2][]rune{
	[]rune(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
	[]rune("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
}

// readSymbol leaves out the symbols of other fonts, which are pictures.
func (m *markup) readSymbol(s *scanner) {
	code, err := strconv.ParseUint(string(s.attribute("char")), 16, 16)
	if err != nil || !s.attributeIs("font", "Symbol") {
		return
	}
	half, index := symbolFont[code>>7&1], int(code&0x7f)-0x20
	if index >= 0 && index < len(half) {
		m.write([]byte(string(half[index])))
	}
}

// readChunk reads a file that Word merges into the document when it opens it.
func (m *markup) readChunk(name string) {
	if name == "" {
		return
	}
	m.d.readPart(name, func(content []byte, isCut bool) {
		switch strings.ToLower(path.Ext(name)) {
		case ".htm", ".html", ".xhtml":
			m.out.writeLines(m.d.htmlText(content, isCut))
		case ".txt":
			m.out.writeLines(m.d.toUTF8(content, isCut, false))
		default:
			m.d.fail(errors.New("it holds text of the document in a format that is not supported"))
		}
	})
}

// wordStyles knows which styles make scripts. Most files never ask, so it reads them late.
type wordStyles struct {
	main      *source
	positions map[string]position
}

func (w *wordStyles) position(style []byte) position {
	if w == nil {
		return baseline
	}
	if w.positions == nil {
		w.positions = map[string]position{}
		for _, name := range w.main.related("styles", "word/styles") {
			w.main.d.readXML(name, w.read)
		}
	}
	return w.positions[string(style)]
}

func (w *wordStyles) read(s *scanner) {
	for s.nextChild(1) {
		id := w.main.d.keep(s.attribute("styleId"))
		for s.nextInside(2) {
			if s.is("vertAlign") {
				w.positions[id] = verticalAlignment(s)
			}
		}
	}
}
