package inflate

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const plainHeader = magic + "\x00\x00\x00\x00\x00\x00\xff"

// encoder writes the deflate streams that no compressor would: lopsided codes,
// the longest codewords, every length and distance. It shares no table with
// the decoder.
type encoder struct {
	packed []byte
	free   int // bits, in the last byte of packed
	plain  []byte

	litLen, dist code
}

func newEncoder() *encoder { return &encoder{packed: []byte(plainHeader)} }

// code holds each symbol's codeword, first bit lowest.
type code struct{ lengths, words []int }

func newCode(lengths []int) code {
	c := code{lengths, make([]int, len(lengths))}
	for length, next := 1, uint16(0); length <= 15; length, next = length+1, next*2 {
		for symbol, l := range lengths {
			if l == length {
				c.words[symbol] = int(bits.Reverse16(next) >> (16 - length))
				next++
			}
		}
	}
	return c
}

func (e *encoder) bits(value, count int) {
	for i := range count {
		if e.free == 0 {
			e.packed, e.free = append(e.packed, 0), 8
		}
		e.packed[len(e.packed)-1] |= byte(value >> i & 1 << (8 - e.free))
		e.free--
	}
}

func (e *encoder) symbol(c code, symbol int) { e.bits(c.words[symbol], c.lengths[symbol]) }

func (e *encoder) stored(data []byte) {
	e.bits(0, 3)
	e.free = 0
	e.bits(len(data), 16)
	e.bits(^len(data), 16)
	e.packed, e.plain = append(e.packed, data...), append(e.plain, data...)
}

func (e *encoder) fixed() {
	e.bits(1<<1, 3)
	run := func(length, count int) []int { return slices.Repeat([]int{length}, count) }
	e.litLen = newCode(slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)))
	e.dist = newCode(run(5, 32))
}

// precode starts a dynamic block, up to where its code lengths come.
func (e *encoder) precode(litLens, dists int) code {
	e.bits(2<<1, 3)
	e.bits(litLens-257, 5)
	e.bits(dists-1, 5)
	e.bits(19-4, 4)
	c := newCode([]int{4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 5, 6, 7, 7})
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15} {
		e.bits(c.lengths[symbol], 3)
	}
	return c
}

func (e *encoder) dynamic(litLen, dist []int) {
	precode := e.precode(len(litLen), len(dist))
	all := slices.Concat(litLen, dist)
	for i := 0; i < len(all); {
		run := 1
		for i+run < len(all) && all[i+run] == all[i] && run < 138 {
			run++
		}
		switch {
		case run >= 11 && all[i] == 0:
			e.symbol(precode, 18)
			e.bits(run-11, 7)
		case run >= 3 && i > 0 && all[i-1] == all[i]:
			run = min(run, 6)
			e.symbol(precode, 16)
			e.bits(run-3, 2)
		case run >= 3 && all[i] == 0 && i%2 == 0:
			e.symbol(precode, 17)
			e.bits(run-3, 3)
		default:
			run = 1
			e.symbol(precode, all[i])
		}
		i += run
	}
	e.litLen, e.dist = newCode(litLen), newCode(dist)
}

func (e *encoder) literals(data []byte) {
	for _, b := range data {
		e.symbol(e.litLen, int(b))
	}
	e.plain = append(e.plain, data...)
}

// The first value of each length and distance symbol, and the end of the last.
var (
	lengthStarts = []int{3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 17, 19, 23, 27, 31, 35, 43, 51, 59, 67, 83, 99, 115, 131, 163, 195, 227, 258, 259}
	distStarts   = []int{1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 49, 65, 97, 129, 193, 257, 385, 513, 769, 1025, 1537, 2049, 3073, 4097, 6145, 8193, 12289, 16385, 24577, 32769}
)

func (e *encoder) ranged(c code, firstSymbol int, starts []int, value int) {
	i, _ := slices.BinarySearch(starts, value+1)
	e.symbol(c, firstSymbol+i-1)
	e.bits(value-starts[i-1], bits.Len(uint(starts[i]-starts[i-1]-1)))
}

// match writes a match, even one that reaches back too far.
func (e *encoder) match(length, dist int) {
	e.ranged(e.litLen, 257, lengthStarts, length)
	e.ranged(e.dist, 0, distStarts, dist)
	for ; length > 0 && dist <= len(e.plain); length-- {
		e.plain = append(e.plain, e.plain[len(e.plain)-dist])
	}
}

func (e *encoder) endBlock() { e.symbol(e.litLen, 256) }

// finish adds an empty last block and the trailer, and returns the member.
func (e *encoder) finish() []byte {
	e.bits(1|1<<1, 3+7)
	member := binary.LittleEndian.AppendUint32(e.packed, crc32.ChecksumIEEE(e.plain))
	return binary.LittleEndian.AppendUint32(member, uint32(len(e.plain)))
}

// randomLengths returns a complete code in which symbol needed has a codeword.
func randomLengths(rng *rand.Rand, symbols, needed int) []int {
	leaves := []int{1, 1}
	lopsided := rng.Float64()
	for want := 2 + rng.IntN(symbols-1); len(leaves) < want; {
		i := rng.IntN(len(leaves))
		if rng.Float64() < lopsided {
			i = len(leaves) - 1
		}
		if leaves[i] < 15 {
			leaves[i]++
			leaves = append(leaves, leaves[i])
		}
	}
	lengths := append(leaves, make([]int, symbols-len(leaves))...) //nolint:gocritic // leaves is done with
	rng.Shuffle(symbols, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	if lengths[needed] == 0 {
		i := slices.IndexFunc(lengths, func(l int) bool { return l > 0 })
		lengths[needed], lengths[i] = lengths[i], 0
	}
	return lengths
}

// randomMember returns a valid member of at least size bytes, and those bytes.
func randomMember(rng *rand.Rand, size int) (member, plain []byte) {
	e := newEncoder()
	within := func(starts []int, i int) int { return starts[i] + rng.IntN(starts[i+1]-starts[i]) }
	for len(e.plain) < size {
		switch rng.IntN(5) {
		case 0:
			e.stored(noise(rng, rng.IntN(40)))
			continue
		case 1:
			e.fixed()
		default:
			e.dynamic(randomLengths(rng, 257+rng.IntN(30), 256), randomLengths(rng, 2+rng.IntN(29), 0))
		}
		for tries := rng.IntN(2000); tries > 0 && len(e.plain) < size; tries-- {
			b, l, d := rng.IntN(256), rng.IntN(1+rng.IntN(29)), rng.IntN(min(len(e.dist.lengths), 30))
			if rng.IntN(2) == 0 {
				if e.litLen.lengths[b] > 0 {
					e.literals([]byte{byte(b)})
				}
				continue
			}
			if rng.IntN(8) == 0 {
				l = rng.IntN(29)
			}
			dist := within(distStarts, d)
			if 257+l < len(e.litLen.lengths) && e.litLen.lengths[257+l] > 0 && e.dist.lengths[d] > 0 && dist <= len(e.plain) {
				e.match(within(lengthStarts, l), dist)
			}
		}
		e.endBlock()
	}
	return e.finish(), e.plain
}
