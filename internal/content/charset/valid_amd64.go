//go:build !purego

package charset

import (
	"unicode/utf8"

	"golang.org/x/sys/cpu"
)

// This is the method of Keiser and Lemire, "Validating UTF-8 in less than one
// instruction per byte". A pair of bytes is faulty if three table look-ups
// share a bit: by both halves of the first byte and the high half of the second.

var useAVX2 = cpu.X86.HasAVX2

var pairTables = func() (tables [3][16]byte) {
	const ascii, continuation, lead, all = 0x00FF, 0x0F00, 0xF000, 0xFFFF // sets of half bytes
	faults := [8][3]uint16{
		{lead, all, ascii | lead},         // a character cut short
		{ascii, all, continuation},        // a continuation of nothing
		{1 << 0xC, 0x0003, continuation},  // C0, C1: overlong
		{1 << 0xE, 1 << 0x0, 0x0300},      // E0 80 to E0 9F: overlong
		{1 << 0xE, 1 << 0xD, 0x0C00},      // ED A0 to ED BF: surrogates
		{1 << 0xF, 0xFFF0, 0x0E00},        // from F4 90: too large
		{1 << 0xF, 0xFFE1, 0x0100},        // F0 8x: overlong; from F5 8x: too large
		{continuation, all, continuation}, // right only for a third or fourth byte
	}
	for bit, fault := range faults {
		for t, set := range fault {
			for half := range 16 {
				tables[t][half] |= byte(set>>half&1) << bit
			}
		}
	}
	return tables
}()

// ValidUTF8 is utf8.Valid, and several times faster with vector instructions.
func ValidUTF8(b []byte) bool {
	const block, lookBack = 64, 3
	if !useAVX2 || len(b) < lookBack+block {
		return utf8.Valid(b)
	}
	// The vector loop cannot judge the first bytes, nor a character that the
	// end of its last block divides.
	for i := 0; i < lookBack; {
		r, size := utf8.DecodeRune(b[i:])
		if r == utf8.RuneError && size == 1 {
			return false
		}
		i += size
	}
	n := (len(b) - lookBack) &^ (block - 1)
	last := lookBack + n - 1
	for last > n-1 && !utf8.RuneStart(b[last]) {
		last--
	}
	return validBlocksAVX2(&b[lookBack], n, &pairTables) && utf8.Valid(b[last:])
}

// validBlocksAVX2 reports whether each of the n bytes at p, a positive multiple
// of 64, may follow the three bytes before it.
//
//go:noescape
func validBlocksAVX2(p *byte, n int, tables *[3][16]byte) bool
