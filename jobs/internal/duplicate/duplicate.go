// Package duplicate decides which captures to keep, in a fixed number of
// shuffles that each take linear time.
//
// The first shuffle puts each capture in a bucket for its digest, and in one for
// each key of its sketch. A bucket sees its captures in input order, and pairs
// each candidate with an earlier capture that it matches: its representative. The
// later shuffles are rounds in which representatives tell their candidates whether
// they were kept, so that a capture is dropped only for one that is kept and that
// it matches itself.
package duplicate

import (
	"iter"
	"time"

	"github.com/warcmill/warcmill/mapreduce"
)

// pageInfo is what a row says of a capture.
type pageInfo struct {
	ID, URL string
	Date    time.Time
	Digest  string
	mapreduce.Location
}

type row struct {
	ID          string    `doc:"the id of the captured record"`
	URL         string    `doc:"the page"`
	Date        time.Time `doc:"the time of capture"`
	Digest      string    `doc:"of the payload, or in WET of the text"`
	Keep        bool      `doc:"false if the capture duplicates one that is kept"`
	Match       string    `doc:"exact or near; empty if it is kept"`
	Distance    int       `doc:"the bits in which a near duplicate differs, else 0"`
	DuplicateOf string    `doc:"the URL of the capture that is kept in its place"`
	KeptID      string    `doc:"the id of that capture, or its own if it is kept"`
	mapreduce.Location
}

// rowOf counts p if it is a duplicate. Kept holds the capture that replaces it, if any.
func rowOf(t *mapreduce.Task, p pageInfo, kept []pageInfo, distance int) row {
	r := row{ID: p.ID, URL: p.URL, Date: p.Date, Digest: p.Digest, Keep: len(kept) == 0, KeptID: p.ID, Location: p.Location}
	if r.Keep {
		return r
	}
	r.Match, r.Distance, r.DuplicateOf, r.KeptID = "near", distance, kept[0].URL, kept[0].ID
	if kept[0].Digest == p.Digest {
		r.Match = "exact"
	}
	t.Count(r.Match+"-duplicates", 1)
	return r
}

type (
	bucketEntries = mapreduce.Pair[Bucket, iter.Seq[Entry]]
	inbox         = mapreduce.Pair[mapreduce.ItemID, iter.Seq[message]]
)

// ExactJob keeps the first capture of each bucket. All must be buckets of digests.
func ExactJob(spec mapreduce.Spec, buckets mapreduce.Source[bucketEntries]) *mapreduce.Job {
	return mapreduce.Extract(spec, buckets, func(t *mapreduce.Task, b bucketEntries, emit func(row)) error {
		var first []pageInfo
		for e := range b.Value {
			emit(rowOf(t, e.Pages[0], first, 0))
			if first == nil {
				first = e.Pages
			}
		}
		return nil
	})
}

// NearJob also drops captures whose fingerprints differ from that of a kept one in
// at most maxDistance bits.
func NearJob(spec mapreduce.Spec, buckets mapreduce.Source[bucketEntries], maxDistance int) *mapreduce.Job {
	inboxes := mapreduce.Grouped(buckets, func(t *mapreduce.Task, b bucketEntries, send func(mapreduce.ItemID, message)) error {
		if b.Key.Digest != "" {
			pairCopies(b.Value, send)
		} else if evicted := pairNear(b.Value, maxDistance, send); evicted > 0 {
			t.Count("crowded-out", evicted)
		}
		return nil
	})
	for round := 1; round <= nearRounds; round++ {
		inboxes = mapreduce.Grouped(inboxes, func(_ *mapreduce.Task, in inbox, send func(mapreduce.ItemID, message)) error {
			receive(in.Value).step(in.Key, round == nearRounds, send)
			return nil
		})
	}
	return mapreduce.Extract(spec, inboxes, func(t *mapreduce.Task, in inbox, emit func(row)) error {
		n := receive(in.Value)
		emit(rowOf(t, n.self.Pages[0], n.replacement.Pages, n.replacement.Distance))
		return nil
	})
}
