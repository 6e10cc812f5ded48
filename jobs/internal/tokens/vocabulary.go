package tokens

import (
	_ "embed"
	"math"
	"sync"
)

//go:generate go run ../../../tools/pack-merges merges.bin

// merges has the two tokens that each later one is made of, as little-endian
// 16-bit numbers. The vocabulary is OpenAI's; tools/notices/embedded.txt has its licence.
//
//go:embed merges.bin
var merges string

// A token below 256 is that byte. The others are numbered in the order of their
// merges, so the lowest is merged first.
type token uint16

const (
	byteTokens       = 256
	noToken    token = math.MaxUint16

	slotBits    = 16
	filterBits  = 19
	goldenRatio = 0x9e3779b97f4a7c15
)

type vocabulary struct {
	// slots is a hash table with linear probing. An entry is a pair of tokens
	// above the token that they make, or 0.
	slots [1 << slotBits]uint64
	// filter has a bit set for each pair in slots. It fits the processor's
	// cache, and answers for most pairs that make no token.
	filter [1 << filterBits / 8]byte
	// ofBytes is like slots for pairs of bytes, with 0 for none.
	ofBytes [1 << 16]token
	// joins says which pairs of bytes occur in some token.
	joins [1 << 16]bool
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	v := new(vocabulary)
	type ends struct{ first, last byte }
	endsOf := make([]ends, byteTokens, byteTokens+len(merges)/4)
	for b := range endsOf {
		endsOf[b] = ends{byte(b), byte(b)}
	}
	for rest := merges; rest != ""; rest = rest[4:] {
		left := token(rest[0]) | token(rest[1])<<8
		right := token(rest[2]) | token(rest[3])<<8
		v.add(left, right, token(len(endsOf)))
		v.joins[bytePair(endsOf[left].last, endsOf[right].first)] = true
		endsOf = append(endsOf, ends{endsOf[left].first, endsOf[right].last})
	}
	return v
})

func bytePair(left, right byte) uint16   { return uint16(left)<<8 | uint16(right) }
func tokenPair(left, right token) uint64 { return uint64(left)<<16 | uint64(right) }
func firstSlot(pair uint64) uint64       { return pair * goldenRatio >> (64 - slotBits) }
func filterBit(pair uint64) uint64       { return pair * goldenRatio >> (64 - filterBits) }
func nextSlot(slot uint64) uint64        { return (slot + 1) % (1 << slotBits) }

func (v *vocabulary) add(left, right, merged token) {
	if left < byteTokens && right < byteTokens {
		v.ofBytes[bytePair(byte(left), byte(right))] = merged
		return
	}
	pair := tokenPair(left, right)
	bit := filterBit(pair)
	v.filter[bit/8] |= 1 << (bit % 8)
	slot := firstSlot(pair)
	for v.slots[slot] != 0 {
		slot = nextSlot(slot)
	}
	v.slots[slot] = pair<<16 | uint64(merged)
}

// merge returns the token that two make, or noToken. One of them is not a byte.
func (v *vocabulary) merge(left, right token) token {
	pair := tokenPair(left, right)
	bit := filterBit(pair)
	if v.filter[bit/8]&(1<<(bit%8)) == 0 {
		return noToken
	}
	for slot := firstSlot(pair); v.slots[slot] != 0; slot = nextSlot(slot) {
		if v.slots[slot]>>16 == pair {
			return token(v.slots[slot])
		}
	}
	return noToken
}

// mergeBytes returns the token that two bytes make, or noToken.
func (v *vocabulary) mergeBytes(left, right byte) token {
	merged := v.ofBytes[bytePair(left, right)]
	if merged == 0 {
		return noToken
	}
	return merged
}

func (v *vocabulary) canJoin(left, right byte) bool { return v.joins[bytePair(left, right)] }
