package safetext

import (
	"math/bits"
	"unicode/utf8"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// PlainPrefix returns the length of the longest prefix of s that is valid
// UTF-8 and has no control character and neither of the ASCII bytes a and b.
// Pass 0 for a byte that is not needed.
func PlainPrefix[T Text](s T, a, b byte) int {
	everyA, everyB := lowBits*uint64(a), lowBits*uint64(b)
	i := 0
	for i < len(s) {
		c := s[i]
		switch {
		case c >= utf8.RuneSelf:
			n := plainMultibyte(s[i:])
			if n == 0 {
				return i
			}
			i += n
			continue
		case c < 0x20 || c == 0x7f || c == a || c == b:
			return i
		}
		for i++; i+8 <= len(s); i += 8 {
			if flags := flagBytes(load64(s[i:i+8]), everyA, everyB); flags != 0 {
				i += bits.TrailingZeros64(flags) / 8
				break
			}
		}
		if len(s) >= 8 && i+8 > len(s) && flagBytes(load64(s[len(s)-8:]), everyA, everyB) == 0 {
			return len(s)
		}
	}
	return i
}

// flagBytes sets the high bit of each byte of w that is not plain ASCII. A
// borrow or carry can flag a byte wrongly only above one that is rightly flagged.
func flagBytes(w, everyA, everyB uint64) uint64 {
	return (w | (w - 0x20*lowBits) | (w + lowBits) | ((w ^ everyA) - lowBits) | ((w ^ everyB) - lowBits)) & highBits
}

// plainMultibyte returns the length of the printable non-ASCII characters
// that s starts with.
func plainMultibyte[T Text](s T) int {
	i := 0
	for i < len(s) {
		// The first two cases take the lead bytes that start no control
		// character, overlong form or surrogate, whatever follows them.
		switch c := s[i]; {
		case 0xc3 <= c && c <= 0xdf && i+1 < len(s) && s[i+1]&0xc0 == 0x80:
			i += 2
		case 0xe3 <= c && c <= 0xec && i+2 < len(s) && s[i+1]&0xc0 == 0x80 && s[i+2]&0xc0 == 0x80:
			i += 3
		case c < utf8.RuneSelf:
			return i
		default:
			r, size := DecodeRune(s[i:])
			if size == 1 || IsControl(r) {
				return i
			}
			i += size
		}
	}
	return i
}

// DecodeRune is [utf8.DecodeRune] for either kind of text.
func DecodeRune[T Text](s T) (r rune, size int) {
	if len(s) > 0 && s[0] < utf8.RuneSelf {
		return rune(s[0]), 1
	}
	return utf8.DecodeRuneInString(string(s[:min(len(s), utf8.UTFMax)]))
}

func load64[T Text](s T) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
