package maintext

import (
	"sync"
	"unicode"
	"unicode/utf8"
)

// A word is a run of letters or of digits, or one character of Chinese or Japanese.
type word struct {
	// hash is the same in any letter case, and for all numbers.
	hash     uint32
	from, to int32
}

// lowerCase has the letters of the commonest alphabets, with '0' for a digit and 0 for
// what parts words.
var lowerCase = sync.OnceValue(func() *[0x800]uint16 {
	var table [0x800]uint16
	for r := range rune(len(table)) {
		switch {
		case unicode.IsDigit(r):
			table[r] = '0'
		case unicode.IsLetter(r) || unicode.IsMark(r) || r == '©':
			table[r] = uint16(unicode.ToLower(r))
		}
	}
	return &table
})

const fnvOffset, fnvPrime = 2166136261, 16777619

// appendWords appends the words of text, which may end within a character.
func appendWords(words []word, text []byte) []word {
	lower := lowerCase()
	for i := 0; i < len(text); {
		w := word{hash: fnvOffset, from: int32(i), to: int32(i)}
		for last := rune(0); i < len(text); {
			if c := text[i]; isLetter(c) {
				i++
				w.hash, w.to, last = (w.hash^uint32(c|0x20))*fnvPrime, int32(i), 0
				continue
			}
			r, size, isAlone := foldRune(text[i:], lower)
			if isAlone && w.to > w.from {
				break
			}
			i += size
			if r == 0 {
				break
			}
			if r != '0' || last != '0' {
				w.hash = (w.hash ^ uint32(r)) * fnvPrime
			}
			w.to, last = int32(i), r
			if isAlone {
				break
			}
		}
		if w.to > w.from {
			words = append(words, w)
		}
	}
	return words
}

// foldRune returns 0 for a character that parts words.
func foldRune(text []byte, lower *[0x800]uint16) (r rune, size int, isAlone bool) {
	if text[0] < utf8.RuneSelf {
		return rune(lower[text[0]]), 1, false
	}
	r, size = utf8.DecodeRune(text)
	switch {
	case int(r) < len(lower):
		r = rune(lower[r])
	case 0x2000 <= r && r < 0x3040 || r >= 0xD800:
		r = 0
	}
	return r, size, 0x3040 <= r && r < 0xA000
}

// chain returns the hash of a phrase with one more word.
func chain(phrase, next uint32) uint32 { return (phrase<<5|phrase>>27)*0x9E3779B1 + next }

// A hashSet may hold some hashes that it was not given.
type hashSet [256]uint64

func (s *hashSet) add(hash uint32)      { s[hash>>24] |= 1 << (hash >> 18 % 64) }
func (s *hashSet) has(hash uint32) bool { return s[hash>>24]>>(hash>>18%64)&1 != 0 }
