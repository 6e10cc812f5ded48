package duplicate

import (
	"iter"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/jobs/internal/simhash"
	"github.com/warcmill/warcmill/mapreduce"
)

// File emits a capture to its buckets. The sketch may be nil.
func File(id mapreduce.ItemID, c Capture, sketch *simhash.Sketch, emit func(Bucket, Entry)) {
	n := name(id)
	emit(Bucket{Digest: c.Digest}, Entry{Name: n, Captures: []Capture{c}})
	if sketch == nil {
		return
	}
	entry := Entry{Name: n, Hashes: []simhash.Hash{sketch.Hash}, Digest: xxhash.Sum64String(c.Digest)}
	for _, key := range sketch.Keys {
		if key != 0 {
			emit(Bucket{Key: key}, entry)
		}
	}
}

// pairCopies makes the first capture of a digest the leader of the others.
func pairCopies(entries iter.Seq[Entry], send func(name, message)) {
	var first *name
	for e := range entries {
		self := message{Kind: undecided, Captures: e.Captures}
		if first == nil {
			first = &e.Name
		} else {
			self.Kind = copied
			send(*first, message{Kind: copyAsks, From: e.Name})
		}
		send(e.Name, self)
	}
}

// maxLeaders bounds the comparisons for one capture in one bucket. Only pages
// that share much of their text without being near fill a bucket.
const maxLeaders = 1024

// pairNear gives each capture the nearest of the latest leaders, or makes it a
// leader. It returns how many leaders it had to forget.
func pairNear(entries iter.Seq[Entry], maxDistance int, send func(name, message)) (forgotten int64) {
	type leader struct {
		name   name
		hash   simhash.Hash
		digest uint64
	}
	var leaders []leader
	for e := range entries {
		nearest, distance := -1, maxDistance+1
		for i := range leaders {
			if d := leaders[i].hash.Distance(&e.Hashes[0]); d < distance {
				nearest, distance = i, d
			}
		}
		switch {
		case nearest >= 0 && leaders[nearest].digest == e.Digest: // pairCopies sees to it
		case nearest >= 0:
			send(leaders[nearest].name, message{Kind: nearAsks, From: e.Name, Distance: distance})
			send(e.Name, message{Kind: waiting, From: leaders[nearest].name})
		case len(leaders) < maxLeaders:
			leaders = append(leaders, leader{e.Name, e.Hashes[0], e.Digest})
		default:
			leaders[forgotten%maxLeaders] = leader{e.Name, e.Hashes[0], e.Digest}
			forgotten++
		}
	}
	return forgotten
}
