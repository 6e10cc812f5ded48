// Package duplicate decides which captures to keep, in a fixed number of
// shuffles that each take linear time.
//
// The first shuffle puts each capture in a bucket for its digest, and in one for
// each key of its sketch. A bucket sees its captures in input order, and pairs
// each with an earlier one that it matches: its leader. The later shuffles are
// rounds in which leaders tell their followers whether they were kept, so that
// a capture is dropped only for one that is kept and that it matches itself.
package duplicate

import (
	"cmp"
	"iter"
	"time"

	"github.com/warcmill/warcmill/jobs/internal/simhash"
	"github.com/warcmill/warcmill/mapreduce"
)

// Capture is what rows say of a page.
type Capture struct {
	ID, URL string
	Date    time.Time
	Digest  string
	mapreduce.Location
}

// Verdict is the fate of one capture.
type Verdict struct {
	Capture
	// Kept is the capture that stands for it, or nil if it is kept itself.
	Kept *Capture
	// Distance is between their hashes.
	Distance int
}

// name tells captures apart in few bytes.
type name mapreduce.ItemID

func (a name) compare(b name) int {
	return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Ordinal, b.Ordinal))
}

// Decision is a capture with the messages to it.
type Decision = mapreduce.Pair[name, iter.Seq[message]]

// Decide pairs the captures of buckets whose hashes differ in at most
// maxDistance bits, and adds the rounds that settle them.
func Decide(buckets mapreduce.Source[mapreduce.Pair[Bucket, iter.Seq[Entry]]], maxDistance int) mapreduce.Source[Decision] {
	rounds := mapreduce.Grouped(buckets, func(t *mapreduce.Task, b mapreduce.Pair[Bucket, iter.Seq[Entry]], send func(name, message)) error {
		if b.Key.Digest != "" {
			pairCopies(b.Value, send)
		} else if missed := pairNear(b.Value, maxDistance, send); missed > 0 {
			t.Count("crowded-out", missed)
		}
		return nil
	})
	for round := 1; round <= nearRounds; round++ {
		rounds = mapreduce.Grouped(rounds, func(_ *mapreduce.Task, mail Decision, send func(name, message)) error {
			read(mail.Value).act(mail.Key, round == nearRounds, send)
			return nil
		})
	}
	return rounds
}

// Conclude returns the verdict on an item that [Decide] supplies.
func Conclude(mail Decision) Verdict {
	n := read(mail.Value)
	if len(n.fate.Captures) == 0 {
		return Verdict{Capture: n.self.Captures[0]}
	}
	return Verdict{n.self.Captures[0], &n.fate.Captures[0], n.fate.Distance}
}

// ConcludeExact emits the verdicts on a bucket of one digest, where nothing
// else is looked for.
func ConcludeExact(entries iter.Seq[Entry], emit func(Verdict)) {
	var first *Capture
	for e := range entries {
		emit(Verdict{Capture: e.Captures[0], Kept: first})
		first = cmp.Or(first, &e.Captures[0])
	}
}

// Bucket is a digest or, without one, a key of a sketch.
type Bucket struct {
	Digest string
	Key    uint64
}

// Entry is a capture in a Bucket. It has one Capture in that of its digest, and
// one Hash in the others.
type Entry struct {
	Name     name
	Captures []Capture
	Hashes   []simhash.Hash
	// Digest is a hash of the digest, beside a Hash.
	Digest uint64
}
