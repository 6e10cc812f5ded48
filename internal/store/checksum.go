package store

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
)

// Checksum is the size and CRC-32C of the bytes written to it.
type Checksum struct {
	Size int64
	crc  uint32
}

func (c *Checksum) Write(p []byte) (int, error) {
	c.Size += int64(len(p))
	c.crc = crc32.Update(c.crc, crc32.MakeTable(crc32.Castagnoli), p)
	return len(p), nil
}

// Append makes c the checksum of its own bytes and then those of next.
func (c *Checksum) Append(next Checksum) {
	// Each further byte multiplies the remainder by x to the 8th.
	power := uint32(1 << (31 - 8))
	for size := next.Size; size > 0; size >>= 1 {
		if size&1 != 0 {
			c.crc = multiply(c.crc, power)
		}
		power = multiply(power, power)
	}
	c.Size += next.Size
	c.crc ^= next.crc
}

// multiply takes polynomials modulo Castagnoli's, with the constant term in the top bit.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		if a>>31 != 0 {
			product ^= b
		}
		b = b>>1 ^ b&1*crc32.Castagnoli
	}
	return product
}

// CRC32C returns the checksum in hexadecimal.
func (c *Checksum) CRC32C() string { return fmt.Sprintf("%08x", c.crc) }

// ChecksumOf reads a whole object.
func ChecksumOf(ctx context.Context, s Store, name string) (sum Checksum, err error) {
	r, err := s.Open(ctx, name, 0, -1)
	if err != nil {
		return sum, err
	}
	defer r.Close()
	_, err = io.Copy(&sum, r)
	return sum, err
}

// CRC32C returns the checksum of data in hexadecimal.
func CRC32C(data []byte) string {
	var sum Checksum
	_, _ = sum.Write(data)
	return sum.CRC32C()
}

// A stored JSON object ends with a field that holds the CRC-32C of the bytes before
// it, since most flipped bits leave valid JSON. Earlier releases wrote no such field.
var checksumField = regexp.MustCompile(`"checksum": ?"([^"]{8})"\n?}\n?$`)

// FailsChecksum reports whether a stored JSON object differs from the checksum at its end.
func FailsChecksum(data []byte) bool {
	const longestField = 32
	tail := data[max(len(data)-longestField, 0):]
	field := checksumField.FindSubmatch(tail)
	return field != nil && string(field[1]) != CRC32C(data[:len(data)-len(field[0])])
}
