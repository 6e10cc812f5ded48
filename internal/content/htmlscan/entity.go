package htmlscan

import (
	_ "embed"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// entityList is the standard's table of named character references: on each
// line a name and its code points. Legacy names also appear without ";".
//
//go:embed entities.txt
var entityList string

var entities = sync.OnceValue(func() map[string][2]rune {
	table := make(map[string][2]rune, strings.Count(entityList, "\n"))
	for line := range strings.Lines(entityList) {
		fields := strings.Fields(line)
		var runes [2]rune
		for i, hex := range fields[1:] {
			r, err := strconv.ParseInt(hex, 16, 32)
			if err != nil {
				panic("htmlscan: entities.txt: " + err.Error())
			}
			runes[i] = rune(r)
		}
		table[fields[0]] = runes
	}
	return table
})

const (
	longestEntity = len("CounterClockwiseContourIntegral")
	longestLegacy = len("frac12")
)

// Options of decode.
const (
	references = 1 << iota
	inAttribute
	keepNUL
)

// decode appends src with newlines normalised, and NUL and character
// references replaced as options say.
func decode(dst, src []byte, options int) []byte {
	for {
		n := plainPrefix(src)
		dst, src = append(dst, src[:n]...), src[n:]
		if len(src) == 0 {
			return dst
		}
		n = 1
		switch c := src[0]; {
		case c == '&' && options&references != 0:
			dst, n = appendReference(dst, src, options&inAttribute != 0)
		case c == '\r':
			dst = append(dst, '\n')
			if hasPrefix(src, "\r\n") {
				n = 2
			}
		case c == 0 && options&keepNUL == 0:
			dst = append(dst, replacement...)
		default:
			dst = append(dst, c)
		}
		src = src[n:]
	}
}

// plainPrefix returns the position of the first "&", CR or NUL, or len(b).
func plainPrefix(b []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if len(b) < 8 {
		for i, c := range b {
			if c == '&' || c == '\r' || c == 0 {
				return i
			}
		}
		return len(b)
	}
	for i := 0; ; i = min(i+8, len(b)-8) {
		w := binary.LittleEndian.Uint64(b[i:])
		if hit := ((w ^ ones*'&' - ones) | (w ^ ones*'\r' - ones) | (w - ones)) &^ w & highs; hit != 0 {
			return i + bits.TrailingZeros64(hit)/8
		}
		if i == len(b)-8 {
			return len(b)
		}
	}
}

// AppendReference decodes the character reference at the start of text, which
// begins with "&", and returns how many bytes it took. An "&" that begins no
// reference stands for itself.
func AppendReference(dst, text []byte) (out []byte, n int) {
	return appendReference(dst, text, false)
}

func appendReference(dst, src []byte, inAttr bool) ([]byte, int) {
	switch {
	case hasPrefix(src, "&amp;"):
		return append(dst, '&'), len("&amp;")
	case hasPrefix(src, "&nbsp;"):
		return append(dst, "\u00A0"...), len("&nbsp;")
	case hasPrefix(src, "&#"):
		return appendNumeric(dst, src)
	}
	end := 1
	for end < len(src) && end <= longestEntity && (isLetter(src[end]) || isDigit(src[end])) {
		end++
	}
	table := entities()
	if end < len(src) && src[end] == ';' {
		if runes, ok := table[string(src[1:end+1])]; ok {
			dst = utf8.AppendRune(dst, runes[0])
			if runes[1] != 0 {
				dst = utf8.AppendRune(dst, runes[1])
			}
			return dst, end + 1
		}
	}
	// Legacy names need no ";", but in a value "&copy=1" is a URL's parameter.
	for n := min(end, 1+longestLegacy); n > 2; n-- {
		if inAttr && (n < end || n < len(src) && src[n] == '=') {
			break
		}
		if runes, ok := table[string(src[1:n])]; ok {
			return utf8.AppendRune(dst, runes[0]), n
		}
	}
	return append(dst, '&'), 1
}

// c1 maps references to 0x80 through 0x9F, which authors mean as windows-1252.
var c1 = []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")

func appendNumeric(dst, src []byte) ([]byte, int) {
	first, base := len("&#"), rune(10)
	if first < len(src) && lower(src[first]) == 'x' {
		first, base = first+1, 16
	}
	var r rune
	i := first
	for ; i < len(src); i++ {
		digit := src[i] - '0'
		if digit > 9 {
			digit = lower(src[i]) - 'a'
			if base == 10 || digit > 5 {
				break
			}
			digit += 10
		}
		r = min(r*base+rune(digit), utf8.MaxRune+1)
	}
	if i == first {
		return append(dst, '&'), 1
	}
	if i < len(src) && src[i] == ';' {
		i++
	}
	switch {
	case r == 0:
		r = utf8.RuneError
	case 0x80 <= r && r <= 0x9F:
		r = c1[r-0x80]
	}
	return utf8.AppendRune(dst, r), i // surrogates and excess become U+FFFD
}
