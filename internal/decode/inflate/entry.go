package inflate

import "sync"

// entry says what the next bits of input mean:
//
//	bits  0-7   width: the bits to consume, codeword and extra bits together
//	bits  8-12  the codeword's length, which is where the extra bits start
//	bits 13-15  flags
//	bits 16-31  base: a literal, or what the extra bits are added to
//
// The layout lets a shift instruction take its count straight from an entry.
type entry uint32

const (
	isLiteral entry = 1 << 15
	isSpecial entry = 1 << 14 // a link, the end of the block, or invalid
	isLink    entry = 1 << 13 // with isSpecial: the value is an index into the same table
	isRepeat  entry = 1 << 13 // in the precode only: a run of the previous length, not of zeros

	endOfBlock = isSpecial | 1<<16
	invalid    = isSpecial

	// perCodeBit is what each bit of its codeword adds to an entry.
	perCodeBit entry = 1<<8 | 1
)

func (e entry) width() uint { return uint(e & 63) }
func (e entry) base() int   { return int(e >> 16) }

// value adds the extra bits to the base. bits starts at e's codeword.
func (e entry) value(bits uint64) int {
	return e.base() + int(bits&^(^uint64(0)<<e.width())>>(e>>8&31))
}

const (
	litLenSymbols = 286
	distSymbols   = 30
)

// alphabet holds each symbol's entry, less its codeword.
type alphabet [litLenSymbols + 2]entry

type alphabets struct{ precode, litLen, dist alphabet }

var meanings = sync.OnceValue(func() *alphabets {
	var a alphabets
	ranged := func(base, extraBits int) entry { return entry(base<<16 | extraBits) }

	for i := range 256 {
		a.litLen[i] = isLiteral | ranged(i, 0)
	}
	a.litLen[256] = endOfBlock
	for i, base := 0, 3; i < 28; i++ {
		extra := max(i/4-1, 0)
		a.litLen[257+i] = ranged(base, extra)
		base += 1 << extra
	}
	a.litLen[285] = ranged(258, 0)

	for i, base := 0, 1; i < distSymbols; i++ {
		extra := max(i/2-1, 0)
		a.dist[i] = ranged(base, extra)
		base += 1 << extra
	}

	// The fixed codes each have two codewords that mean nothing.
	for i := range 2 {
		a.litLen[litLenSymbols+i], a.dist[distSymbols+i] = invalid, invalid
	}

	copy(a.precode[:16], a.litLen[:])
	a.precode[16], a.precode[17], a.precode[18] = isRepeat|ranged(3, 2), ranged(3, 3), ranged(11, 7)
	return &a
})
