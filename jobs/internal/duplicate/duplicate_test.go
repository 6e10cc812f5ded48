package duplicate

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/jobs/internal/simhash"
)

// settle runs the rounds, with each capture's mail in a random order.
func settle(rng *rand.Rand, pair func(send func(name, message))) (verdicts map[int64]Verdict, sent int) {
	mail := map[name][]message{}
	send := func(to name, m message) { mail[to], sent = append(mail[to], m), sent+1 }
	shuffled := func(messages []message) iter.Seq[message] {
		rng.Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })
		return slices.Values(messages)
	}
	pair(send)
	for round := 1; round <= nearRounds; round++ {
		last := mail
		mail = map[name][]message{}
		for to, messages := range last {
			read(shuffled(messages)).act(to, round == nearRounds, send)
		}
	}
	verdicts = map[int64]Verdict{}
	for to, messages := range mail {
		verdicts[to.Offset] = Conclude(Decision{Key: to, Value: shuffled(messages)})
	}
	return verdicts, sent
}

func entry(i int, h simhash.Hash) Entry {
	c := Capture{}
	c.Offset = int64(i)
	return Entry{Name: name{Offset: c.Offset}, Captures: []Capture{c}, Hashes: []simhash.Hash{h}, Digest: h[0]}
}

// Hashes of eight bits make many chains.
func TestCapturesAreDroppedOnlyForKeptOnesNearby(t *testing.T) {
	const limit = 2
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var entries []Entry
		digests, buckets := map[simhash.Hash][]Entry{}, map[[2]uint64][]Entry{}
		for i := range 60 {
			h := simhash.Hash{rng.Uint64N(256)}
			entries, digests[h] = append(entries, entry(i, h)), append(digests[h], entry(i, h))
			for band := range uint64(4) {
				key := [2]uint64{band, h[0] >> (2 * band) & 3}
				buckets[key] = append(buckets[key], entry(i, h))
			}
		}
		pair := func(send func(name, message)) {
			for _, b := range digests {
				pairCopies(slices.Values(b), send)
			}
			for _, b := range buckets {
				pairNear(slices.Values(b), limit, send)
			}
		}
		verdicts, _ := settle(rng, pair)
		again, _ := settle(rng, pair)
		for i, e := range entries {
			v, other := verdicts[int64(i)], again[int64(i)]
			if (v.Kept == nil) != (other.Kept == nil) || v.Kept != nil && *v.Kept != *other.Kept {
				t.Fatalf("the verdict on %d depends on the order of messages", i)
			}
			if v.Kept == nil {
				if digests[e.Hashes[0]][0].Name != e.Name {
					t.Fatalf("%d is kept though it is a copy", i)
				}
			} else if k := v.Kept.Offset; k >= int64(i) || verdicts[k].Kept != nil || v.Distance > limit || v.Distance != e.Hashes[0].Distance(&entries[k].Hashes[0]) {
				t.Fatalf("%d is dropped for %d at distance %d", i, k, v.Distance)
			}
		}
	}
}

func TestAClusterCostsFewMessagesForEachCapture(t *testing.T) {
	entries := make([]Entry, 5000)
	for i := range entries {
		entries[i] = entry(i, simhash.Hash{})
	}
	_, sent := settle(rand.New(rand.NewPCG(1, 2)), func(send func(name, message)) {
		pairCopies(slices.Values(entries), send)
		pairNear(slices.Values(entries), 40, send)
	})
	if sent > 10*len(entries) {
		t.Errorf("%d messages for %d captures", sent, len(entries))
	}
}

func TestACrowdedBucketForgetsItsOldestLeaders(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var entries []Entry
	for i := range maxLeaders + 10 {
		entries = append(entries, entry(i, simhash.Hash{rng.Uint64(), rng.Uint64()}))
	}
	near := entries[len(entries)-1].Hashes[0]
	near[0] ^= 1
	entries = append(entries, entry(-1, near))
	sent := 0
	if forgotten := pairNear(slices.Values(entries), 5, func(name, message) { sent++ }); forgotten != 10 || sent != 2 {
		t.Errorf("%d forgotten and %d messages", forgotten, sent)
	}
}
