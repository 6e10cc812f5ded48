package minhash

import (
	"fmt"
	"iter"
	"math"

	"github.com/warcmill/warcmill/jobs/internal/shingle"
)

const (
	// FineWeb is the similarity that gives FineWeb's 14 bands of 8.
	FineWeb = 0.75
	// LeastSimilarity gives bands of 4. Narrower ones would be equal by chance too often.
	LeastSimilarity = 0.5
	// foundShare is how often a pair of just the similarity asked for is to be found.
	foundShare = 0.75
)

// A Banding is the number of hashes in a band.
type Banding int

// CheckSimilarity refuses a value of the flag that is out of range.
func CheckSimilarity(similarity float64) error {
	if similarity >= LeastSimilarity && similarity <= 1 {
		return nil
	}
	return fmt.Errorf("--similarity is a share from %v to 1, such as 0.8", LeastSimilarity)
}

// BandingFor returns the strictest one that finds three in four pairs with this Jaccard similarity.
func BandingFor(similarity float64) Banding {
	b := Banding(hashCount)
	for b > 1 && b.Chance(similarity) < foundShare {
		b--
	}
	return b
}

// Chance returns how often two texts of this similarity have an equal band.
func (b Banding) Chance(similarity float64) float64 {
	return 1 - math.Pow(1-math.Pow(similarity, float64(b)), float64(hashCount/b))
}

// Bands yields a hash of each band, and of its place.
func (b Banding) Bands(s *Signature) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for start := 0; start+int(b) <= hashCount; start += int(b) {
			band := uint64(start)
			for _, hash := range s[start : start+int(b)] {
				band = shingle.Mix(band<<hashBits ^ band>>(64-hashBits) ^ uint64(hash))
			}
			if !yield(band) {
				return
			}
		}
	}
}
