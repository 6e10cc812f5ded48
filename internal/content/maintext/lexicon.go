package maintext

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Lexicon weighs words for and against content, in sixteenths of the log-odds.
type Lexicon struct {
	// Names are the words of class, id, role and itemprop.
	Names, Text map[string]int16
}

// Format writes a line for each word.
func (l Lexicon) Format() string {
	var text strings.Builder
	write := func(kind string, weights map[string]int16) {
		for _, word := range slices.Sorted(maps.Keys(weights)) {
			fmt.Fprintln(&text, kind, word, weights[word])
		}
	}
	write("name", l.Names)
	write("text", l.Text)
	return text.String()
}

// parseLexicon reads what Format wrote. Lines that start with # are comments.
func parseLexicon(text string) (Lexicon, error) {
	l := Lexicon{Names: map[string]int16{}, Text: map[string]int16{}}
	kinds := map[string]map[string]int16{"name": l.Names, "text": l.Text}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Fields(line)
		if len(fields) != 3 || kinds[fields[0]] == nil {
			return l, fmt.Errorf("%q is no kind, word and weight", line)
		}
		weight, err := strconv.ParseInt(fields[2], 10, 16)
		if err != nil {
			return l, err
		}
		kinds[fields[0]][fields[1]] = int16(weight)
	}
	return l, nil
}

// A phrasebook knows words and phrases of text by their hash.
type phrasebook struct {
	// known spares most words a look into entries.
	known   hashSet
	entries map[uint32]phraseEntry
}

type phraseEntry struct {
	weight int16
	cues   cueSet
	// goesOn says that a longer phrase begins so.
	goesOn bool
}

func newPhrasebook(weights map[string]int16) *phrasebook {
	book := &phrasebook{entries: map[uint32]phraseEntry{}}
	for text, weight := range weights {
		book.add(text, phraseEntry{weight: weight})
	}
	for c, phrases := range cuePhrases {
		for phrase := range strings.SplitSeq(phrases, ",") {
			book.add(phrase, phraseEntry{cues: 1 << c})
		}
	}
	return book
}

func (book *phrasebook) add(phrase string, e phraseEntry) {
	words, hash := appendWords(nil, []byte(phrase)), uint32(0)
	for i, w := range words {
		hash = chain(hash, w.hash)
		entry := book.entries[hash]
		if i < len(words)-1 {
			entry.goesOn = true
		} else {
			entry.weight, entry.cues = entry.weight+e.weight, entry.cues|e.cues
		}
		book.entries[hash] = entry
		book.known.add(hash)
	}
}

// A reading is what a phrasebook finds in some words.
type reading struct {
	weight int32
	// opening holds the cues that the words begin with.
	cues, opening cueSet
}

func (book *phrasebook) read(words []word) (r reading) {
	for i, w := range words {
		if !book.known.has(w.hash) {
			continue
		}
		hash := w.hash
		entry := book.entries[hash]
		r.weight += int32(entry.weight)
		r.cues |= entry.cues
		for next := i + 1; entry.goesOn && next < len(words); next++ {
			hash = chain(hash, words[next].hash)
			entry = book.entries[hash]
			r.cues |= entry.cues
		}
		if i == 0 {
			r.opening = r.cues
		}
	}
	return r
}
