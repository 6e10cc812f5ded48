package grams

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// A Class is a language in one script.
type Class struct {
	Language string // in ISO 639-3
	Script   string // in ISO 15924
	// Typical is the mean weight of a vote in the class's own text, in hundredths.
	Typical int
	// Prior is added to the class's sum, and decides where a text says little.
	Prior int
}

// In a file, each class is a line of text followed by entries of 16 bits. An entry
// holds a weight, and the distance of its key from the one before.
const (
	weightBits = 5
	maxGap     = 1<<(16-weightBits) - 1
	classLine  = "%s %s %d %d %d\n"

	// MaxWeight is the greatest weight that a file can hold.
	MaxWeight = 1<<weightBits - 1
)

// AppendClass appends a class, with the weights of its keys, to a model file.
// A file holds up to 256 classes.
func AppendClass(file []byte, class Class, weights map[uint32]uint8) []byte {
	var entries []byte
	var previous uint32
	for _, key := range slices.Sorted(maps.Keys(weights)) {
		gap := key - previous
		for ; gap > maxGap; gap -= maxGap {
			entries = binary.LittleEndian.AppendUint16(entries, maxGap<<weightBits)
		}
		entries = binary.LittleEndian.AppendUint16(entries, uint16(gap<<weightBits)|uint16(weights[key]))
		previous = key
	}
	file = fmt.Appendf(file, classLine, class.Language, class.Script, class.Typical, class.Prior, len(entries))
	return append(file, entries...)
}

// A Table gives the weights of a key in every class that has it. It never changes.
type Table struct {
	Classes []Class
	// The postings of key k are postings[starts[k]:starts[k+1]].
	starts   []uint32
	postings []posting
}

type posting struct{ class, weight uint8 }

// NewTable indexes a file that AppendClass wrote. It panics on any other.
func NewTable(file []byte) *Table {
	t := &Table{starts: make([]uint32, 1<<keyBits+1)}
	var entries [][]byte
	for len(file) > 0 {
		var class Class
		var size int
		start := bytes.IndexByte(file, '\n') + 1
		_, err := fmt.Sscanf(string(file[:start]), classLine, &class.Language, &class.Script, &class.Typical, &class.Prior, &size)
		if err != nil {
			panic(err)
		}
		t.Classes = append(t.Classes, class)
		entries = append(entries, file[start:start+size])
		file = file[start+size:]
	}
	// This is a counting sort by key.
	eachEntry(entries, func(key uint32, _ posting) { t.starts[key]++ })
	for key := range 1 << keyBits {
		t.starts[key+1] += t.starts[key]
	}
	t.postings = make([]posting, t.starts[1<<keyBits])
	eachEntry(entries, func(key uint32, p posting) {
		t.starts[key]--
		t.postings[t.starts[key]] = p
	})
	return t
}

// eachEntry takes the keys in ranges, so that what visit touches stays in the cache.
func eachEntry(classes [][]byte, visit func(key uint32, p posting)) {
	const rangeSize = 1 << 15
	rest, keys := slices.Clone(classes), make([]uint32, len(classes))
	for end := uint32(rangeSize); end <= 1<<keyBits; end += rangeSize {
		for class, entries := range rest {
			key := keys[class]
			for ; len(entries) > 0; entries = entries[2:] {
				entry := binary.LittleEndian.Uint16(entries)
				if key+uint32(entry>>weightBits) >= end {
					break
				}
				key += uint32(entry >> weightBits)
				if entry&MaxWeight != 0 {
					visit(key, posting{uint8(class), uint8(entry & MaxWeight)})
				}
			}
			rest[class], keys[class] = entries, key
		}
	}
}

// Sums holds a total for each class.
type Sums [256]uint32

// Add adds the votes of the grams, times their weights, to sums.
func (t *Table) Add(sums *Sums, grams []Gram) {
	// Short loops over a batch let its cache misses overlap: those of the starts, and
	// then those of each first posting.
	const batchSize = 64
	var found [batchSize][]posting
	for len(grams) > 0 {
		batch := grams[:min(len(grams), batchSize)]
		grams = grams[len(batch):]
		for i, gram := range batch {
			found[i] = t.postings[t.starts[gram.Key]:t.starts[gram.Key+1]]
		}
		for i, gram := range batch {
			if len(found[i]) > 0 {
				sums.add(found[i][0], gram.Votes)
				found[i] = found[i][1:]
			}
		}
		for i, gram := range batch {
			sums.addAll(found[i], gram.Votes)
		}
	}
}

func (s *Sums) add(p posting, votes uint32) { s[p.class] += votes * uint32(p.weight) }

func (s *Sums) addAll(postings []posting, votes uint32) {
	for ; len(postings) >= 4; postings = postings[4:] {
		s.add(postings[0], votes)
		s.add(postings[1], votes)
		s.add(postings[2], votes)
		s.add(postings[3], votes)
	}
	for _, p := range postings {
		s.add(p, votes)
	}
}
