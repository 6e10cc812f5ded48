package token

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A class is the set of properties of a character.
type class uint16

const (
	space class = 1 << iota
	letter
	mark
	number
	lower // Letters without case are both lower and upper, as in spaCy.
	upper
	content // what datatrove does not take for punctuation
	wording // what Unicode does not take for punctuation
	terminal
	quote
	edge // what spaCy takes off either end of a word
	icon
	other    // neither a letter nor a mark
	unspaced // in a script whose words spaces do not show
)

const (
	quotes     = "'\"”“`‘´’‚,„»«「」『』（）〔〕【】《》〈〉\u2329\u232a⟦⟧"
	separators = "…,:;!?¿؟¡()[]{}<>_#*&。？！，、；：～·।،۔؛٪"
	// punctuation is datatrove's set, less the terminal marks and the controls.
	punctuation = "\"#$%&'()*+,-/:;<=>@[\\]^_`{|}~«´»–—’“”„…∶━►、〈〉《》「」【】％（），１：；～"
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

func classify(r rune) (c class) {
	set := func(property class, has bool) {
		if has {
			c |= property
		}
	}
	set(space, isSpace(r))
	set(letter, unicode.IsLetter(r))
	set(mark, unicode.IsMark(r))
	set(lower, c&letter != 0 && !unicode.IsUpper(r))
	set(upper, c&letter != 0 && !unicode.IsLower(r))
	if c&(letter|mark) != 0 {
		set(unspaced, r >= 0xe00 && unicode.In(r, unspacedScripts...) || r == 'ー')
		return c | content | wording
	}
	c |= other
	set(number, unicode.IsNumber(r))
	set(terminal, unicode.Is(unicode.Sentence_Terminal, r) || strings.ContainsRune("។៕៖៙៚།༎༏༐༑", r))
	set(content, c&terminal == 0 && !unicode.IsControl(r) && !strings.ContainsRune(punctuation, r))
	set(wording, !unicode.IsPunct(r))
	set(quote, strings.ContainsRune(quotes, r))
	set(icon, unicode.Is(unicode.So, r) && !isRecentEmoji(r))
	set(edge, c&(quote|icon) != 0 || strings.ContainsRune(separators+"—–", r))
	return c
}

// isRecentEmoji reports whether r is in a block that spaCy's symbols predate.
func isRecentEmoji(r rune) bool { return r >= 0x1fa70 || r >= 0x1f7e0 && r <= 0x1f7ff }

// A classTable covers the first two planes, which include emoji.
type classTable [2 << 16]class

var classes = sync.OnceValue(func() *classTable {
	table := new(classTable)
	for r := range table {
		table[r] = classify(rune(r))
	}
	return table
})

func (t *classTable) of(r rune) class {
	if int(r) < len(t) {
		return t[r]
	}
	if r < 4<<16 { // These planes hold only ideographs.
		return letter | lower | upper | content | wording | unspaced
	}
	return other | content | wording
}

// first describes the first character of text. An empty text has no class.
func (t *classTable) first(text []byte) (r rune, size int, c class) {
	if len(text) == 0 {
		return 0, 0, 0
	}
	r, size = utf8.DecodeRune(text)
	return r, size, t.of(r)
}

// last is first for the other end.
func (t *classTable) last(text []byte) (r rune, size int, c class) {
	if len(text) == 0 {
		return 0, 0, 0
	}
	r, size = utf8.DecodeLastRune(text)
	return r, size, t.of(r)
}

// isSpace follows Python, which adds four separators to Unicode's white space.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// Trim returns text without white space at its ends.
func Trim(text []byte) []byte { return bytes.TrimFunc(text, isSpace) }

// Length counts code points, as the bytes that do not continue one.
func Length(text []byte) int {
	length := len(text)
	for ; len(text) >= 8; text = text[8:] {
		eight := binary.LittleEndian.Uint64(text)
		length -= bits.OnesCount64(eight &^ (eight << 1) & 0x8080808080808080)
	}
	for _, b := range text {
		if !utf8.RuneStart(b) {
			length--
		}
	}
	return length
}
