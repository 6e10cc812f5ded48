package token

import (
	"encoding/binary"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// Hash returns the hash that a token with this text has.
func Hash(text []byte) uint64 { return hashPrefix(text, len(text)) }

// hashPrefix returns the hash of text[:size]. It is faster if more bytes follow.
func hashPrefix(text []byte, size int) uint64 {
	var packed uint64
	switch {
	case size > 16:
		return xxhash.Sum64(text[:size])
	case size > 8:
		start := Join(binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[size-8:]))
		return Join(start, uint64(size))
	case len(text) >= 8:
		packed = binary.LittleEndian.Uint64(text) << uint(64-8*size)
	default:
		for _, b := range text[:size] {
			packed = packed>>8 | uint64(b)<<56
		}
	}
	return Join(packed, uint64(size))
}

// Join returns the hash of a sequence, from those of its start and of its last part.
func Join(start, last uint64) uint64 {
	high, low := bits.Mul64(start^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return (high ^ low) + last
}
