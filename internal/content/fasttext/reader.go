package fasttext

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A reader takes fields from a file. After its first error it returns zeros.
type reader struct {
	rest []byte
	part string // what is being read
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

// damaged reports what is wrong with the current part.
func (r *reader) damaged(cause string) {
	r.fail(fmt.Errorf("the fastText model is damaged: its %s %s", r.part, cause))
}

// within returns value if it is from low to high. Otherwise it fails, and returns low.
func (r *reader) within(name string, value, low, high int) int {
	if value >= low && value <= high {
		return value
	}
	allowed := fmt.Sprintf("from %d to %d", low, high)
	if low == high {
		allowed = fmt.Sprint(low)
	}
	r.damaged(fmt.Sprintf("gives %d for %s, which must be %s", value, name, allowed))
	return low
}

// has reports whether count items of size bytes are left, and fails if not.
func (r *reader) has(count, size int) bool {
	if count < 0 || count > len(r.rest)/size {
		r.fail(fmt.Errorf("the fastText model is cut short or damaged: the file ends in its %s", r.part))
	}
	return r.err == nil
}

// array returns the bytes of count items, or nil.
func (r *reader) array(count, size int) []byte {
	if !r.has(count, size) {
		return nil
	}
	taken := r.rest[:count*size]
	r.rest = r.rest[count*size:]
	return taken
}

func (r *reader) bytes(n int) []byte { return r.array(n, 1) }

// integer reads a signed integer of size bytes.
func (r *reader) integer(size int) int64 {
	var padded [8]byte
	copy(padded[8-size:], r.bytes(size))
	return int64(binary.LittleEndian.Uint64(padded[:])) >> (64 - 8*size)
}

func (r *reader) int32() int { return int(r.integer(4)) }

func (r *reader) int64() int { return int(r.integer(8)) }

func (r *reader) flag() bool {
	return r.within("a flag", int(r.integer(1)), 0, 1) == 1
}

// text reads a string that ends in NUL.
func (r *reader) text() []byte {
	text := r.bytes(bytes.IndexByte(r.rest, 0))
	r.bytes(1)
	return text
}
