package fulltext

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// ErrDamaged says that a part is not as it was written.
var ErrDamaged = errors.New("it is damaged")

// checkedFile lets SQLite see only blocks whose checksums hold.
type checkedFile struct {
	src  io.ReaderAt
	size int64
	// failure is the cause of the last read that failed, which SQLite does not pass on.
	failure error
}

func (f *checkedFile) Size() (int64, error) { return f.size, nil }

// ReadAt reads within one block.
func (f *checkedFile) ReadAt(p []byte, offset int64) (n int, err error) {
	block := p
	if len(p) != blockSize || offset%blockSize != 0 {
		block = make([]byte, blockSize)
	}
	if err := f.readBlock(block, offset/blockSize); err != nil {
		f.failure = err
		// SQLite would take io.EOF for a block of zeros.
		return 0, ErrDamaged
	}
	if &block[0] == &p[0] {
		return len(p), nil
	}
	return copy(p, block[offset%blockSize:]), nil
}

func (f *checkedFile) readBlock(block []byte, number int64) error {
	n, err := f.src.ReadAt(block, number*blockSize)
	switch {
	case n < blockSize && errors.Is(err, io.EOF):
		return fmt.Errorf("%w: it is cut short", ErrDamaged)
	case n < blockSize:
		return err
	case !isIntact(block, number):
		return fmt.Errorf("%w: the block at offset %d fails its checksum", ErrDamaged, number*blockSize)
	}
	return nil
}

// checkHeader reads the version first, since a later one may have other blocks.
func (f *checkedFile) checkHeader() error {
	const versionAt, applicationAt = 60, 68
	header := make([]byte, 100)
	_, err := f.src.ReadAt(header, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if binary.BigEndian.Uint32(header[applicationAt:]) != applicationID {
		return fmt.Errorf("%w, or is no part of a full-text index", ErrDamaged)
	}
	if found := binary.BigEndian.Uint32(header[versionAt:]); found != version {
		return fmt.Errorf("it has index version %d, and this warcmill reads %d; use a newer warcmill", found, version)
	}
	return nil
}
