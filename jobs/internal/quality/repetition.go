package quality

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/jobs/internal/quality/token"
)

var newline = []byte("\n")

func (c *Checker) measureDuplicates(text []byte, length int) {
	parts, repeats, chars := c.seen.countRepeats(token.Trim(text), []byte("\n\n"))
	c.measures[duplicateParagraphs] = ratio(repeats, parts)
	c.measures[duplicateParagraphChars] = ratio(chars, length)
	parts, repeats, chars = c.seen.countRepeats(text, newline)
	c.measures[duplicateLines] = ratio(repeats, parts)
	c.measures[duplicateLineChars] = ratio(chars, length)
}

// scatter places hashes in tables. It is random so that no text can be made to crowd
// them, and has no effect on a result.
var scatter = rand.Uint64() | 1

// tableBits returns the logarithm of the size of a table for n entries.
func tableBits(n int) int { return bits.Len(uint(n)) + 1 }

// zeroed returns n zero values, in the memory of s if that is enough.
func zeroed[T bool | int32 | uint64](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// maxLines is how many different lines a lineSet remembers.
const maxLines = 1<<20 - 1

// A lineSet holds the hashes of lines or paragraphs.
type lineSet struct {
	slots []uint64
	shift int
	room  int
}

// reset makes room for the lines of text.
func (s *lineSet) reset(text []byte) {
	s.room = min(bytes.Count(text, newline)+1, maxLines)
	s.shift = 64 - tableBits(s.room)
	s.slots = zeroed(s.slots, 1<<tableBits(s.room))
}

// isRepeat reports whether the line was seen before, and remembers it.
func (s *lineSet) isRepeat(line []byte) bool {
	hash := xxhash.Sum64(line) | 1
	slot := int(hash * scatter >> s.shift)
	for ; s.slots[slot] != 0; slot = (slot + 1) & (len(s.slots) - 1) {
		if s.slots[slot] == hash {
			return true
		}
	}
	if s.room > 0 {
		s.slots[slot] = hash
		s.room--
	}
	return false
}

// countRepeats splits text at a separator and the newlines after it.
func (s *lineSet) countRepeats(text, separator []byte) (parts, repeats, repeatedChars int) {
	s.reset(text)
	for hasMore := true; hasMore; parts++ {
		var part []byte
		part, text, hasMore = bytes.Cut(text, separator)
		text = bytes.TrimLeft(text, "\n")
		if s.isRepeat(part) {
			repeats++
			repeatedChars += token.Length(part)
		}
	}
	return parts, repeats, repeatedChars
}

// A gram is a run of tokens.
type gram struct {
	hash  uint64
	start int32
	// first is the place among the grams of the first one that equals it.
	first int32
}

// A gramCounter measures the n-grams from 2 to 10. One can recur only if both of the
// shorter ones in it do, so each round has far fewer to look at than the one before.
type gramCounter struct {
	grams  []gram
	slots  []int32
	counts []int32 // by the place of the first occurrence
	isSeen []bool
}

const longestTopGram, longestGram = 4, 10

// measure takes the text's length and that of all its tokens, of which it may get only the first.
func (g *gramCounter) measure(m *measures, tokens []token.Token, length, tokenChars int) {
	if len(tokens) == maxTokens {
		length = int(float64(length) * ratio(lengthOf(tokens), tokenChars))
	}
	pairs := max(0, len(tokens)-1)
	g.grams = slices.Grow(g.grams[:0], pairs)[:pairs]
	for i := range g.grams {
		g.grams[i] = gram{hash: token.Join(tokens[i].Hash, tokens[i+1].Hash), start: int32(i)}
	}
	for n := 2; n <= min(longestGram, len(tokens)); n++ {
		g.count()
		var chars int
		if n <= longestTopGram {
			chars = g.topChars(tokens, n)
		} else {
			chars = g.repeatedChars(tokens, n)
		}
		m[top2gram+signal(n-2)] = ratio(chars, length)
		g.lengthen(tokens, n)
	}
}

func lengthOf(tokens []token.Token) (length int) {
	for _, t := range tokens {
		length += t.Length
	}
	return length
}

func (g *gramCounter) count() {
	size := tableBits(len(g.grams)) + 1 // A sparse table saves more time than it takes to clear.
	g.slots = zeroed(g.slots, 1<<size)
	g.counts = zeroed(g.counts, len(g.grams))
	grams, slots := g.grams, g.slots
	for i := range grams {
		hash := grams[i].hash
		slot := int(hash * scatter >> (64 - size))
		for slots[slot] != 0 && grams[slots[slot]-1].hash != hash {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if slots[slot] == 0 {
			slots[slot] = int32(i + 1)
		}
		grams[i].first = slots[slot] - 1
		g.counts[grams[i].first]++
	}
}

// topChars returns the characters, with spaces, in all occurrences of the commonest
// n-gram. The earliest wins a tie, even if none recurs.
func (g *gramCounter) topChars(tokens []token.Token, n int) int {
	start, most := 0, 1
	for i, count := range g.counts {
		if int(count) > most {
			start, most = int(g.grams[i].start), int(count)
		}
	}
	return most * (lengthOf(tokens[start:start+n]) + n - 1)
}

// repeatedChars returns the characters in repeats, each of which is then passed over.
func (g *gramCounter) repeatedChars(tokens []token.Token, n int) (chars int) {
	g.isSeen = zeroed(g.isSeen, len(g.grams))
	next := 0
	for _, gram := range g.grams {
		start := int(gram.start)
		if start < next {
			continue
		}
		if g.isSeen[gram.first] {
			next = start + n
			chars += lengthOf(tokens[start:next])
		}
		g.isSeen[gram.first] = true
	}
	return chars
}

// lengthen replaces the n-grams by those of one more token that may recur.
func (g *gramCounter) lengthen(tokens []token.Token, n int) {
	grams, counts := g.grams, g.counts
	kept := 0
	for i := 1; i < len(grams); i++ {
		left, right := grams[i-1], grams[i]
		// Each is written, and kept or not by arithmetic, since a branch would often be guessed wrong.
		grams[kept] = left
		recurs := min(counts[left.first], counts[right.first], 2) - 1
		isAdjacent := 2 - min(right.start-left.start, 2)
		kept += int(recurs & isAdjacent)
	}
	g.grams = grams[:kept]
	for i, shorter := range g.grams {
		g.grams[i].hash = token.Join(shorter.hash, tokens[int(shorter.start)+n].Hash)
	}
}
