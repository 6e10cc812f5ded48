package inflate

// symbols decodes a compressed block into buf[n:], until the block ends or a
// byte does not fit.
func (z *Reader) symbols(buf []byte, n int) (int, error) {
	for {
		if z.matchLen == 0 && len(buf)-n > outMargin && len(z.in)-z.pos > inMargin {
			n = z.fastLoop(buf, n)
		}
		if z.matchLen > 0 {
			if z.matchDist > n {
				return n, ErrCorrupt
			}
			n = z.copyMatch(buf, n)
			if z.matchLen > 0 {
				return n, nil
			}
		}
		e, err := z.peekSymbol(z.tables.litLen[:], z.tables.litLenMask)
		switch {
		case err != nil:
			return n, err
		case e&isSpecial != 0:
			z.dropBits(e.width())
			z.endBlock()
			return n, nil
		case e&isLiteral == 0:
			if err := z.readMatch(e); err != nil {
				return n, err
			}
		case n == len(buf):
			return n, nil
		default:
			z.dropBits(e.width())
			buf[n] = byte(e.base())
			n++
		}
	}
}

// peekSymbol returns the next symbol's entry once all its bits are waiting.
// It reads from the source only if the bits at hand are too few for the symbol.
func (z *Reader) peekSymbol(table []entry, mask uint64) (entry, error) {
	for {
		if e := lookup(table, mask, z.bits); e.width() <= z.nbits {
			if e&endOfBlock == invalid {
				return 0, ErrCorrupt
			}
			return e, nil
		}
		if err := z.moreBits(); err != nil {
			return 0, err
		}
	}
}

// readMatch consumes the length that was peeked, and the distance after it.
func (z *Reader) readMatch(length entry) error {
	z.matchLen = length.value(z.bits)
	z.dropBits(length.width())
	dist, err := z.peekSymbol(z.tables.dist[:], 1<<distBits-1)
	if err != nil {
		return err
	}
	z.matchDist = dist.value(z.bits)
	z.dropBits(dist.width())
	return nil
}

// copyMatch copies as much of the pending match as fits.
func (z *Reader) copyMatch(buf []byte, n int) int {
	from, end := n-z.matchDist, n+min(z.matchLen, len(buf)-n)
	z.matchLen -= end - n
	for n < end {
		n += copy(buf[n:end], buf[from:n])
	}
	return n
}
