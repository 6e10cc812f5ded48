package mathml

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A style is a way to spell a tree of MathML on one line.
type style struct {
	// layouts spells the elements with a fixed number of children. In each, #1 stands
	// for the first child as it is, and @1 for it as one term.
	layouts map[string]string
	// open and close make one term of several.
	open, close string
	// A table's spelling.
	tableStart, tableEnd, rowBreak, cellBreak string
	isTeX                                     bool
}

var (
	plainStyle = &style{
		layouts: map[string]string{
			"mfrac": "@1/@2", "mroot": "@1^(1/@2)", "msup": "@1^@2", "msub": "@1_@2", "msubsup": "@1_@2^@3",
			binomial: "@1 choose @2", "mover": "@1^@2", "munder": "@1_@2", "munderover": "@1_@2^@3",
		},
		open: "(", close: ")", tableStart: "[", tableEnd: "]", rowBreak: "; ", cellBreak: ", ",
	}
	texStyle = &style{
		layouts: map[string]string{
			"mfrac": `\frac{#1}{#2}`, "mroot": `\sqrt[#2]{#1}`, "msup": "@1^@2", "msub": "@1_@2", "msubsup": "@1_@2^@3",
			binomial: `{#1 \atop #2}`, "mover": `\overset{#2}{#1}`, "munder": `\underset{#2}{#1}`, "munderover": "@1_@2^@3",
		},
		open: "{", close: "}", tableStart: `\begin{matrix}`, tableEnd: `\end{matrix}`, rowBreak: ` \\ `, cellBreak: " & ",
		isTeX: true,
	}
)

func (s *style) append(dst []byte, e *element) []byte {
	if layout, ok := s.layouts[e.name]; ok && len(e.children) == strings.Count(layout, "@")+strings.Count(layout, "#") {
		return s.appendLayout(dst, layout, e.children)
	}
	switch e.name {
	case "":
		return s.appendToken(dst, e.text)
	case "annotation", "annotation-xml", texAnnotation, "mphantom":
		return dst
	case "mspace":
		return append(dst, ' ')
	case "mtext":
		return s.appendWords(dst, e)
	case "msqrt":
		if s.isTeX {
			return s.appendList(dst, e.children, `\sqrt{`, "", "}")
		}
		return s.appendTerm(append(dst, "√"...), &element{name: "mrow", children: e.children})
	case "mmultiscripts":
		return s.appendMultiscripts(dst, e.children)
	case "mfenced":
		return s.appendList(dst, e.children, "(", ",", ")")
	case "mtable":
		return s.appendList(dst, e.children, s.tableStart, s.rowBreak, s.tableEnd)
	case "mtr", "mlabeledtr":
		return s.appendList(dst, e.children, "", s.cellBreak, "")
	}
	return s.appendRow(dst, e.children)
}

func (s *style) appendLayout(dst []byte, layout string, children []*element) []byte {
	for i := 0; i < len(layout); i++ {
		switch layout[i] {
		case '#':
			i++
			dst = s.append(dst, children[layout[i]-'1'])
		case '@':
			i++
			dst = s.appendTerm(dst, children[layout[i]-'1'])
		default:
			dst = append(dst, layout[i])
		}
	}
	return dst
}

// appendMultiscripts takes a base and pairs of scripts, of which some may stand before it.
func (s *style) appendMultiscripts(dst []byte, children []*element) []byte {
	after, before := children, []*element(nil)
	if at := slices.IndexFunc(children, func(e *element) bool { return e.name == "mprescripts" }); at >= 0 {
		after, before = children[:at], children[at+1:]
	}
	if len(after) == 0 {
		return dst
	}
	appendPairs := func(scripts []*element) {
		for i, script := range scripts {
			if script.name != "none" {
				dst = s.appendTerm(append(dst, "_^"[i%2]), script)
			}
		}
	}
	if len(before) > 0 {
		dst = append(dst, s.open...)
		appendPairs(before)
		dst = append(dst, s.close...)
	}
	dst = s.appendTerm(dst, after[0])
	appendPairs(after[1:])
	return dst
}

// appendRow keeps neighbours from running together, as 2 and 1/2 or x^2 and y would.
func (s *style) appendRow(dst []byte, children []*element) []byte {
	wasCompound := false
	for i, child := range children {
		_, hasLayout := s.layouts[child.name]
		isCompound := hasLayout || child.name == "msqrt" || child.name == "mi" && utf8.RuneCount(child.appendText(nil)) > 1
		start := len(dst)
		dst = s.append(dst, child)
		last, _ := utf8.DecodeLastRune(dst[:start])
		next, _ := utf8.DecodeRune(dst[start:])
		isApart := wasCompound || child.name == "mfrac" || unicode.IsDigit(last) && unicode.IsDigit(next)
		if i > 0 && isApart && isAlphanumeric(last) && isAlphanumeric(next) && !s.isTeX {
			dst = slices.Insert(dst, start, ' ')
		}
		wasCompound = isCompound
	}
	return dst
}

func (s *style) appendList(dst []byte, children []*element, start, between, end string) []byte {
	dst = append(dst, start...)
	for i, child := range children {
		if i > 0 {
			dst = append(dst, between...)
		}
		dst = s.append(dst, child)
	}
	return append(dst, end...)
}

func (s *style) appendTerm(dst []byte, e *element) []byte {
	start := len(dst)
	dst = s.append(dst, e)
	term := dst[start:]
	isNumber := len(term) > 0 && len(bytes.Trim(term, "0123456789.")) == 0
	isBracketed := bytes.LastIndexByte(term, '(') == 0 && bytes.IndexByte(term, ')') == len(term)-1
	if utf8.RuneCount(term) == 1 || !s.isTeX && (isNumber || isBracketed || e.name == "mi") {
		return dst
	}
	return append(slices.Insert(dst, start, []byte(s.open)...), s.close...)
}

func (s *style) appendWords(dst []byte, e *element) []byte {
	if s.isTeX {
		return s.appendList(dst, e.children, `\text{ `, " ", " }")
	}
	return s.appendList(dst, e.children, " ", " ", " ")
}

func (s *style) appendToken(dst, text []byte) []byte {
	for _, r := range string(text) {
		switch {
		case '\u2061' <= r && r <= '\u2064': // These operators are invisible.
		case s.isTeX && r == '\\':
			dst = append(dst, `\backslash `...)
		case s.isTeX && strings.ContainsRune("{}%#&_$", r):
			dst = append(dst, '\\', byte(r))
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
