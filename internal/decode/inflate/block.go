package inflate

// Block types (RFC 1951).
const (
	blockStored = iota
	blockFixed
	blockDynamic
)

// blocks decodes into buf[n:] until the trailer, an error, or a byte of output
// that does not fit.
func (z *Reader) blocks(buf []byte, n int) (int, error) {
	for {
		var err error
		before := z.state
		switch before {
		case atBlock:
			err = z.readBlockHeader()
		case inStored:
			n, err = z.copyStored(buf, n)
		case inSymbols:
			n, err = z.symbols(buf, n)
		}
		if err != nil || z.state == before {
			return n, err
		}
	}
}

func (z *Reader) endBlock() {
	z.state = atBlock
	if z.lastBlock {
		z.state = atTrailer
	}
}

func (z *Reader) readBlockHeader() error {
	header, err := z.takeBits(3)
	if err != nil {
		return err
	}
	z.lastBlock = header&1 != 0
	switch header >> 1 {
	case blockStored:
		z.state = inStored
		return z.readStoredLength()
	case blockFixed:
		z.state, z.tables = inSymbols, fixedTables()
		return nil
	case blockDynamic:
		z.state, z.tables = inSymbols, &z.dynamic
		return z.readCodes()
	}
	return ErrCorrupt
}

func (z *Reader) readStoredLength() error {
	z.alignToByte()
	b, err := z.take(4)
	if err != nil {
		return err
	}
	if b[0] != ^b[2] || b[1] != ^b[3] {
		return ErrCorrupt
	}
	z.stored = int(b[0]) | int(b[1])<<8
	return nil
}

func (z *Reader) copyStored(buf []byte, n int) (int, error) {
	for z.stored > 0 {
		next, err := z.buffered()
		if err != nil || n == len(buf) {
			return n, err
		}
		copied := copy(buf[n:], next[:min(len(next), z.stored)])
		n += copied
		z.pos += copied
		z.stored -= copied
	}
	z.endBlock()
	return n, nil
}

// readCodes reads a dynamic block's two codes and builds their tables.
func (z *Reader) readCodes() error {
	counts, err := z.takeBits(14)
	if err != nil {
		return err
	}
	litLens, dists := 257+int(counts&31), 1+int(counts>>5&31)
	if litLens > litLenSymbols || dists > distSymbols {
		return ErrCorrupt
	}
	var precode [1 << precodeBits]entry
	if err := z.readPrecode(&precode, 4+int(counts>>10)); err != nil {
		return err
	}
	if err := z.readCodeLengths(&precode, litLens, litLens+dists); err != nil {
		return err
	}
	if !z.dynamic.build(&z.codes.litLen, &z.codes.dist) {
		return ErrCorrupt
	}
	return nil
}

var precodeOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readPrecode reads the code in which the other codes' lengths are written.
func (z *Reader) readPrecode(table *[1 << precodeBits]entry, count int) error {
	var lengths [len(precodeOrder)]uint8
	var packed uint64
	for i, symbol := range precodeOrder[:count] {
		if i%16 == 0 {
			var err error
			if packed, err = z.takeBits(3 * uint(min(count-i, 16))); err != nil {
				return err
			}
		}
		lengths[symbol] = uint8(packed & 7)
		packed >>= 3
	}
	code := &z.codes.dist
	code.reset()
	for symbol, length := range lengths {
		code.add(symbol, uint(length))
	}
	if !code.build(table[:], precodeBits, &meanings().precode) {
		return ErrCorrupt
	}
	return nil
}

// readCodeLengths reads total code lengths into z.codes. The first litLens are
// those of the literal and length code; a run may cross into the distances.
func (z *Reader) readCodeLengths(precode *[1 << precodeBits]entry, litLens, total int) error {
	z.codes.litLen.reset()
	z.codes.dist.reset()
	var length uint
	bits, nbits := z.bits, z.nbits // in registers
	for i := 0; i < total; {
		e := precode[bits%(1<<precodeBits)]
		if e.width() > nbits {
			z.bits, z.nbits = bits, nbits
			if err := z.moreBits(); err != nil {
				return err
			}
			bits, nbits = z.bits, z.nbits
			continue
		}
		if e&isLiteral != 0 {
			length = uint(e.base())
			z.codes.add(i, litLens, length)
			i++
		} else if end := i + e.value(bits); end > total || e&isSpecial != 0 || e&isRepeat != 0 && i == 0 {
			return ErrCorrupt
		} else if e&isRepeat == 0 {
			i, length = end, 0
		} else {
			for ; i < end; i++ {
				z.codes.add(i, litLens, length)
			}
		}
		bits, nbits = bits>>e.width(), nbits-e.width()
	}
	z.bits, z.nbits = bits, nbits
	return nil
}

// codePair is scratch space for building a block's tables.
type codePair struct{ litLen, dist codeSet }

// add takes the ith length of a list that has litLens before the distances.
func (c *codePair) add(i, litLens int, length uint) {
	if i < litLens {
		c.litLen.add(i, length)
	} else {
		c.dist.add(i-litLens, length)
	}
}
