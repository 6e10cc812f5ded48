// Package tokens counts the tokens of GPT-2, whose encoding tiktoken calls
// r50k_base. Special tokens such as <|endoftext|> are ordinary text.
package tokens

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"unicode"
)

const (
	lineBits = 14
	wordBits = 17
	// maxCachedWord leaves one byte of a cachedWord for the length and the count.
	maxCachedWord = 15
)

// Counter remembers the counts of recent lines and words in 2.3 MB, so that
// an edited text is cheap to count again. It serves one goroutine at a time,
// and its zero value is ready.
type Counter struct {
	vocabulary *vocabulary
	classes    *classTable
	merger     merger
	seed       maphash.Seed
	lines      *[1 << lineBits]cachedLine
	words      *[1 << wordBits]cachedWord
}

type cachedLine struct {
	hash  uint64
	count int
}

// A cachedWord has a word's bytes from the lowest up. The top byte of tail
// holds their number, and above that the count of tokens.
type cachedWord struct{ head, tail uint64 }

const (
	lengthShift = 56
	countShift  = 60
)

// Count returns the number of tokens in text. A byte that is not valid UTF-8
// is treated as punctuation.
func (c *Counter) Count(text []byte) int {
	if c.vocabulary == nil {
		c.prepare()
	}
	count := 0
	for len(text) > 0 {
		end := c.classes.pieceEnd(text, 0)
		if len(bytes.TrimSpace(text[:end])) == 0 {
			count += c.countWord(text, 0, end)
			text = text[end:]
			continue
		}
		// A piece always ends where white space follows anything else.
		line, _, _ := bytes.Cut(text, []byte{'\n'})
		line = bytes.TrimRightFunc(line, unicode.IsSpace)
		count += c.countLine(line)
		text = text[len(line):]
	}
	return count
}

func (c *Counter) prepare() {
	c.vocabulary = loadVocabulary()
	c.classes = loadClasses()
	c.merger.vocabulary = c.vocabulary
	c.seed = maphash.MakeSeed()
	c.lines = new([1 << lineBits]cachedLine)
	c.words = new([1 << wordBits]cachedWord)
}

func (c *Counter) countLine(line []byte) int {
	hash := maphash.Bytes(c.seed, line)
	cached := &c.lines[hash>>(64-lineBits)]
	if cached.hash == hash {
		return cached.count
	}
	count := 0
	for start := 0; start < len(line); {
		end := c.classes.pieceEnd(line, start)
		switch size := end - start; {
		case size == 1:
			count++
		case size <= maxCachedWord:
			count += c.countWord(line, start, end)
		default:
			count += c.countLongPiece(line, start, end)
		}
		start = end
	}
	*cached = cachedLine{hash, count}
	return count
}

// countLongPiece cuts a piece between bytes that no token has side by side. That
// turns a Chinese sentence into single characters, which the cache knows.
func (c *Counter) countLongPiece(text []byte, start, end int) int {
	count := 0
	for i := start + 1; i < end; i++ {
		if !c.vocabulary.canJoin(text[i-1], text[i]) {
			count += c.countWord(text, start, i)
			start = i
		}
	}
	return count + c.countWord(text, start, end)
}

// countWord counts text[start:end], which no token reaches out of.
func (c *Counter) countWord(text []byte, start, end int) int {
	size := end - start
	if size == 1 {
		return 1
	}
	if size > maxCachedWord {
		return c.merger.count(text[start:end])
	}
	padded := text[start:]
	if len(padded) <= maxCachedWord {
		var spare [maxCachedWord + 1]byte
		copy(spare[:], padded)
		padded = spare[:]
	}
	mask := &wordMasks[size]
	head := binary.LittleEndian.Uint64(padded) & mask.head
	tail := binary.LittleEndian.Uint64(padded[8:])&mask.tail | uint64(size)<<lengthShift
	hash := (head ^ tail*goldenRatio) * goldenRatio
	cached := &c.words[hash>>(64-wordBits)]
	if cached.head == head && cached.tail&(1<<countShift-1) == tail {
		return int(cached.tail >> countShift)
	}
	count := c.merger.count(text[start:end])
	*cached = cachedWord{head, tail | uint64(count)<<countShift}
	return count
}

// wordMasks select the bytes of a word of each length, without a branch.
var wordMasks = [maxCachedWord + 1]cachedWord{
	{0, 0}, {1<<8 - 1, 0}, {1<<16 - 1, 0}, {1<<24 - 1, 0},
	{1<<32 - 1, 0}, {1<<40 - 1, 0}, {1<<48 - 1, 0}, {1<<56 - 1, 0},
	{1<<64 - 1, 0}, {1<<64 - 1, 1<<8 - 1}, {1<<64 - 1, 1<<16 - 1}, {1<<64 - 1, 1<<24 - 1},
	{1<<64 - 1, 1<<32 - 1}, {1<<64 - 1, 1<<40 - 1}, {1<<64 - 1, 1<<48 - 1}, {1<<64 - 1, 1<<56 - 1},
}
