// Package wordcount splits text into words by Unicode's rules (UAX #29), and
// counts them.
package wordcount

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// MaxLength is the size in bytes above which a token is unlikely to be a word.
const MaxLength = 100

// Counter holds the memory that is reused from text to text.
type Counter struct {
	// KeepCase tells upper from lower case, and Numbers counts numbers as words.
	KeepCase, Numbers bool
	// Text is what Count reads, and then overwrites.
	Text []byte

	counts tally
	// unusual lists the entries of counts that go beyond ASCII.
	unusual []int
	// normal remembers what those words have become.
	normal map[string]string
}

// Count yields how often each word of the Text occurs. The words are valid until the next call.
func (c *Counter) Count() iter.Seq2[[]byte, int64] {
	text := c.Text
	// Unicode's rules end a word at this one, though no reader sees it.
	if bytes.Contains(text, []byte(zeroWidthSpace)) {
		text = bytes.ReplaceAll(text, []byte(zeroWidthSpace), nil)
	}
	if !c.KeepCase {
		lowerASCII(text)
	}
	end := len(text)
	c.counts.reset(append(text, ' '))
	c.unusual = c.unusual[:0]
	for at := 0; at < end; {
		at = c.countByRules(c.countPlain(at, end), end)
	}
	c.normalizeUnusual()
	c.Text = c.counts.text[:0]
	return c.counts.all
}

// The classes of bytes.
const (
	// A parting byte is ASCII that is in no word.
	parting = 1 << iota
	// A joining byte is in a word if it stands between two letters or two digits.
	joining
	letter
	digit
	// beyond stands for a plain letter that is not ASCII.
	beyond
)

var classes = func() (table [256]uint8) {
	for c := range byte(utf8.RuneSelf) {
		switch {
		case unicode.IsLetter(rune(c)):
			table[c] = letter
		case unicode.IsDigit(rune(c)):
			table[c] = digit
		case bytes.IndexByte([]byte(".,:;'"), c) >= 0:
			table[c] = joining
		case c != '_':
			table[c] = parting
		}
	}
	return table
}()

// lastPlainLetter ends the blocks of Latin, Greek and Cyrillic, whose letters all join into words.
const lastPlainLetter = 0x52F

var isPlainLetter = func() (is [lastPlainLetter + 1]bool) {
	for r := range rune(len(is)) {
		is[r] = unicode.IsLower(r) || unicode.IsUpper(r)
	}
	return is
}()

// countPlain counts the words that are plain letters and digits between ASCII signs, as most are.
// It returns the end of the last, where the rules have to take over. A space follows end.
func (c *Counter) countPlain(at, end int) int {
	text := c.counts.text
	wanted := uint8(letter | beyond)
	if c.Numbers {
		wanted |= digit
	}
	for {
		from := at
		for from < end && classes[text[from]]&(parting|joining) != 0 {
			from++
		}
		if from == end {
			return end
		}
		to, seen := plainWord(text, from)
		next := classes[text[to]]
		if next&parting == 0 && (next&joining == 0 || classes[text[to+1]]&(parting|joining) == 0) {
			return at
		}
		if seen&wanted != 0 {
			c.add(from, to, seen&beyond != 0)
		}
		at = to
	}
}

// plainWord returns where the plain letters and digits end, and their classes.
func plainWord(text []byte, at int) (end int, seen uint8) {
	for {
		for classes[text[at]]&(letter|digit) != 0 {
			seen |= classes[text[at]]
			at++
		}
		if text[at] < utf8.RuneSelf {
			return at, seen
		}
		r, size := utf8.DecodeRune(text[at:])
		if r > lastPlainLetter || !isPlainLetter[r] {
			return at, seen
		}
		seen |= beyond
		at += size
	}
}

// countByRules counts up to the second run of spaces, before which a word always ends, and returns that place.
func (c *Counter) countByRules(at, end int) int {
	text := c.counts.text
	to := at
	for to < end && classes[text[to]]&(parting|joining) != 0 {
		to++
	}
	for to < end && text[to] != ' ' && text[to] != '\n' {
		to++
	}
	for tokens := words.FromBytes(text[at:to]); tokens.Next(); {
		if word := tokens.Value(); c.isWord(word) {
			c.add(at+tokens.Start(), at+tokens.End(), bytes.ContainsFunc(word, isBeyondASCII))
		}
	}
	return to
}

func (c *Counter) add(from, to int, isUnusual bool) {
	if isNew := c.counts.add(from, to, 1); isNew && isUnusual {
		c.unusual = append(c.unusual, len(c.counts.entries)-1)
	}
}

func (c *Counter) isWord(token []byte) bool {
	for _, r := range string(token) {
		if unicode.IsLetter(r) || c.Numbers && unicode.IsDigit(r) {
			return true
		}
	}
	return false
}

// normalizeUnusual moves each count to its word's normal form. All are taken before any
// is given, since a normal form could itself be a word that changes.
func (c *Counter) normalizeUnusual() {
	type change struct {
		normal string
		count  int64
	}
	var changes []change
	for _, i := range c.unusual {
		entry := &c.counts.entries[i]
		word := c.counts.word(entry)
		if normal := c.normalized(word); normal != string(word) {
			changes = append(changes, change{normal, entry.count})
			entry.count = 0
		}
	}
	for _, each := range changes {
		c.counts.addText(each.normal, each.count)
	}
}

func isBeyondASCII(r rune) bool { return r >= utf8.RuneSelf }
