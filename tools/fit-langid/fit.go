package main

import (
	"maps"
	"math"
	"slices"

	"github.com/warcmill/warcmill/internal/content/langid/grams"
)

const (
	// damping is a power of each word's count, which keeps a source's pet words in check.
	damping = 0.85
	// plenty is the number of votes at which a source has half its share.
	plenty = 50000 * grams.PlainVotes
	// leastShare is what a key needs to be kept, so it sets the size of the model.
	leastShare  = 8e-6
	stepsPerNat = 3
)

// shares gives each key's part of the votes in some text.
type shares map[uint32]float64

// mix adds the words of one source. A source with few words counts for less.
func (s shares) mix(words counts, script grams.Script, share float64) {
	votes, total := shares{}, 0.0
	var found []grams.Gram
	for _, word := range slices.Sorted(maps.Keys(words)) { // Sums depend on their order.
		found = grams.Append(found[:0], []byte(word), script)
		count := math.Pow(words[word], damping)
		for _, gram := range found {
			votes[gram.Key] += count * float64(gram.Votes)
			total += count * float64(gram.Votes)
		}
	}
	for key, n := range votes {
		s[key] += share * n / (total + plenty)
	}
}

// weights returns the naive Bayes weights of the keys that are worth keeping, and
// the mean weight of a vote in hundredths.
func (s shares) weights(floor float64) (map[uint32]uint8, int) {
	keys := slices.Sorted(maps.Keys(s))
	total := 0.0
	for _, key := range keys {
		total += s[key]
	}
	weights, typical := map[uint32]uint8{}, 0.0
	for _, key := range keys {
		share := s[key] / total
		if share < leastShare {
			continue
		}
		weight := min(math.Round(stepsPerNat*math.Log(share/floor)), grams.MaxWeight)
		weights[key] = uint8(weight)
		typical += share * weight
	}
	return weights, int(100 * typical)
}
