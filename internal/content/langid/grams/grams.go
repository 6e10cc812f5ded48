// Package grams holds what the built-in language model shares with the tool that
// fits it: the features of a text, and the table of their weights.
package grams

import "unicode/utf8"

// keyBits is the width of a feature's hash. A language has few enough features
// that chance matches are rare.
const keyBits = 22

// A Gram is one occurrence of a word, or of a few letters in a row.
type Gram struct {
	Key uint32
	// Votes is how many times it counts.
	Votes uint32
}

// PlainVotes are the votes of an n-gram in a word without a capital. A word with
// one is often a name, and counts for less.
const PlainVotes, nameVotes = 3, 1

// wordFactor is how many n-grams a whole word counts as.
const wordFactor = 2

// Append appends the grams of those words of text that are in script.
func Append(grams []Gram, text []byte, script Script) []Gram {
	table := characters()
	w := word{spelled: scripts[script].spelled}
	for _, r := range string(text) {
		var c character
		if int(r) < len(table) {
			c = table[r]
		}
		switch {
		case c.script == script:
			grams = w.add(grams, c)
		case c.script != ignored && w.length > 0:
			grams = w.end(grams)
		}
	}
	if w.length > 0 {
		grams = w.end(grams)
	}
	return grams
}

// word is the state of the word being read.
type word struct {
	spelled  bool
	length   int
	previous int // the length of the word before
	votes    uint32
	recent   uint64 // the last four letters, of 16 bits each
	hash     uint64 // of all the letters
}

const (
	edge       = ' '
	multiplier = 0x9e3779b97f4a7c15
)

func (w *word) add(grams []Gram, c character) []Gram {
	if w.length == 0 {
		w.recent, w.hash, w.votes = edge, edge, PlainVotes
		if c.capital {
			w.votes = nameVotes
		}
	}
	w.length++
	w.recent = w.recent<<16 | uint64(c.folded)
	w.hash = (w.hash ^ w.hash>>29 ^ uint64(c.folded)) * multiplier
	if !w.spelled {
		return append(grams, w.last(1), w.last(2))
	}
	if c.folded >= utf8.RuneSelf { // One letter can rule out many languages.
		grams = append(grams, w.last(1))
	}
	if w.length >= 3 {
		grams = append(grams, w.last(4))
	}
	return grams
}

func (w *word) end(grams []Gram) []Gram {
	if w.spelled {
		w.recent = w.recent<<16 | edge
		if w.length >= 3 {
			grams = append(grams, w.last(4))
		}
		if w.length > 1 || w.previous != 1 { // S p a c e d letters are not words.
			grams = append(grams, Gram{keyOf(w.hash), wordFactor * w.votes})
		}
	}
	w.previous, w.length = w.length, 0
	return grams
}

// last returns the gram of the last n letters.
func (w *word) last(n uint) Gram {
	return Gram{keyOf(w.recent << (64 - 16*n) >> (64 - 16*n)), w.votes}
}

func keyOf(letters uint64) uint32 {
	mixed := letters * multiplier
	return uint32((mixed ^ mixed>>32) * multiplier >> (64 - keyBits))
}
