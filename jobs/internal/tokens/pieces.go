package tokens

import (
	"encoding/binary"
	"math/bits"
	"sync"
	"unicode"
	"unicode/utf8"
)

// GPT-2 first cuts text into pieces, which no token reaches out of, by this pattern:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+

type class uint8

const (
	other class = iota
	letter
	number
	space
)

// A classTable has the class of each character of the Basic Multilingual Plane.
type classTable [1 << 16]class

var loadClasses = sync.OnceValue(func() *classTable {
	table := new(classTable)
	table.fill(unicode.Letter, letter)
	table.fill(unicode.Number, number)
	table.fill(unicode.White_Space, space)
	return table
})

func (t *classTable) fill(characters *unicode.RangeTable, c class) {
	for _, span := range characters.R16 {
		for r := int(span.Lo); r <= int(span.Hi); r += int(span.Stride) {
			t[r] = c
		}
	}
}

// first returns the class and the size of the character that text starts with.
func (t *classTable) first(text []byte) (class, int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case int(r) < len(t):
		return t[r], size
	case unicode.IsLetter(r):
		return letter, size
	case unicode.IsNumber(r):
		return number, size
	}
	return other, size
}

// pieceEnd returns where the piece that begins at text[start] ends.
func (t *classTable) pieceEnd(text []byte, start int) int {
	body := start
	if text[start] == ' ' && start+1 < len(text) {
		body++
	}
	// Most pieces are short words in ASCII, whose end is found without a loop.
	if body+8 < len(text) {
		end := body + leadingLetters(binary.LittleEndian.Uint64(text[body:]))
		if end > body {
			next := text[end]
			if next < utf8.RuneSelf && t[next] != letter {
				return end
			}
			return t.runEnd(text, end, letter)
		}
	}
	if text[start] == '\'' {
		size := contractionSize(text[start:])
		if size > 0 {
			return start + size
		}
	}
	c, size := t.first(text[body:])
	end := t.runEnd(text, body+size, c)
	if c != space || end == len(text) {
		return end
	}
	// The last white space is left for the next piece.
	_, size = utf8.DecodeLastRune(text[:end])
	if end-size > start {
		return end - size
	}
	return end
}

// runEnd returns where the characters of class c that begin at text[i] end.
func (t *classTable) runEnd(text []byte, i int, c class) int {
	for i < len(text) {
		next, size := t[text[i]], 1
		if text[i] >= utf8.RuneSelf {
			next, size = t.first(text[i:])
		}
		if next != c {
			break
		}
		i += size
	}
	return i
}

// leadingLetters counts the ASCII letters that eight bytes start with.
func leadingLetters(eight uint64) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	lower := (eight | 0x20*ones) &^ highBits
	fromA := lower + (0x80-'a')*ones
	pastZ := lower + (0x7f-'z')*ones
	return bits.TrailingZeros64((^fromA|pastZ|eight)&highBits) / 8
}

func contractionSize(text []byte) int {
	for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if len(text) >= len(ending) && string(text[:len(ending)]) == ending {
			return len(ending)
		}
	}
	return 0
}
