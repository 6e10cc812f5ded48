package extract

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// Text is built at the end of a buffer, from an offset called floor. A space
// is appended as soon as one is due, and trimmed if nothing follows.

// Options of appendWords.
const (
	keepControls    = 0
	controlsAsSpace = 1 << iota
	references      // decode character references, and drop NUL as a browser does
)

// CollapseSpace appends src to dst with each run of Unicode whitespace turned
// into one space, and none left at either end.
func CollapseSpace(dst, src []byte) []byte {
	return trimSpace(appendWords(dst, len(dst), src, keepControls), len(dst))
}

// appendShown appends the words of the scanner's step.
func appendShown(dst []byte, floor int, s *htmlscan.Scanner, scratch *[]byte, options int) []byte {
	if s.Mode() == htmlscan.Normal && s.Kind() != htmlscan.CDATA {
		if text := s.Text(); len(text) > 0 && !s.IsCode() {
			return appendWords(dst, floor, text, options|references)
		}
		return dst
	}
	if !isShown(s) {
		return dst
	}
	// The rare kinds of text are decoded first, then collapsed.
	*scratch = appendDecoded((*scratch)[:0], s)
	return appendWords(dst, floor, *scratch, options)
}

func appendDecoded(dst []byte, s *htmlscan.Scanner) []byte {
	dst = s.AppendText(dst)
	if s.Kind() == htmlscan.CDATA {
		dst = s.AppendData(dst)
	}
	return dst
}

func wantsSpace(dst []byte, floor int) bool {
	return len(dst) > floor && dst[len(dst)-1] != ' ' && dst[len(dst)-1] != '\n'
}

func appendSpace(dst []byte, floor int) []byte {
	if wantsSpace(dst, floor) {
		dst = append(dst, ' ')
	}
	return dst
}

func trimSpace(dst []byte, floor int) []byte {
	for len(dst) > floor && dst[len(dst)-1] == ' ' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// appendWords appends src, collapsing whitespace.
func appendWords(dst []byte, floor int, src []byte, options int) []byte {
	for len(src) > 0 {
		dst = slices.Grow(dst, len(src)+collapseSlack)
		written, read := collapse(dst[len(dst):cap(dst)], src, !wantsSpace(dst, floor))
		dst, src = dst[:len(dst)+written], src[read:]
		if len(src) == 0 {
			break
		}
		// collapse stopped at this character. Append it, and take it back if it is a space.
		n := len(dst)
		if src[0] == '&' && options&references != 0 {
			dst, read = htmlscan.AppendReference(dst, src)
		} else {
			_, read = utf8.DecodeRune(src)
			dst = append(dst, src[:read]...)
		}
		src = src[read:]
		switch r, _ := utf8.DecodeRune(dst[n:]); {
		case r == 0 && options&references != 0:
			dst = dst[:n]
		case unicode.IsSpace(r) || options&controlsAsSpace != 0 && (r < ' ' || r == 0x7F):
			// No reference yields whitespace followed by something else.
			dst = appendSpace(dst[:n], floor)
		}
	}
	return dst
}

// collapseSlack is how far collapse may write past the length of its input.
const collapseSlack = 32

// collapseGo copies src to dst, turning each run of ASCII whitespace into one
// space, or into none at the start if afterSpace is set. It stops early at an
// "&", a control, or a character that may be other whitespace.
func collapseGo(dst, src []byte, afterSpace bool) (written, read int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for read < len(src) {
		if read+8 <= len(src) {
			// Copy the ASCII letters and signs, "&" and DEL aside, that come next.
			w := binary.LittleEndian.Uint64(src[read:])
			binary.LittleEndian.PutUint64(dst[written:], w)
			n := bits.TrailingZeros64((w|(w-ones*'!')|(w+ones)|(w^ones*'&'-ones))&highs) / 8
			read, written, afterSpace = read+n, written+n, afterSpace && n == 0
			if n == 8 {
				continue
			}
		}
		for read < len(src) && src[read] >= utf8.RuneSelf {
			if mayBeSpace(src[read:]) {
				return written, read
			}
			dst[written] = src[read]
			read, written, afterSpace = read+1, written+1, false
		}
		if read == len(src) {
			break
		}
		switch c := src[read]; {
		case isASCIISpace(c):
			if !afterSpace {
				dst[written] = ' '
				written, afterSpace = written+1, true
			}
			for read++; read < len(src) && isASCIISpace(src[read]); {
				read++
			}
		case c < ' ' || c == '&' || c == 0x7F:
			return written, read
		default:
			dst[written] = c
			read, written, afterSpace = read+1, written+1, false
		}
	}
	return written, read
}

func isASCIISpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

// mayBeSpace looks at the first two bytes of a character beyond ASCII.
func mayBeSpace(b []byte) bool {
	if b[0]-0xE1 > 0xE3-0xE1 || len(b) < 2 {
		return b[0] == 0xC2
	}
	return b[1] == 0x80 || b[0] == 0xE1 && b[1] == 0x9A || b[0] == 0xE2 && b[1] == 0x81
}
