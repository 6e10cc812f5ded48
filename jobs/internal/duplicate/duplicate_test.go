package duplicate

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/mapreduce"
)

// A verdict names the capture that is kept in place of another, or nil.
type verdict struct {
	Kept     *pageInfo
	Distance int
}

// runRounds runs the rounds, with each capture's messages in a random order.
func runRounds(rng *rand.Rand, pair func(send func(mapreduce.ItemID, message))) (verdicts map[int64]verdict, sent int) {
	inboxes := map[mapreduce.ItemID][]message{}
	send := func(to mapreduce.ItemID, m message) { inboxes[to], sent = append(inboxes[to], m), sent+1 }
	shuffled := func(messages []message) iter.Seq[message] {
		rng.Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })
		return slices.Values(messages)
	}
	pair(send)
	for round := 1; round <= nearRounds; round++ {
		last := inboxes
		inboxes = map[mapreduce.ItemID][]message{}
		for to, messages := range last {
			receive(shuffled(messages)).step(to, round == nearRounds, send)
		}
	}
	verdicts = map[int64]verdict{}
	for _, messages := range inboxes {
		n := receive(shuffled(messages))
		v := verdict{Distance: n.replacement.Distance}
		if len(n.replacement.Pages) > 0 {
			v.Kept = &n.replacement.Pages[0]
		}
		verdicts[n.self.Pages[0].Offset] = v
	}
	return verdicts, sent
}

func entry(i int, h fingerprint) Entry {
	c := pageInfo{}
	c.Offset = int64(i)
	return Entry{ID: mapreduce.ItemID{Offset: c.Offset}, Pages: []pageInfo{c}, Hashes: []fingerprint{h}, Digest: h[0]}
}

// Hashes of eight bits make many chains.
func TestCapturesAreDroppedOnlyForKeptOnesNearby(t *testing.T) {
	testenv.Slow(t)
	const limit = 2
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var entries []Entry
		digests, buckets := map[fingerprint][]Entry{}, map[[2]uint64][]Entry{}
		for i := range 60 {
			h := fingerprint{rng.Uint64N(256)}
			entries, digests[h] = append(entries, entry(i, h)), append(digests[h], entry(i, h))
			for band := range uint64(4) {
				key := [2]uint64{band, h[0] >> (2 * band) & 3}
				buckets[key] = append(buckets[key], entry(i, h))
			}
		}
		pair := func(send func(mapreduce.ItemID, message)) {
			for _, b := range digests {
				pairCopies(slices.Values(b), send)
			}
			for _, b := range buckets {
				pairNear(slices.Values(b), limit, send)
			}
		}
		verdicts, _ := runRounds(rng, pair)
		again, _ := runRounds(rng, pair)
		for i, e := range entries {
			v, other := verdicts[int64(i)], again[int64(i)]
			if (v.Kept == nil) != (other.Kept == nil) || v.Kept != nil && *v.Kept != *other.Kept {
				t.Fatalf("the verdict on %d depends on the order of messages", i)
			}
			if v.Kept == nil {
				if digests[e.Hashes[0]][0].ID != e.ID {
					t.Fatalf("%d is kept though it is a copy", i)
				}
			} else if k := v.Kept.Offset; k >= int64(i) || verdicts[k].Kept != nil || v.Distance > limit || v.Distance != e.Hashes[0].distance(&entries[k].Hashes[0]) {
				t.Fatalf("%d is dropped for %d at distance %d", i, k, v.Distance)
			}
		}
	}
}

func TestAClusterCostsFewMessagesForEachCapture(t *testing.T) {
	entries := make([]Entry, 5000)
	for i := range entries {
		entries[i] = entry(i, fingerprint{})
	}
	_, sent := runRounds(rand.New(rand.NewPCG(1, 2)), func(send func(mapreduce.ItemID, message)) {
		pairCopies(slices.Values(entries), send)
		pairNear(slices.Values(entries), 40, send)
	})
	if sent > 10*len(entries) {
		t.Errorf("%d messages for %d captures", sent, len(entries))
	}
}

func TestACrowdedBucketForgetsItsOldestRepresentatives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var entries []Entry
	for i := range maxRepresentatives + 10 {
		entries = append(entries, entry(i, fingerprint{rng.Uint64(), rng.Uint64()}))
	}
	near := entries[len(entries)-1].Hashes[0]
	near[0] ^= 1
	entries = append(entries, entry(-1, near))
	sent := 0
	if evicted := pairNear(slices.Values(entries), 5, func(mapreduce.ItemID, message) { sent++ }); evicted != 10 || sent != 2 {
		t.Errorf("%d evicted and %d messages", evicted, sent)
	}
}
