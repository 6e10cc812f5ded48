package maintext

import (
	"math/bits"
	"strings"
)

// A phrasebook knows words and phrases of text by their hash. It is a table with open
// addressing, at most a quarter full, whose length is a power of two.
type phrasebook []phraseEntry

// A phraseEntry is free if it is zero.
type phraseEntry struct {
	hash   uint32
	weight int16
	cues   cueSet
	// goesOn says that a longer phrase begins so.
	goesOn bool
}

func newPhrasebook(weights map[string]int16) phrasebook {
	entries := map[uint32]phraseEntry{}
	for text, weight := range weights {
		addPhrase(entries, text, phraseEntry{weight: weight})
	}
	for c, phrases := range cuePhrases {
		for phrase := range strings.SplitSeq(phrases, ",") {
			addPhrase(entries, phrase, phraseEntry{cues: 1 << c})
		}
	}
	book := make(phrasebook, 4<<bits.Len(uint(len(entries))))
	for hash, entry := range entries {
		entry.hash = hash
		*book.find(hash) = entry
	}
	return book
}

func addPhrase(entries map[uint32]phraseEntry, phrase string, e phraseEntry) {
	words, hash := appendWords(nil, []byte(phrase)), uint32(0)
	for i, w := range words {
		hash = chain(hash, w.hash)
		entry := entries[hash]
		if i < len(words)-1 {
			entry.goesOn = true
		} else {
			entry.weight, entry.cues = entry.weight+e.weight, entry.cues|e.cues
		}
		entries[hash] = entry
	}
}

// find returns a free entry for a hash that the book lacks.
func (book phrasebook) find(hash uint32) *phraseEntry {
	mask := uint32(len(book) - 1)
	at := (hash ^ hash>>16) & mask
	// One test for a hit and a free entry is easier for the processor to predict than two.
	for min(book[at].hash^hash, book[at].hash) != 0 {
		at = (at + 1) & mask
	}
	return &book[at]
}

// A reading is what a phrasebook finds in some words.
type reading struct {
	weight int32
	// opening holds the cues that the words begin with.
	cues, opening cueSet
}

func (book phrasebook) read(words []word) (r reading) {
	for i, w := range words {
		hash := w.hash
		entry := book.find(hash)
		r.weight += int32(entry.weight)
		r.cues |= entry.cues
		for next := i + 1; entry.goesOn && next < len(words); next++ {
			hash = chain(hash, words[next].hash)
			entry = book.find(hash)
			r.cues |= entry.cues
		}
		if i == 0 {
			r.opening = r.cues
		}
	}
	return r
}
