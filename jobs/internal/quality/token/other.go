package token

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// splitAny splits a field in any language into words and punctuation.
func (s *Scanner) splitAny(field []byte) {
	if bytes.HasPrefix(field, []byte("http")) && isURL(field, s.classes) && Length(field) == len(field) {
		s.addText(field)
		return
	}
	for len(field) > 0 {
		r, size, c := s.classes.first(field)
		switch {
		case isInvisible(r), r == '፡', r == '་', r == '༌': // These three are the spaces of Ethiopic and Tibetan.
			field = field[size:]
			continue
		case c&unspaced != 0:
			size = s.unspacedWord(field)
		case c&(letter|mark|number) != 0:
			size = s.spacedWord(field)
		case r == '.':
			size = max(size, leadingEllipsis(field))
		}
		s.addText(field[:size])
		field = field[size:]
	}
}

// isInvisible reports whether r only divides words or directs their layout.
func isInvisible(r rune) bool {
	return r >= 0x200b && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x2060 && r <= 0x2069 || r == 0xfeff
}

// isTypedStop reports whether r is what people type in place of their script's full stop.
func isTypedStop(before []byte, r rune) bool {
	if r != ':' && r != '|' && r != '፡' && r != '.' {
		return false
	}
	previous, _ := utf8.DecodeLastRune(bytes.TrimSuffix(before, []byte(" ")))
	switch r {
	case ':':
		return unicode.Is(unicode.Armenian, previous) || previous == ':'
	case '|':
		return unicode.In(previous, unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Oriya)
	case '.': // This one is part of the word before it.
		return unicode.Is(unicode.Thaana, previous)
	}
	return previous == '፡'
}

// joiners do not end a word if a letter or digit follows.
const joiners = "-‐‑'’‘`.·@_״׳՚՛՜՞\u00ad\u200c\u200d"

// spacedWord returns the size of the word or number that starts text.
func (s *Scanner) spacedWord(text []byte) (end int) {
	const inWord = letter | mark | number
	var before class
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		c := s.classes.of(r)
		if c&unspaced != 0 {
			break
		}
		if c&inWord == 0 {
			_, _, after := s.classes.first(text[end+size:])
			if after == 0 && before&letter != 0 && (r == '\'' || r == '’') { // as in ta' and po'
				return end + size
			}
			if r == '.' && isTypedStop(text[:end], r) { // FineWeb-2's rules for Dhivehi count on this.
				return end + size
			}
			if after&inWord == 0 || after&unspaced != 0 {
				break
			}
			isInNumber := before&after&number != 0 && strings.ContainsRune(",:/٫٬", r)
			isInAcronym := r == '"' && before&after&letter != 0 // as in Hebrew
			if !isInNumber && !isInAcronym && !strings.ContainsRune(joiners, r) {
				break
			}
			if (r == '\'' || r == '’') && isElided(text[:end]) {
				return end + size
			}
		}
		before = c
		end += size
	}
	return end
}

// isElided reports whether a word is one that French, Italian or Catalan joins to the next.
func isElided(word []byte) bool {
	switch string(word) {
	case "l", "L", "d", "D", "c", "C", "j", "J", "s", "S", "n", "qu", "un", "all", "dall", "dell", "nell", "sull":
		return true
	}
	return false
}

// unspacedWord returns the size of about one word in a script that does not mark words.
// There is no dictionary: the aim is that their number and length come near the truth.
func (s *Scanner) unspacedWord(text []byte) int {
	first, end := utf8.DecodeRune(text)
	previous := first
	for length := 1; end < len(text); length++ {
		r, size, c := s.classes.first(text[end:])
		if c&mark == 0 && (c&unspaced == 0 || startsWord(previous, r, text[end+size:], length)) {
			break
		}
		previous = r
		end += size
	}
	return end
}

// startsWord reports whether the letter r starts a word, after one of the given length.
func startsWord(previous, r rune, rest []byte, length int) bool {
	const usualLength = 4 // in the scripts of South-East Asia
	switch {
	case isKatakana(previous) || isKatakana(r):
		return isKatakana(previous) != isKatakana(r)
	case r > 0x2e00: // Han, hiragana and Hangul
		return length >= 2 || isHiragana(previous) != isHiragana(r) || standsAlone(previous) || standsAlone(r)
	case r >= 0xf00 && r <= 0xfff: // Tibetan marks its syllables.
		return false
	case isLeadingVowel(previous), isTrailingVowel(r), previous == '\u17d2', previous == '\u1039': // The last two stack consonants.
		return false
	case isLeadingVowel(r):
		return length >= 2
	}
	next, _ := utf8.DecodeRune(rest)
	closesSyllable := next == '\u103a' || next == '\u1039' || next == '\u17cb' || next == '\u0e4c'
	return length >= usualLength && !closesSyllable
}

func isKatakana(r rune) bool { return r >= 0x30a1 && r <= 0x30ff || r >= 0xff66 && r <= 0xff9f }

func isHiragana(r rune) bool { return r >= 0x3041 && r <= 0x309f }

// standsAlone reports whether r is most often a word by itself in Chinese or Japanese.
func standsAlone(r rune) bool {
	switch r {
	case '的', '了', '是', '在', '和', '也', '被', '把', '与', '與', '他', '她', '我', '都', '就', '而', '嘅', '咗', '喺',
		'の', 'に', 'を', 'は', 'が', 'と', 'で', 'も', 'た', 'て':
		return true
	}
	return false
}

// isLeadingVowel reports whether r is a Thai or Lao vowel that is written before its consonant.
func isLeadingVowel(r rune) bool { return r >= 0xe40 && r <= 0xe44 || r >= 0xec0 && r <= 0xec4 }

func isTrailingVowel(r rune) bool { return r >= 0xe30 && r <= 0xe33 || r >= 0xeb0 && r <= 0xeb3 }
