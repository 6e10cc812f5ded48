package inflate

import (
	"math/bits"
	"sync"
)

const (
	maxCodeBits = 15

	// The widths of the first-level tables. Longer codewords go through a link.
	litLenBits  = 11
	distBits    = 8
	precodeBits = 7
)

// secondLiterals is where, in tables.dist, the fast loop looks after a literal.
// There each entry's base is the next literal plus 256 times the bytes that the
// round yields: two, or one if no short literal follows. So it is never less
// than that count, and the round is not taken for a match that overlaps itself.
const secondLiterals = 1<<distBits + (distSymbols/8+1)<<7

// A symbol's share of a table is its share of the block. With this many literals
// in 256 entries, as in a PDF or an image, a branch on them is easy to predict.
const mostlyLiterals = 208

// tables decodes one block. A second-level table of 2^k entries takes at least
// k+1 symbols, which bounds the room that they need.
type tables struct {
	litLenMask uint64 // of the first level, which is narrower if no codeword needs all of it
	branchOn   entry  // the flags that take an entry off the Go loop's branch-free path
	dist       [secondLiterals + 1<<distBits]entry
	litLen     [1<<litLenBits + (litLenSymbols/5+1)<<4]entry
}

func (t *tables) build(litLen, dist *codeSet) bool {
	width := min(max(litLen.longest(), distBits), litLenBits)
	t.litLenMask = 1<<width - 1
	m := meanings()
	if !litLen.build(t.litLen[:], width, &m.litLen) || !dist.build(t.dist[:], distBits, &m.dist) {
		return false
	}
	var literals entry
	for i, e := range t.litLen[:1<<distBits] {
		literals += e & isLiteral / isLiteral
		second := entry(1 << 24)
		if e&(isLiteral|63)-isLiteral <= distBits {
			second = e + 2<<24
		}
		t.dist[secondLiterals+i] = second
	}
	t.branchOn = isSpecial
	if literals >= mostlyLiterals {
		t.branchOn |= isLiteral
	}
	return true
}

var fixedTables = sync.OnceValue(func() *tables {
	var litLen, dist codeSet
	symbol := 0
	for _, span := range []struct{ end, length int }{{144, 8}, {256, 9}, {280, 7}, {288, 8}} {
		for ; symbol < span.end; symbol++ {
			litLen.add(symbol, uint(span.length))
		}
	}
	for symbol := range 32 {
		dist.add(symbol, 5)
	}
	t := new(tables)
	t.build(&litLen, &dist)
	return t
})

// codeSet is a Huffman code as its symbols, grouped by codeword length. Adding
// them in order leaves them in codeword order, so that nothing is sorted and
// unused symbols cost nothing.
type codeSet struct {
	count   [maxCodeBits + 1]uint16
	symbols [maxCodeBits + 1][len(alphabet{})]uint16
}

func (c *codeSet) reset() { clear(c.count[:]) }

func (c *codeSet) add(symbol int, length uint) {
	length &= maxCodeBits
	c.symbols[length][c.count[length]] = uint16(symbol)
	c.count[length]++
}

func (c *codeSet) withLength(length uint) []uint16 { return c.symbols[length][:c.count[length]] }

func (c *codeSet) longest() uint {
	length := uint(maxCodeBits)
	for length > 0 && c.count[length] == 0 {
		length--
	}
	return length
}

// build fills table, whose first level is indexed by width bits, and reports
// whether the code is valid. Every entry that can be reached is written.
func (c *codeSet) build(table []entry, width uint, meaning *alphabet) bool {
	used := 0
	for _, count := range c.count[1:] {
		used = 2*used + int(count)
	}
	if used != 1<<maxCodeBits {
		// Only an empty code, or a lone one-bit codeword, may leave gaps.
		if c.longest() > 1 || c.count[1] > 1 {
			return false
		}
		table[0], table[1] = invalid+perCodeBit, invalid+perCodeBit
	}

	// Codewords arrive first bit lowest, so the table for one more bit is two
	// copies of the table so far, plus the codewords of that length.
	var code uint16 // aligned to the left
	for length := uint(1); length <= width; length++ {
		if half := 1 << (length - 1); length > 1 {
			copy(table[half:], table[:half])
		}
		step, codeBits := uint16(1)<<(16-length), entry(length)*perCodeBit
		for _, symbol := range c.withLength(length) {
			table[bits.Reverse16(code)] = meaning[symbol] + codeBits
			code += step
		}
	}
	c.buildSecondLevel(table, width, meaning)
	return true
}

// buildSecondLevel adds the codewords longer than width. It goes from last to
// first, so the first one that it meets under a link is the longest there, and
// gives the size of that link's table.
func (c *codeSet) buildSecondLevel(table []entry, width uint, meaning *alphabet) {
	var code uint16
	var second []entry
	free, link := 1<<width, -1
	for length := uint(maxCodeBits); length > width; length-- {
		symbols := c.withLength(length)
		for i := len(symbols) - 1; i >= 0; i-- {
			code -= 1 << (16 - length)
			index := int(bits.Reverse16(code))
			if prefix := index & (1<<width - 1); prefix != link {
				link = prefix
				table[link] = isSpecial | isLink | entry(free)<<16 | entry(width)<<8 | entry(length)
				second = table[free:][:1<<(length-width)]
				free += len(second)
			}
			e := meaning[symbols[i]] + entry(length)*perCodeBit
			for j := index >> width; j < len(second); j += 1 << (length - width) {
				second[j] = e
			}
		}
	}
}

// lookup returns the entry for the codeword at the start of bits.
func lookup(table []entry, mask, bits uint64) entry {
	e := table[bits&mask]
	if e&isLink != 0 {
		e = table[e.value(bits)]
	}
	return e
}
