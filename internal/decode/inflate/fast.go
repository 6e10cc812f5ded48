package inflate

import (
	"encoding/binary"
	"unsafe"
)

// The fast loop checks its buffers once a round, so a round needs this much of
// each. It checks again for a match that is long or overlaps itself.
const (
	inMargin  = 8  // one refill
	outMargin = 64 // a copy and its overshoot
)

// literalRun is how many first-level codewords one refill is sure to cover, with
// a lookup after them.
const literalRun = 64/litLenBits - 1

// fastLoopGo decodes literals and matches while more than inMargin bytes of
// input and outMargin bytes of buf are left, as they must be on entry. It stops
// before any other symbol. A match that reaches too far back or too near the
// end of buf is left pending. The margins are what keep its unchecked loads and
// stores inside z.in and buf.
//
// Whether a literal or a match comes next is close to random, so the loop does
// not branch on it. Each round looks up two entries: a length and its distance,
// or a literal and perhaps another. It then both stores two literals and copies
// a match, placed so that the wrong one of these is overwritten or past the end.
// Only in a block of mostly literals do they get a branch of their own.
//
// A refill leaves 56 bits to consume and 64 to look at: enough for a whole
// match (48) and then the next round's first lookup.
func (z *Reader) fastLoopGo(buf []byte, n int) int {
	t := z.tables
	in, pos, inLimit := unsafe.Pointer(&z.in[0]), z.pos, len(z.in)-inMargin
	out, outLimit := unsafe.Pointer(&buf[0]), len(buf)-outMargin
	bits, nbits := z.bits|load64(in, pos)<<(z.nbits&63), z.nbits // only the low six bits of nbits are kept right
	e := at(&t.litLen[0], bits&t.litLenMask)
	for pos < inLimit && n < outLimit {
		bits |= load64(in, pos) << (nbits & 63)
		pos += int(^nbits >> 3 & 7)
		nbits |= 56
		if e&t.branchOn != 0 {
			if e&isLiteral != 0 {
				for end := n + literalRun; e&isLiteral != 0 && n < end; n++ {
					*(*byte)(unsafe.Add(out, n)) = byte(e.base())
					bits, nbits = bits>>e.width(), nbits-uint(e)
					e = at(&t.litLen[0], bits&t.litLenMask)
				}
				continue
			}
			e = lookup(t.litLen[:], t.litLenMask, bits)
			if e&isSpecial != 0 {
				break
			}
		}
		literal := int(int16(e)) >> 15 // all ones, or zero
		rest := bits >> e.width()
		d := at(&t.dist[0], rest%(1<<distBits)|uint64(literal&secondLiterals))
		if d&isSpecial != 0 {
			d = lookup(t.dist[:], 1<<distBits-1, rest)
			if d&isSpecial != 0 {
				break
			}
		}
		length, dist := e.value(bits), d.value(rest)
		bits, nbits = rest>>d.width(), nbits-uint(e+d)
		e = at(&t.litLen[0], bits&t.litLenMask)

		*(*byte)(unsafe.Add(out, n)) = byte(length)
		*(*byte)(unsafe.Add(out, n+1)) = byte(dist)
		length ^= (length ^ dist>>8) & literal
		from := (n - dist) &^ literal
		if from|(dist-length)|(48-length) >= 0 {
			copy48(out, n+literal&2, from)
			n += length
			continue
		}

		end := n + length
		if from < 0 || end > outLimit {
			z.matchLen, z.matchDist = length, dist
			break
		}
		// Copying a short pattern doubles it, until whole strides can follow.
		for ; n-from < 16 && n < end; n += n - from {
			copy16(out, n, from)
		}
		for ; n < end; n, from = n+48, from+48 {
			copy48(out, n, from)
		}
		n = end
	}
	z.pos, z.bits, z.nbits = pos, bits, nbits&63
	return n
}

func at(table *entry, i uint64) entry {
	return *(*entry)(unsafe.Add(unsafe.Pointer(table), i*4))
}

func load64(p unsafe.Pointer, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, i))[:])
}

func copy16(p unsafe.Pointer, to, from int) {
	*(*[16]byte)(unsafe.Add(p, to)) = *(*[16]byte)(unsafe.Add(p, from))
}

// copy48 copies in three steps, so a later one may read what an earlier wrote.
func copy48(p unsafe.Pointer, to, from int) {
	dst, src := (*[3][16]byte)(unsafe.Add(p, to)), (*[3][16]byte)(unsafe.Add(p, from))
	dst[0] = src[0]
	dst[1] = src[1]
	dst[2] = src[2]
}
