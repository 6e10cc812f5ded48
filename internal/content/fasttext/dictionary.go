package fasttext

import (
	"math"
	"strings"
)

// A dictionary numbers the words, and then the labels.
type dictionary struct {
	entries     map[string]int32
	wordCount   int
	labels      []string
	labelCounts []int64
	pruned      *pruning // nil if every bucket has a row
}

func readDictionary(r *reader) dictionary {
	const leastEntryBytes = 1 + 8 + 1
	r.part = "dictionary"
	size := r.within("the entries", r.int32(), 1, math.MaxInt32)
	d := dictionary{entries: map[string]int32{}}
	d.wordCount = r.within("the words", r.int32(), 0, size-1)
	r.within("the labels", r.int32(), size-d.wordCount, size-d.wordCount)
	r.int64() // ntokens
	kept := r.within("the pruned buckets", r.int64(), -1, math.MaxInt32)
	r.has(size, leastEntryBytes)
	for i := 0; i < size && r.err == nil; i++ {
		entry := string(r.text())
		count := r.integer(8)
		isLabel := r.flag()
		if isLabel != (i >= d.wordCount) {
			r.damaged("mixes words and labels")
		}
		d.entries[entry] = int32(i)
		if isLabel {
			d.labels = append(d.labels, strings.TrimPrefix(entry, labelPrefix))
			d.labelCounts = append(d.labelCounts, count)
		}
	}
	if kept >= 0 && r.has(kept, 8) {
		d.pruned = readPruning(r, kept)
	}
	return d
}

// A pruning gives the rows of the buckets that quantisation has kept.
type pruning struct {
	count int
	rows  map[uint32]int32
	// filter has a bit for the low bits of each bucket. Most lookups end there.
	filter [filterWords]uint64
}

const filterWords = 1 << 15

func readPruning(r *reader, count int) *pruning {
	p := &pruning{count: count, rows: map[uint32]int32{}}
	for i := 0; i < count && r.err == nil; i++ {
		bucket := uint32(r.int32())
		p.rows[bucket] = int32(r.within("a bucket's row", r.int32(), 0, count-1))
		p.filter[bucket/64%filterWords] |= 1 << (bucket % 64)
	}
	return p
}

func (p *pruning) row(bucket uint32) (int32, bool) {
	if p.filter[bucket/64%filterWords]&(1<<(bucket%64)) == 0 {
		return 0, false
	}
	row, kept := p.rows[bucket]
	return row, kept
}
