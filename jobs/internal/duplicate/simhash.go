package duplicate

import (
	"math"
	"math/bits"
	"slices"
	"sync"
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
	s.shingles = appendShingles(s.shingles[:0], text)
	if len(text) <= longText {
		s.dropRepeats()
	} else {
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
	// A word and its space take two bytes at least, and one more slot is written but not kept.
	out := slices.Grow(dst, len(text)/2+2)
	out = out[:cap(out)]
	letters, n := commonLetters(), len(dst)
	var window uint64 // older letters are shifted out of it
	inWord := 0
	for i := 0; i < len(text); {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[i:])
		}
		i += size
		var letter uint64
		if int(r) < len(letters) {
			letter = letters[r]
		} else if letter = hashOfLetter(r); letter != 0 && unspacedShift(r) > 0 {
			window = window<<unspacedShift(r) + letter
			out[n], inWord = window, 0
			n++
			continue
		}
		// The ends of words are too hard to predict for a branch.
		isWord, next := 0, window<<letterShift+letter
		if letter != 0 {
			isWord, window = 1, next
		}
		out[n] = window
		n += inWord &^ isWord
		inWord = isWord
	}
	out[n] = window
	out = out[:n+inWord]
	for i := len(dst); i < len(out); i++ {
		out[i] = shingle.Mix(out[i])
	}
	return out
}

// letterShift is how many bits of the window a letter of an alphabet takes.
const letterShift = 4

// unspacedShift returns 0 for a script that has spaces.
func unspacedShift(r rune) int {
	switch {
	case 0x3040 <= r && r < 0xD800: // Kana, ideographs and Hangul each carry more information.
		return 13
	case 0xE00 <= r && r < 0x10A0, 0x1780 <= r && r < 0x1800: // Thai to Burmese, and Khmer
		return letterShift
	}
	return 0
}

// hashOfLetter returns 0 for a character that is in no word.
func hashOfLetter(r rune) uint64 {
	switch {
	case 0x4E00 <= r && r <= 0x9FFF:
		return shingle.Mix(uint64(r))
	case unicode.In(r, unicode.L, unicode.N, unicode.M):
		return shingle.Mix(uint64(unicode.ToLower(r)))
	}
	return 0
}

var commonLetters = sync.OnceValue(func() *[0x800]uint64 {
	var table [0x800]uint64
	for r := range table {
		table[r] = hashOfLetter(rune(r))
	}
	return &table
})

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
		for chunk := range slices.Chunk(shingles, math.MaxUint8) {
			lanes := countBits(chunk, uint64(word))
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

// countBits counts one bit of the mixed hashes in each byte of a lane, so it takes at most 255.
// Halves of bytes count first, since four variables stay in registers.
func countBits(hashes []uint64, salt uint64) (lanes [8]uint64) {
	const ones, lowHalves, mostInAHalf = 0x1111111111111111, 0x0F0F0F0F0F0F0F0F, 15
	for some := range slices.Chunk(hashes, mostInAHalf) {
		var a, b, c, d uint64
		for _, hash := range some {
			x := shingle.Mix(hash + salt)
			a, b, c, d = a+x&ones, b+x>>1&ones, c+x>>2&ones, d+x>>3&ones
		}
		for i, halves := range [...]uint64{a, b, c, d} {
			lanes[i] += halves & lowHalves
			lanes[i+4] += halves >> 4 & lowHalves
		}
	}
	return lanes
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
