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

// appendWords appends the words of text, which may end within a character.
func appendWords(words []word, text []byte) []word {
	const offset, prime = 2166136261, 16777619 // of the FNV hash
	lower := lowerCase()
	hash, start, last := uint32(offset), 0, rune(0)
	for i, size := 0, 0; i < len(text); i += size {
		r := rune(text[i])
		size = 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[i:])
		}
		isAlone := false
		if int(r) < len(lower) {
			r = rune(lower[r])
		} else if 0x2000 <= r && r < 0x3040 || r >= 0xD800 {
			r = 0
		} else {
			isAlone = 0x3040 <= r && r < 0xA000
		}
		if r == 0 || isAlone {
			if start < i {
				words = append(words, word{hash, int32(start), int32(i)})
			}
			if isAlone {
				words = append(words, word{uint32(r) * prime, int32(i), int32(i + size)})
			}
			hash, start = offset, i+size
		} else if r != '0' || last != '0' {
			hash = (hash ^ uint32(r)) * prime
		}
		last = r
	}
	if start < len(text) {
		words = append(words, word{hash, int32(start), int32(len(text))})
	}
	return words
}

// chain returns the hash of a phrase with one more word.
func chain(phrase, next uint32) uint32 { return (phrase<<5|phrase>>27)*0x9E3779B1 + next }

// A hashSet may hold some hashes that it was not given.
type hashSet [256]uint64

func (s *hashSet) add(hash uint32)      { s[hash>>24] |= 1 << (hash >> 18 % 64) }
func (s *hashSet) has(hash uint32) bool { return s[hash>>24]>>(hash>>18%64)&1 != 0 }
