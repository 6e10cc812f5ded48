package duplicate

import (
	"math"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/jobs/internal/shingle"
)

const (
	// hashBits is the size of a fingerprint. The usual 64 are too few to tell an added
	// banner from another text in the same template.
	hashBits = 256
	// bands is the number of keys under which similar texts are looked for.
	bands = 10
	// minShingles is the fewest shingles, about one for each word, that a text
	// needs to be compared.
	minShingles = 16

	bandRows = 3
	// Beyond longText bytes, a table of shingles would take too much memory.
	longText = 512 << 10
)

// A fingerprint is the SimHash of a text's set of shingles.
type fingerprint [hashBits / 64]uint64

// distance counts the bits that differ. Texts of one size that share a part s
// of their shingles differ in about hashBits × acos(s) / π.
func (h *fingerprint) distance(other *fingerprint) (n int) {
	for i := range h {
		n += bits.OnesCount64(h[i] ^ other[i])
	}
	return n
}

// DistanceFor returns the distance within which three in four pairs of texts lie that have
// this Jaccard similarity.
func DistanceFor(similarity float64) int {
	const upperQuartile = 0.674 // of the normal distribution
	differs := math.Acos(2*similarity/(1+similarity)) / math.Pi
	return int(math.Round(hashBits*differs + upperQuartile*math.Sqrt(hashBits*differs*(1-differs))))
}

// A sketch is a short summary of a text, by which similar texts are found.
type sketch struct {
	hash fingerprint
	// keys are made of min-hashes: texts that are alike almost surely share one,
	// and unrelated texts do not, however many there are. Slices of the hash short
	// enough to match would be shared by chance too. A key of 0 is absent.
	keys [bands]uint64
}

// A sketcher holds the memory that is reused from text to text.
type sketcher struct{ shingles, seen []uint64 }

// sketch returns false if the text is too short. Letter case, spacing and
// punctuation make no difference.
func (s *sketcher) sketch(text []byte) (sketch, bool) {
	if len(text) <= longText {
		s.shingles = appendShingles(s.shingles[:0], text)
		s.dropRepeats()
	} else {
		// A word and its space take two bytes at least.
		s.shingles = appendShingles(slices.Grow(s.shingles[:0], len(text)/2+1), text)
		slices.Sort(s.shingles)
		s.shingles = slices.Compact(s.shingles)
	}
	if len(s.shingles) < minShingles {
		return sketch{}, false
	}
	return sketch{simHash(s.shingles), bandKeys(s.shingles)}, true
}

// appendShingles appends a hash of the last 16 letters at the end of each word.
// In scripts without spaces every character ends a word.
func appendShingles(dst []uint64, text []byte) []uint64 {
	var window uint64 // older letters are shifted out of it
	inWord := false
	for i := 0; i < len(text); i++ {
		r := rune(text[i])
		isWord, isSpaced, shift := r|0x20-'a' >= 0 && r|0x20 <= 'z' || '0' <= r && r <= '9', true, 4
		if r < utf8.RuneSelf {
			r |= 0x20
		} else {
			var size int
			r, size = utf8.DecodeRune(text[i:])
			i += size - 1
			isWord, r = unicode.In(r, unicode.L, unicode.N, unicode.M), unicode.ToLower(r)
			if 0x3040 <= r && r < 0xD800 { // kana, ideographs and Hangul each carry more information
				isSpaced, shift = false, 13
			} else if 0xE00 <= r && r < 0x10A0 || 0x1780 <= r && r < 0x1800 { // Thai to Burmese, and Khmer
				isSpaced = false
			}
		}
		if isWord {
			window = window<<shift + shingle.Mix(uint64(r))
		}
		if isWord && !isSpaced || inWord && !isWord {
			dst = append(dst, shingle.Mix(window))
		}
		inWord = isWord && isSpaced
	}
	if inWord {
		dst = append(dst, shingle.Mix(window))
	}
	return dst
}

// dropRepeats keeps a phrase that a listing repeats from outvoting the rest.
func (s *sketcher) dropRepeats() {
	size := 2 << bits.Len(uint(len(s.shingles)))
	s.seen = slices.Grow(s.seen[:0], size)[:size]
	clear(s.seen)
	s.shingles = slices.DeleteFunc(s.shingles, func(shingle uint64) bool {
		slot := int(shingle) & (size - 1)
		for s.seen[slot] != 0 && s.seen[slot] != shingle {
			slot = (slot + 1) & (size - 1)
		}
		isRepeat := s.seen[slot] == shingle
		s.seen[slot] = shingle
		return isRepeat
	})
}

func simHash(shingles []uint64) (h fingerprint) {
	for word := range h {
		var votes [64]int
		// Each byte of a lane counts one bit, for as long as it cannot overflow.
		for chunk := range slices.Chunk(shingles, math.MaxUint8) {
			var lanes [8]uint64
			for _, hash := range chunk {
				const ones = 0x0101010101010101
				x := shingle.Mix(hash + uint64(word))
				for i := range lanes {
					lanes[i] += x >> i & ones
				}
			}
			for bit := range votes {
				votes[bit] += int(uint8(lanes[bit%8] >> (bit / 8 * 8)))
			}
		}
		for bit, n := range votes {
			if 2*n > len(shingles) {
				h[word] |= 1 << bit
			}
		}
	}
	return h
}

// bandKeys spreads the shingles over bins, and hashes the minima of each bandRows
// bins into a key.
func bandKeys(shingles []uint64) (keys [bands]uint64) {
	var least [bands * bandRows]uint64
	for _, hash := range shingles {
		if bin := &least[hash%uint64(len(least))]; *bin == 0 || hash < *bin {
			*bin = hash
		}
	}
	for bin, hash := range least {
		if hash != 0 {
			keys[bin/bandRows] = shingle.Mix(keys[bin/bandRows] + hash)
		}
	}
	return keys
}
