// Package script spells superscripts and subscripts in plain text, so that they do not
// run into their base: 10^6 and x_(i+1), but H2O and 1st.
package script

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// MaxLength is that of the longest script, in bytes. More is small print.
const MaxLength = 32

// ordinalEndings are set high in English, French, Spanish, Italian and Portuguese.
var ordinalEndings = []string{"st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "eme", "es", "me", "lle", "o", "a", "os", "as", "ro", "do", "º", "ª"}

// Sign returns what joins a script to the text before it, or 0 if it reads well without.
func Sign(before, text []byte, isLow bool) byte {
	base, _ := utf8.DecodeLastRune(before)
	isNumber := len(bytes.Trim(text, digits)) == 0
	is := func(word string) bool { return bytes.EqualFold(text, []byte(word)) }
	switch {
	case len(before) == 0, len(text) > MaxLength, unicode.IsSpace(base), base == '/', base == '⁄', !bytes.ContainsFunc(text, isAlphanumeric):
		return 0
	case isLow && isNumber && (unicode.IsLetter(base) || base == ')'):
		return 0
	case isLow:
		return '_'
	case isNumber && len(text) == 2 && endsInPrice(before):
		return '.'
	case is("tm"), is("sm"):
		return 0
	case slices.ContainsFunc(ordinalEndings, is) && (unicode.IsDigit(base) || unicode.IsUpper(base) || len(text) > 1):
		return 0
	}
	return '^'
}

const digits = "0123456789"

func endsInPrice(text []byte) bool {
	text = text[max(0, len(text)-MaxLength):]
	rest := bytes.TrimRight(text, digits+",")
	currency, _ := utf8.DecodeLastRune(rest)
	return len(rest) < len(text) && unicode.Is(unicode.Sc, currency)
}

// IsOneTerm reports whether text needs no brackets after its sign: 6, -3, 2+, 1,2 or max.
func IsOneTerm(text []byte) bool {
	if bytes.HasPrefix(text, []byte("(")) && bytes.IndexByte(text, ')') == len(text)-1 {
		return true
	}
	isOperator := func(r rune) bool { return !isAlphanumeric(r) && r != '.' && r != ',' }
	return !bytes.ContainsFunc(bytes.Trim(text, "+-−–"), isOperator)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
