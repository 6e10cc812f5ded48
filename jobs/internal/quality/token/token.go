// Package token splits lines into tokens and sentences, and counts them. English is
// split as spaCy splits it, since FineWeb's thresholds were chosen for its tokens.
package token

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Counts describe the tokens of one line or more.
type Counts struct {
	Tokens       int
	TokenChars   int
	LetterTokens int // tokens with a letter
	Words        int // tokens that are not all punctuation
	WordChars    int
	Sentences    int
	// Fields are what white space divides, or words in a script without spaces.
	Fields       int
	LongestField int
}

// Add adds the counts of another line.
func (c *Counts) Add(line Counts) {
	c.Tokens += line.Tokens
	c.TokenChars += line.TokenChars
	c.LetterTokens += line.LetterTokens
	c.Words += line.Words
	c.WordChars += line.WordChars
	c.Sentences += line.Sentences
	c.Fields += line.Fields
	c.LongestField = max(c.LongestField, line.LongestField)
}

// A Token is what is remembered of one.
type Token struct {
	Hash   uint64
	Length int // in code points
}

// A Scanner reads the lines of a text. Call Reset first.
type Scanner struct {
	// Tokens holds the first tokens since Reset.
	Tokens []Token

	limit     int
	isEnglish bool
	classes   *classTable
	english   english
	recent    *recentFields
	counts    Counts
	// These are added to the counts at the end of a line.
	plainWords, plainChars int
	// isAfterStop says that the next word starts a sentence.
	isAfterStop bool
}

// Reset starts a text, of whose tokens at most limit are remembered.
func (s *Scanner) Reset(isEnglish bool, limit int) {
	s.Tokens = s.Tokens[:0]
	s.limit = limit
	s.isEnglish = isEnglish
	s.classes = classes()
	if isEnglish {
		s.english.classes = s.classes
		s.english.exceptions = englishExceptions()
	}
}

// Line reads a line. Even an empty one is a sentence, as in datatrove.
func (s *Scanner) Line(line []byte) Counts {
	s.counts = Counts{Sentences: 1}
	s.plainWords, s.plainChars = 0, 0
	s.isAfterStop = false
	for at := 0; at < len(line); {
		end := s.takePlainWord(line, at)
		if end == at {
			end = s.takeField(line, at)
		}
		at = end
		if at < len(line) && line[at] == ' ' {
			at++
		}
	}
	s.counts.Add(Counts{Tokens: s.plainWords, LetterTokens: s.plainWords, Words: s.plainWords, TokenChars: s.plainChars, WordChars: s.plainChars})
	return s.counts
}

// takePlainWord is the short way for most fields: ASCII letters, perhaps with a comma
// or a full stop. It returns the field's end, or start if the field is of another kind.
func (s *Scanner) takePlainWord(line []byte, start int) int {
	wordEnd := start + countLetters(line[start:min(len(line), start+maxField)])
	if wordEnd == start {
		return start
	}
	end := wordEnd
	if end < len(line) && (line[end] == ',' || line[end] == '.' && line[end-1] >= 'a') {
		end++
	}
	if end < len(line) && line[end] != ' ' {
		return start
	}
	hash := hashPrefix(line[start:], wordEnd-start)
	if s.isEnglish {
		exceptions := s.english.exceptions
		if exceptions.mayHave(hash) || end > wordEnd && exceptions.mayHave(hashPrefix(line[start:], end-start)) {
			return start
		}
	}
	s.countField(end - start)
	s.addWord(hash, wordEnd-start)
	if end > wordEnd {
		s.add(hashPrefix(line[wordEnd:], 1), 1, s.classes[line[wordEnd]])
	}
	return end
}

// countLetters returns how many ASCII letters start text, and looks at eight at once.
func countLetters(text []byte) (n int) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(text); n += 8 {
		eight := binary.LittleEndian.Uint64(text[n:])
		folded := (eight | 0x20*ones) &^ tops
		others := (eight | ^(folded + (0x80-'a')*ones) | (folded + (0x7f-'z')*ones)) & tops
		if others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(text) && (text[n]|0x20)-'a' < 26 {
		n++
	}
	return n
}

// maxField is the size at which a field is cut, to bound the memory for its tokens.
const maxField = 64 << 10

// takeField reads the field or the white space at start, and returns its end.
func (s *Scanner) takeField(line []byte, start int) int {
	end, length := start, 0
	var all class
	for end < len(line) && end-start < maxField {
		r, size := utf8.DecodeRune(line[end:])
		c := s.classes.of(r)
		if c&space != 0 {
			break
		}
		all |= c
		end += size
		length++
	}
	switch {
	case end == start: // To spaCy, white space beyond one blank is a token that can start a sentence.
		s.followSentence(wording, 1)
		_, size := utf8.DecodeRune(line[start:])
		return start + size
	case s.isEnglish:
		s.countField(length)
		s.addEnglish(line[start:end], hashPrefix(line[start:], end-start))
	case all&unspaced != 0:
		words := s.counts.Words
		s.splitAny(line[start:end])
		s.counts.Fields += s.counts.Words - words
	case all&other == 0:
		s.countField(length)
		s.add(Hash(line[start:end]), length, all)
	default:
		s.countField(length)
		s.splitAny(line[start:end])
		last, size := utf8.DecodeLastRune(line[:end])
		s.isAfterStop = s.isAfterStop || isTypedStop(line[:end-size], last)
	}
	return end
}

func (s *Scanner) countField(length int) {
	s.counts.Fields++
	s.counts.LongestField = max(s.counts.LongestField, length)
}

func (s *Scanner) addText(text []byte) {
	length, all := s.describe(text)
	s.add(Hash(text), length, all)
}

// describe returns the length of text, and the properties of its characters together.
func (s *Scanner) describe(text []byte) (length int, all class) {
	for at := 0; at < len(text); length++ {
		r, size := utf8.DecodeRune(text[at:])
		all |= s.classes.of(r)
		at += size
	}
	return length, all
}

// add counts a token, whose characters together have the properties in all.
func (s *Scanner) add(hash uint64, length int, all class) {
	s.counts.Tokens++
	s.counts.TokenChars += length
	if all&letter != 0 {
		s.counts.LetterTokens++
	}
	if all&content != 0 {
		s.counts.Words++
		s.counts.WordChars += length
	}
	s.followSentence(all, length)
	if len(s.Tokens) < s.limit {
		s.Tokens = append(s.Tokens, Token{hash, length})
	}
}

// addWord is add for a token of letters, and is small enough to be inlined.
func (s *Scanner) addWord(hash uint64, length int) {
	s.plainWords++
	s.plainChars += length
	if s.isAfterStop {
		s.isAfterStop = false
		s.counts.Sentences++
	}
	if len(s.Tokens) < s.limit {
		s.Tokens = append(s.Tokens, Token{hash, length})
	}
}

func (s *Scanner) followSentence(all class, length int) {
	if all&terminal != 0 && length == 1 {
		s.isAfterStop = true
	} else if s.isAfterStop && all&wording != 0 {
		s.isAfterStop = false
		s.counts.Sentences++
	}
}

// EndsSentence reports whether a line ends in terminal punctuation.
func (s *Scanner) EndsSentence(line []byte) bool {
	if !s.isEnglish {
		line = bytes.TrimRightFunc(line, func(r rune) bool { return isInvisible(r) || isSpace(r) })
	}
	r, size, c := s.classes.last(line)
	return c&terminal != 0 || !s.isEnglish && isTypedStop(line[:len(line)-size], r)
}
