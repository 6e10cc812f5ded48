package maintext

import (
	"unicode"
	"unicode/utf8"
)

const softHyphen = '\u00AD'

// A size counts what is not white space, so that a sentence has about the same
// length in any script: an ideograph or a syllable of Korean counts as three
// letters, and kana as two.
type size struct {
	length, digits, stops int32
	hasSoftHyphen         bool
}

// measure also turns control characters into spaces.
func measure(text []byte) (s size) {
	// The three counts are packed in one word, for one addition a letter.
	for len(text) > 0 {
		var packed uint64
		i := 0
		for end := min(len(text), maxPacked); i < end; i++ {
			switch c := text[i]; {
			case ' ' <= c && c < 0x7F:
				packed += asciiWorth[c]
			case c >= utf8.RuneSelf:
				r, n := utf8.DecodeRune(text[i:])
				i += n - 1
				packed += uint64(width(r)) + uint64(count(isStop(r)))<<stopsShift
				s.hasSoftHyphen = s.hasSoftHyphen || r == softHyphen
			case c != '\n' && c != '\t':
				text[i] = ' '
			}
		}
		s.length += int32(uint16(packed))
		s.digits += int32(uint16(packed >> digitsShift))
		s.stops += int32(uint16(packed >> stopsShift))
		text = text[i:]
	}
	return s
}

const (
	maxPacked               = 1 << 15
	digitsShift, stopsShift = 16, 32
)

var asciiWorth = func() (table [utf8.RuneSelf]uint64) {
	for c := byte('!'); c < utf8.RuneSelf; c++ {
		table[c] = 1 + uint64(count(isDigit(c)))<<digitsShift + uint64(count(isStop(rune(c))))<<stopsShift
	}
	return table
}()

func width(r rune) int32 {
	switch {
	case 0x3400 <= r && r < 0xD800:
		return 3
	case 0x3040 <= r && r < 0x3100:
		return 2
	case 0xAE <= r && r < 0x1680:
		return 1
	case unicode.IsSpace(r), r == softHyphen, r == '\u200B', r == '\uFEFF':
		return 0
	}
	return 1
}

// isStop reports whether r ends a sentence or a clause.
func isStop(r rune) bool {
	switch r {
	case '.', ',', '!', '?', ';', '。', '、', '，', '！', '？', '；', '．', '،', '؟', '۔', '।', '։', '።', '။', '។', '།':
		return true
	}
	return false
}
