package wordcount

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/warcmill/warcmill/jobs/internal/visible"
)

// folder keeps no state, so all counters can share it.
var folder = cases.Fold()

// maxRemembered bounds Counter.normal to a few megabytes.
const maxRemembered = 1 << 15

func (c *Counter) normalized(word []byte) string {
	if normal, isKnown := c.normal[string(word)]; isKnown {
		return normal
	}
	written := string(word)
	normal := c.normalize(written)
	if len(word) > MaxLength {
		return normal
	}
	if c.normal == nil || len(c.normal) == maxRemembered {
		c.normal = map[string]string{}
	}
	c.normal[written] = normal
	return normal
}

func (c *Counter) normalize(word string) string {
	word = norm.NFKC.String(withoutSpareJoiners(strings.Map(withoutTypography, word)))
	if c.KeepCase {
		return word
	}
	return norm.NFC.String(folder.String(word))
}

// withoutTypography drops what takes no room, such as soft hyphens, but keeps the
// joiners, which are part of Persian and Indic spelling.
func withoutTypography(r rune) rune {
	switch {
	case r == '’':
		return '\''
	case r == '\u200c' || r == '\u200d':
		return r
	case visible.MayChange(r) && visible.IsInvisible(r):
		return -1
	}
	return r
}

const (
	zeroWidthSpace = "\u200b"
	// joinerPrefix is the bytes that both joiners start with.
	joinerPrefix = "\xe2\x80"
)

var noJoiners = strings.NewReplacer("\u200c", "", "\u200d", "")

// withoutSpareJoiners drops those of the scripts in which they only shape ligatures.
func withoutSpareJoiners(word string) string {
	first, _ := utf8.DecodeRuneInString(word)
	if strings.Contains(word, joinerPrefix) && unicode.In(first, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Han, unicode.Hangul) {
		return noJoiners.Replace(word)
	}
	return word
}

func lowerASCII(text []byte) {
	const ones = 0x0101010101010101
	rest := text
	for ; len(rest) >= 8; rest = rest[8:] {
		eight := binary.LittleEndian.Uint64(rest)
		// The sums carry into the top bit of a byte from A on, and after Z.
		low := eight & (0x7F * ones)
		isUpper := (low + (0x80-'A')*ones) &^ (low + (0x7F-'Z')*ones) &^ eight & (0x80 * ones)
		binary.LittleEndian.PutUint64(rest, eight|isUpper>>2)
	}
	for i, c := range rest {
		if 'A' <= c && c <= 'Z' {
			rest[i] += 'a' - 'A'
		}
	}
}
