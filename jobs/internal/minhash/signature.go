// Package minhash finds clusters of documents that share most of their shingles, as
// FineWeb does: 112 min-hashes over runs of 5 words are cut into bands, one equal band
// joins two documents, and each connected group is a cluster.
package minhash

import (
	"encoding/base64"
	"fmt"
	"math"

	"github.com/warcmill/warcmill/jobs/internal/shingle"
)

const (
	hashCount    = 112
	shingleWords = 5
	// hashBits of each min-hash are kept. The narrowest band then has 40 bits.
	hashBits = 10
	// textPrefix names the method, since signatures are stored with a corpus.
	textPrefix = "m1:"
)

// A Signature serves every Banding, so corpora that were made with different ones can be compared.
type Signature [hashCount]uint16

// A Signer holds the memory that is reused from text to text.
type Signer struct {
	words    shingle.Words
	shingles []uint64
}

// Sign returns false for a text without words. One of fewer than 5 is a single shingle.
func (s *Signer) Sign(text []byte) (signature Signature, ok bool) {
	s.words.SameNumbers = true
	s.words.Split(text)
	count := s.words.Len()
	if count == 0 {
		return signature, false
	}
	var least [hashCount]uint64
	for i := range least {
		least[i] = math.MaxUint64
	}
	// The shingles go by in batches that stay in the cache.
	const batchSize = 1024
	width := min(shingleWords, count)
	for start := 0; start+width <= count; {
		s.shingles = s.shingles[:0]
		for ; start+width <= count && len(s.shingles) < batchSize; start++ {
			s.shingles = append(s.shingles, s.words.Hash(start, start+width))
		}
		for i := 0; i < hashCount; i += 4 {
			lower((*[4]uint64)(least[i:]), (*[4]uint64)(multipliers[i:]), s.shingles)
		}
	}
	for i, hash := range least {
		signature[i] = uint16(shingle.Mix(hash) >> (64 - hashBits))
	}
	return signature, true
}

// Multiplying by an odd number permutes the shingles, which are well mixed already.
var multipliers = func() (m [hashCount]uint64) {
	for i := range m {
		m[i] = shingle.Mix(uint64(i)) | 1
	}
	return m
}()

// lower takes four hash functions at a time, which is what fits in registers.
func lower(least, by *[4]uint64, shingles []uint64) {
	a, b, c, d := least[0], least[1], least[2], least[3]
	byA, byB, byC, byD := by[0], by[1], by[2], by[3]
	for _, s := range shingles {
		a = min(a, s*byA)
		b = min(b, s*byB)
		c = min(c, s*byC)
		d = min(d, s*byD)
	}
	*least = [4]uint64{a, b, c, d}
}

// Four hashes fill five bytes.
const (
	groupHashes = 4
	groupBytes  = groupHashes * hashBits / 8
	packedSize  = hashCount / groupHashes * groupBytes
)

// String returns the form that is stored in a column.
func (s *Signature) String() string {
	packed := make([]byte, 0, packedSize)
	for i := 0; i < hashCount; i += groupHashes {
		var group uint64
		for _, hash := range s[i : i+groupHashes] {
			group = group<<hashBits | uint64(hash)
		}
		for shift := (groupBytes - 1) * 8; shift >= 0; shift -= 8 {
			packed = append(packed, byte(group>>shift))
		}
	}
	return textPrefix + base64.RawURLEncoding.EncodeToString(packed)
}

// Parse undoes [Signature.String].
func Parse(text string) (s Signature, err error) {
	prefix := text[:min(len(text), len(textPrefix))]
	packed, err := base64.RawURLEncoding.DecodeString(text[len(prefix):])
	if err != nil || prefix != textPrefix || len(packed) != packedSize {
		return s, fmt.Errorf("%.20q is no signature that this version of curate writes", text)
	}
	for i := 0; i < hashCount; i += groupHashes {
		var group uint64
		for _, b := range packed[i/groupHashes*groupBytes:][:groupBytes] {
			group = group<<8 | uint64(b)
		}
		for j := groupHashes - 1; j >= 0; j-- {
			s[i+j] = uint16(group & (1<<hashBits - 1))
			group >>= hashBits
		}
	}
	return s, nil
}
