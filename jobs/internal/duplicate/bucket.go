package duplicate

import (
	"iter"

	"github.com/warcmill/warcmill/mapreduce"
)

// Bucket is a digest or, without one, a key of a sketch.
type Bucket struct {
	Digest string
	Key    uint64
}

// Entry is a capture in a Bucket. It has one of Pages in the bucket of its digest.
// In the others it has one of Hashes, and a hash of its digest.
type Entry struct {
	ID     mapreduce.ItemID
	Pages  []pageInfo
	Hashes []fingerprint
	Digest uint64
}

// pairCopies makes the first capture of a digest the representative of the others.
func pairCopies(entries iter.Seq[Entry], send func(mapreduce.ItemID, message)) {
	var first *mapreduce.ItemID
	for e := range entries {
		self := message{Kind: undecided, Pages: e.Pages}
		if first == nil {
			first = &e.ID
		} else {
			self.Kind = exactCopy
			send(*first, message{Kind: copyQuery, From: e.ID})
		}
		send(e.ID, self)
	}
}

// maxRepresentatives bounds the comparisons for one capture in one bucket. Only
// pages that share much of their text without being near fill a bucket.
const maxRepresentatives = 1024

// pairNear gives each capture the nearest of the latest representatives, or makes
// it one. It returns how many it had to evict.
func pairNear(entries iter.Seq[Entry], maxDistance int, send func(mapreduce.ItemID, message)) (evicted int64) {
	type representative struct {
		id     mapreduce.ItemID
		hash   fingerprint
		digest uint64
	}
	var latest []representative
	for e := range entries {
		nearest, distance := -1, maxDistance+1
		for i := range latest {
			if d := latest[i].hash.distance(&e.Hashes[0]); d < distance {
				nearest, distance = i, d
			}
		}
		switch {
		case nearest >= 0 && latest[nearest].digest == e.Digest: // pairCopies pairs these
		case nearest >= 0:
			send(latest[nearest].id, message{Kind: nearQuery, From: e.ID, Distance: distance})
			send(e.ID, message{Kind: waiting, From: latest[nearest].id})
		case len(latest) < maxRepresentatives:
			latest = append(latest, representative{e.ID, e.Hashes[0], e.Digest})
		default:
			latest[evicted%maxRepresentatives] = representative{e.ID, e.Hashes[0], e.Digest}
			evicted++
		}
	}
	return evicted
}
