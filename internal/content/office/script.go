package office

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A position says how high text is set.
type position int8

const (
	baseline position = iota
	superscript
	subscript
)

// A longer script is small print.
const maxScript = 32

// ordinalEndings are set high in English, French, Spanish, Italian and Portuguese.
var ordinalEndings = []string{"st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "es", "o", "a", "os", "as", "º", "ª"}

// positionOf reads a percentage by which text is raised.
func positionOf(percentage []byte) position {
	switch {
	case hasPrefix(percentage, "-"):
		return subscript
	case len(percentage) > 0 && percentage[0] >= '1' && percentage[0] <= '9':
		return superscript
	}
	return baseline
}

// writeAt writes text at a position. Neighbours at one position form one script.
func (w *writer) writeAt(p position, text []byte) {
	if len(text) == 0 {
		return
	}
	if p != w.position {
		w.endScript()
		w.position = p
	}
	w.write(text)
}

// endScript spells out a script that would else run into its base, as in 10^6 and x_(i+1).
func (w *writer) endScript() {
	start, p := w.scriptStart, w.position
	w.scriptStart, w.position = -1, baseline
	if start <= 0 {
		return
	}
	base, _ := utf8.DecodeLastRune(w.text[:start])
	script := w.text[start:]
	if readsWellInline(p, base, script) || !w.reserve(int64(len("^()"))) {
		return
	}
	sign := byte('^')
	if p == subscript {
		sign = '_'
	}
	if !isOneTerm(script) {
		w.text = append(slices.Insert(w.text, start, '('), ')')
	}
	w.text = slices.Insert(w.text, start, sign)
}

func readsWellInline(p position, base rune, script []byte) bool {
	switch {
	case len(script) > maxScript, unicode.IsSpace(base), base == '/', base == '⁄', !bytes.ContainsFunc(script, isAlphanumeric):
		return true
	case p == subscript:
		return parseCount(script, -1) >= 0 && (unicode.IsLetter(base) || base == ')') // H2O
	case string(script) == "TM":
		return true
	}
	return unicode.IsDigit(base) && slices.Contains(ordinalEndings, string(script))
}

// isOneTerm reports whether text needs no brackets after "^": 6, -3, 2+, 1,2 or max.
func isOneTerm(text []byte) bool {
	if hasPrefix(text, "(") && bytes.IndexByte(text, ')') == len(text)-1 {
		return true
	}
	isOperator := func(r rune) bool { return !isAlphanumeric(r) && r != '.' && r != ',' }
	return !bytes.ContainsFunc(bytes.Trim(text, "+-−–"), isOperator)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
