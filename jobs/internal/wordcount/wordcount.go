// Package wordcount splits text into words by Unicode's rules (UAX #29), and
// counts them.
package wordcount

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/warcmill/warcmill/jobs/internal/visible"
)

// MaxLength is the size in bytes above which a token is unlikely to be a word.
const MaxLength = 100

// Counter holds the memory that is reused from text to text.
type Counter struct {
	// KeepCase tells upper from lower case, and Numbers counts numbers as words.
	KeepCase, Numbers bool

	counts map[string]int64
	// normal remembers what words beyond ASCII have become.
	normal map[string]string
}

// Count returns how often each word occurs, valid until the next call.
func (c *Counter) Count(text string) map[string]int64 {
	// Clearing a map takes as long as the largest text that it has served.
	if c.counts == nil || len(c.counts) > 1<<13 {
		c.counts = map[string]int64{}
	}
	clear(c.counts)
	// Unicode's rules end a word at this one, though no reader sees it.
	text = strings.ReplaceAll(text, zeroWidthSpace, "")
	if !c.KeepCase {
		text = lowerASCII(text) // at once, so that most words need no copy
	}
	for text != "" {
		text = c.countNext(text)
	}
	return c.counts
}

// countNext counts up to the second run of spaces, before which a word always ends, and returns the rest.
func (c *Counter) countNext(text string) string {
	start := 0
	for start < len(text) && isSpace(text[start]) {
		start++
	}
	letters, isASCII := leadingLetters(text[start:])
	end := start + len(letters)
	// Most words are plain letters, with at most one mark after them, and need none of the rules.
	if end < len(text) && endsClause[text[end]] {
		end++
	}
	if end == len(text) || isSpace(text[end]) {
		if !isASCII {
			letters = c.normalized(letters)
		}
		if letters != "" {
			c.counts[letters]++
		}
		return text[end:]
	}
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	c.countByRules(text[:end])
	return text[end:]
}

func (c *Counter) countByRules(text string) {
	for tokens := words.FromString(text); tokens.Next(); {
		if word := tokens.Value(); c.isWord(word) {
			c.counts[c.normalized(word)]++
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' }

var endsClause = [256]bool{',': true, '.': true, ':': true, ';': true, '!': true, '?': true, ')': true}

// lastPlainLetter ends the blocks of Latin, Greek and Cyrillic, whose letters all join into words.
const lastPlainLetter = 0x52F

var isPlainLetter = func() (is [lastPlainLetter + 1]bool) {
	for r := range rune(len(is)) {
		is[r] = unicode.IsLower(r) || unicode.IsUpper(r)
	}
	return is
}()

func leadingLetters(text string) (letters string, isASCII bool) {
	isASCII = true
	for i, r := range text {
		if r > lastPlainLetter || !isPlainLetter[r] {
			return text[:i], isASCII
		}
		isASCII = isASCII && r < utf8.RuneSelf
	}
	return text, isASCII
}

func lowerASCII(text string) string {
	const ones = 0x0101010101010101
	lowered := []byte(text)
	rest := lowered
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
	return string(lowered)
}

func (c *Counter) isWord(token string) bool {
	for _, r := range token {
		if unicode.IsLetter(r) || c.Numbers && unicode.IsDigit(r) {
			return true
		}
	}
	return false
}

// folder keeps no state, so all counters can share it.
var folder = cases.Fold()

// maxRemembered bounds Counter.normal to a few megabytes.
const maxRemembered = 1 << 15

func (c *Counter) normalized(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return word
	}
	if len(word) > MaxLength {
		return c.normalize(word)
	}
	normal, isKnown := c.normal[word]
	if isKnown {
		return normal
	}
	if c.normal == nil || len(c.normal) == maxRemembered {
		c.normal = map[string]string{}
	}
	word = strings.Clone(word) // It must not keep its page alive.
	normal = c.normalize(word)
	c.normal[word] = normal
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
