package grams

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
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
	// Neighbouring keys share a bucket, which keeps the table small. The postings of
	// bucket b are postings[starts[b]:starts[b+1]].
	starts   []uint32
	postings []posting
}

// A posting has a weight in its low bits, and above them its key's place in the bucket.
type posting struct{ class, weighted uint8 }

const (
	placeBits = 8 - weightBits
	buckets   = 1 << (keyBits - placeBits)
)

func placeOf(key uint32) uint8 { return uint8(key << weightBits) }

// NewTable indexes a file that AppendClass wrote. It panics on any other.
func NewTable(file []byte) *Table {
	t := &Table{starts: make([]uint32, buckets+1)}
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
	// This is a counting sort by bucket.
	for _, class := range entries {
		for key := range weightsIn(class) {
			t.starts[key>>placeBits]++
		}
	}
	for bucket := range buckets {
		t.starts[bucket+1] += t.starts[bucket]
	}
	t.postings = make([]posting, t.starts[buckets])
	for class := range entries {
		for key, weight := range weightsIn(entries[class]) {
			start := &t.starts[key>>placeBits]
			*start--
			t.postings[*start] = posting{uint8(class), placeOf(key) | weight}
		}
	}
	return t
}

func weightsIn(entries []byte) iter.Seq2[uint32, uint8] {
	return func(yield func(uint32, uint8) bool) {
		var key uint32
		for rest := entries; len(rest) > 1; rest = rest[2:] {
			entry := binary.LittleEndian.Uint16(rest)
			key += uint32(entry >> weightBits)
			if entry&MaxWeight != 0 && !yield(key, uint8(entry&MaxWeight)) {
				return
			}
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
			found[i] = t.postings[t.starts[gram.Key>>placeBits]:t.starts[gram.Key>>placeBits+1]]
		}
		for i, gram := range batch {
			if len(found[i]) > 0 {
				sums.add(found[i][0], gram)
				found[i] = found[i][1:]
			}
		}
		for i, gram := range batch {
			for _, p := range found[i] {
				sums.add(p, gram)
			}
		}
	}
}

func (s *Sums) add(p posting, gram Gram) {
	weight := uint32(p.weighted ^ placeOf(gram.Key))
	if weight > MaxWeight {
		weight = 0 // It is another key's.
	}
	s[p.class] += gram.Votes * weight
}
