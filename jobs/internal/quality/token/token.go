// Package token splits lines into tokens and sentences, and counts them. English is
// split as spaCy splits it, since FineWeb's thresholds were chosen for its tokens.
package token

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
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
	counts    Counts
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
	return s.counts
}

// takePlainWord is the short way for most fields: ASCII letters, perhaps with a comma
// or a full stop. It returns the field's end, or start if the field is of another kind.
func (s *Scanner) takePlainWord(line []byte, start int) int {
	wordEnd := start + countLetters(line[start:])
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
	hash := Hash(line[start:wordEnd])
	if s.isEnglish {
		exceptions := s.english.exceptions
		if exceptions.mayHave(hash) || end > wordEnd && exceptions.mayHave(Hash(line[start:end])) {
			return start
		}
	}
	s.countField(end - start)
	s.add(hash, wordEnd-start, letter|content|wording)
	if end > wordEnd {
		s.add(Hash(line[wordEnd:end]), 1, s.classes[line[wordEnd]])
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
		from := start
		for _, cut := range s.english.split(line[start:end]) {
			s.addText(line[from : start+cut])
			from = start + cut
		}
	case all&unspaced != 0:
		words := s.counts.Words
		s.splitAny(line[start:end])
		s.counts.Fields += s.counts.Words - words
	default:
		s.countField(length)
		s.splitAny(line[start:end])
	}
	return end
}

func (s *Scanner) countField(length int) {
	s.counts.Fields++
	s.counts.LongestField = max(s.counts.LongestField, length)
}

func (s *Scanner) addText(text []byte) {
	var all class
	length := 0
	for at := 0; at < len(text); length++ {
		r, size := utf8.DecodeRune(text[at:])
		all |= s.classes.of(r)
		at += size
	}
	s.add(Hash(text), length, all)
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

func (s *Scanner) followSentence(all class, length int) {
	if all&terminal != 0 && length == 1 {
		s.isAfterStop = true
	} else if s.isAfterStop && all&wording != 0 {
		s.isAfterStop = false
		s.counts.Sentences++
	}
}

// Hash returns the hash that a token with this text has.
func Hash(text []byte) uint64 {
	if len(text) > 8 {
		return xxhash.Sum64(text)
	}
	var packed uint64
	if n := len(text); n >= 4 { // The two halves may overlap.
		packed = uint64(binary.LittleEndian.Uint32(text))<<32 | uint64(binary.LittleEndian.Uint32(text[n-4:]))
	} else if n > 0 {
		packed = uint64(text[0])<<16 | uint64(text[n/2])<<8 | uint64(text[n-1])
	}
	return Join(packed, uint64(len(text)))
}

// Join returns the hash of a sequence, from those of its start and of its last part.
func Join(start, last uint64) uint64 {
	high, low := bits.Mul64(start^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return (high ^ low) + last
}
