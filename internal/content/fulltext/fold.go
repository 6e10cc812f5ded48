package fulltext

import (
	"sync/atomic"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A class says what a character does to the token in hand.
type class uint8

const (
	// A separator ends it.
	separator class = iota
	// A letter continues a word.
	letter
	// A unit is a token by itself, in a script that does not set words apart.
	unit
	// A mark joins whatever comes before it.
	mark
)

// A piece is one of the characters that another folds to.
type piece struct {
	text  string
	class class
}

// A foldTable holds the pieces of a stretch of characters.
type foldTable [128]atomic.Pointer[[]piece]

// foldTables are filled in as characters are met, so that a process starts without work.
var foldTables [(unicode.MaxRune + 1) / len(foldTable{})]atomic.Pointer[foldTable]

// piecesOf returns none for an accent.
func piecesOf(r rune) []piece {
	const size = rune(len(foldTable{}))
	table := foldTables[r/size].Load()
	if table == nil {
		table = new(foldTable)
		foldTables[r/size].Store(table)
	}
	pieces := table[r%size].Load()
	if pieces == nil {
		pieces = new(fold(r))
		table[r%size].Store(pieces)
	}
	return *pieces
}

var onlySeparator = []piece{{class: separator}}

func fold(r rune) (pieces []piece) {
	if isIgnored(r) {
		return nil
	}
	// A symbol stays one, or the letters of ™ would join the name before it.
	if classOf(r) == separator {
		return onlySeparator
	}
	plain := norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(r))))
	for _, c := range plain {
		if !isIgnored(c) {
			pieces = append(pieces, piece{withoutStroke(c), classOf(c)})
		}
	}
	return pieces
}

// withoutStroke spells the letters that Unicode does not take apart as people type them.
func withoutStroke(r rune) string {
	switch r {
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	case 'ħ':
		return "h"
	case 'ı':
		return "i"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	}
	return string(r)
}

// isIgnored is true of accents, of the optional vowels of Hebrew and Arabic, and of what is invisible.
func isIgnored(r rune) bool {
	const zeroWidthSpace, tatweel, voiced, semiVoiced = '\u200b', '\u0640', '\u3099', '\u309a'
	switch r {
	case zeroWidthSpace, voiced, semiVoiced:
		return false
	case tatweel:
		return true
	}
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return true
	}
	return unicode.IsMark(r) && unicode.In(r, unicode.Inherited, unicode.Cyrillic, unicode.Hebrew, unicode.Arabic)
}

func classOf(r rune) class {
	const apostrophe, longVowel, closing = 'ʼ', 'ー', '〆'
	// These are the vowels and final consonants of a Hangul syllable.
	const firstJamo, lastJamo = '\u1160', '\u11ff'
	switch {
	case unicode.IsMark(r), firstJamo <= r && r <= lastJamo:
		return mark
	case !unicode.IsLetter(r) && !unicode.IsNumber(r), r == apostrophe:
		return separator
	case unicode.IsDigit(r):
		return letter
	case r == longVowel, r == closing:
		return unit
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo, unicode.Yi,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unit
	}
	return letter
}
