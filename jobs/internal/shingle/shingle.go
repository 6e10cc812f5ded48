// Package shingle turns a text into hashes of its words, and of runs of those. Letter
// case, accents, width, punctuation and spacing make no difference.
//
// Stored signatures rest on these hashes, so they must not change.
package shingle

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/warcmill/warcmill/jobs/internal/visible"
)

// WordWeight is the weight of a word between spaces. In a script without spaces every
// character is a word, and weighs as much less as it says less.
const WordWeight = 4

const (
	ideographWeight = 2
	letterWeight    = 1
	// base makes the hash of a run of words a polynomial in theirs.
	base = 0x9E3779B97F4A7C15
	// keptWords bounds the memory that stays after a huge text.
	keptWords = 1 << 20
)

// Words holds the words of one text, and the memory for the next.
type Words struct {
	// SameNumbers gives all numbers one hash, so that a changed date or price is no change.
	SameNumbers bool

	// sums has the hash of the first so many words.
	sums    []uint64
	weights []uint8
	// These describe the word that is being read.
	hash             uint64
	inWord, isNumber bool
}

// Split replaces the words by those of text.
func (w *Words) Split(text []byte) {
	if cap(w.sums) > keptWords {
		w.sums, w.weights = nil, nil
	}
	w.sums = append(w.sums[:0], 0)
	w.weights = w.weights[:0]
	table := characters()
	for i := 0; i < len(text); {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[i:])
		}
		i += size
		if r < tabulated {
			w.add(table[r])
		} else {
			w.add(describe(r))
		}
	}
	w.endWord()
}

func (w *Words) add(c character) {
	switch c.kind {
	case letter, digit:
		if !w.inWord {
			w.inWord, w.isNumber, w.hash = true, true, 0
		}
		w.hash = (w.hash ^ uint64(c.folded)) * base
		w.isNumber = w.isNumber && c.kind == digit
	case separator:
		w.endWord()
	case ideograph:
		w.endWord()
		w.push(uint64(c.folded), ideographWeight)
	case unspacedLetter:
		w.endWord()
		w.push(uint64(c.folded), letterWeight)
	case ignored:
	}
}

func (w *Words) endWord() {
	if !w.inWord {
		return
	}
	w.inWord = false
	if w.isNumber && w.SameNumbers {
		w.hash = '0'
	}
	w.push(w.hash, WordWeight)
}

func (w *Words) push(hash uint64, weight uint8) {
	w.sums = append(w.sums, w.sums[len(w.sums)-1]*base+Mix(hash))
	w.weights = append(w.weights, weight)
}

// Len returns the number of words.
func (w *Words) Len() int { return len(w.weights) }

// Weight returns that of a word.
func (w *Words) Weight(i int) int { return int(w.weights[i]) }

// MaxRun is the most words that [Words.Hash] takes.
const MaxRun = 64

var powers = func() (p [MaxRun + 1]uint64) {
	p[0] = 1
	for i := range MaxRun {
		p[i+1] = p[i] * base
	}
	return p
}()

// Hash returns that of the words from one up to another.
func (w *Words) Hash(from, to int) uint64 { return Mix(w.sums[to] - w.sums[from]*powers[to-from]) }

// Mix is the output function of SplitMix64.
func Mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

type kind uint8

const (
	separator kind = iota
	ignored
	letter
	digit
	ideograph
	unspacedLetter
)

type character struct {
	folded rune
	kind   kind
}

// The table ends where the ideographs begin, which are quick to describe.
const tabulated = 0x3400

var characters = sync.OnceValue(func() *[tabulated]character {
	table := new([tabulated]character)
	for r := range table {
		table[r] = describe(rune(r))
	}
	return table
})

var unspacedScripts = []*unicode.RangeTable{unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan}

func describe(r rune) character {
	switch {
	case 0x4E00 <= r && r <= 0x9FFF:
		return character{r, ideograph}
	case 0xAC00 <= r && r <= 0xD7A3: // A Hangul syllable would decompose into its first letter.
		return character{r, letter}
	case unicode.Is(unicode.Mn, r), visible.IsInvisible(r):
		return character{r, ignored}
	case !unicode.In(r, unicode.L, unicode.N, unicode.M):
		return character{r, separator}
	}
	plain, _ := utf8.DecodeRuneInString(norm.NFKD.String(string(r)))
	folded := unicode.ToLower(unicode.ToUpper(plain))
	switch {
	case unicode.IsDigit(r):
		return character{folded, digit}
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return character{folded, ideograph}
	case unicode.In(r, unspacedScripts...):
		return character{folded, unspacedLetter}
	}
	return character{folded, letter}
}
