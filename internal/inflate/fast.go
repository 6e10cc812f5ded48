package inflate

import (
	"encoding/binary"
	"unsafe"
)

// fastLoop decodes literals and matches while more than inMargin bytes of
// input and outMargin bytes of buf are left, as they must be on entry. It stops
// before any other symbol. A match that reaches too far back or too near the
// end of buf is left pending.
//
// The margins are what keep its unchecked loads and stores inside z.in and buf.
// A refill leaves 56 bits to consume and 64 to look at: enough for a whole
// match (48), or two first-level literals, and then the next lookup.
func (z *Reader) fastLoop(buf []byte, n int) int {
	t, mask := z.tables, z.tables.litLenMask
	in, pos, inLimit := unsafe.Pointer(&z.in[0]), z.pos, len(z.in)-inMargin
	out, outLimit := unsafe.Pointer(&buf[0]), len(buf)-outMargin
	bits, nbits := z.bits|load64(in, pos)<<(z.nbits&63), z.nbits
	e := at(&t.litLen[0], bits&mask)
	for pos < inLimit && n < outLimit {
		bits |= load64(in, pos) << (nbits & 63)
		pos += int(63-nbits) >> 3
		nbits |= 56
	decode:
		if e&isLiteral != 0 {
			*(*byte)(unsafe.Add(out, n)) = byte(e >> 16)
			n++
			bits, nbits = bits>>e.width(), nbits-e.width()
			if e = at(&t.litLen[0], bits&mask); e&isLiteral != 0 {
				*(*byte)(unsafe.Add(out, n)) = byte(e >> 16)
				n++
				bits, nbits = bits>>e.width(), nbits-e.width()
				e = at(&t.litLen[0], bits&mask)
			}
			continue
		}
		if e&isSpecial != 0 {
			if e&isLink == 0 {
				break
			}
			e = t.litLen[e.value(bits)]
			goto decode
		}

		rest := bits >> e.width()
		d := t.dist[rest%(1<<distBits)]
		if d&isSpecial != 0 {
			if d = lookup(t.dist[:], 1<<distBits-1, rest); d&isSpecial != 0 {
				break
			}
		}
		length, dist := e.value(bits), d.value(rest)
		bits, nbits = rest>>d.width(), nbits-e.width()-d.width()
		e = at(&t.litLen[0], bits&mask)

		from, end := n-dist, n+length
		if from < 0 || end > outLimit {
			z.matchLen, z.matchDist = length, dist
			break
		}
		// Copying a short pattern doubles it, until whole strides can follow.
		for ; n-from < 16 && n < end; n += n - from {
			copy16(out, n, from)
		}
		copy16(out, n, from)
		copy16(out, n+16, from+16)
		for n, from = n+32, from+32; n < end; n, from = n+16, from+16 {
			copy16(out, n, from)
		}
		n = end
	}
	z.pos, z.bits, z.nbits = pos, bits, nbits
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
