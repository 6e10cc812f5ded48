// Package tokens counts the tokens of GPT-2, whose encoding tiktoken calls
// r50k_base. Special tokens such as <|endoftext|> are ordinary text.
package tokens

import (
	"bytes"
	"hash/maphash"
	"unicode"
	"unicode/utf8"
)

const lineBits = 13

// Counter remembers the counts of recent lines and words in about 2 MB, so that
// an edited text is cheap to count again. It serves one goroutine at a time,
// and its zero value is ready.
type Counter struct {
	vocabulary *vocabulary
	classes    *classTable
	words      wordCounter
	seed       maphash.Seed
	lines      *[1 << lineBits]cachedLine
}

type cachedLine struct {
	hash  uint64
	count int
}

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
			c.words.add(text, 0, end)
			count += c.words.take()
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
	c.words = newWordCounter(c.vocabulary)
	c.seed = maphash.MakeSeed()
	c.lines = new([1 << lineBits]cachedLine)
}

func (c *Counter) countLine(line []byte) int {
	hash := maphash.Bytes(c.seed, line)
	cached := &c.lines[hash>>(64-lineBits)]
	if cached.hash == hash {
		return cached.count
	}
	for start := 0; start < len(line); {
		end := c.classes.pieceEnd(line, start)
		if end-start <= maxCachedWord && line[end-1] < utf8.RuneSelf {
			c.words.add(line, start, end)
		} else {
			c.addInParts(line, start, end)
		}
		start = end
	}
	*cached = cachedLine{hash, c.words.take()}
	return cached.count
}

// addInParts cuts a piece between bytes that no token has side by side. That
// turns a Chinese sentence into single characters, which the cache knows.
func (c *Counter) addInParts(text []byte, start, end int) {
	for i := start + 1; i < end; i++ {
		if !c.vocabulary.canJoin(text[i-1], text[i]) {
			c.words.add(text, start, i)
			start = i
		}
	}
	c.words.add(text, start, end)
}
