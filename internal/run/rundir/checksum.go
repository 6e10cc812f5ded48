package rundir

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/warcmill/warcmill/internal/store"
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

// CRC32C returns the checksum in hexadecimal.
func (c *Checksum) CRC32C() string { return fmt.Sprintf("%08x", c.crc) }

// ChecksumOf reads a whole object.
func ChecksumOf(ctx context.Context, s store.Store, name string) (sum Checksum, err error) {
	r, err := s.Open(ctx, name, 0, -1)
	if err != nil {
		return sum, err
	}
	defer r.Close()
	_, err = io.Copy(&sum, r)
	return sum, err
}

// Object is a store.Writer that keeps the checksum of its contents.
type Object struct {
	store.Writer
	Checksum
}

func (o *Object) Write(p []byte) (int, error) {
	n, err := o.Writer.Write(p)
	_, _ = o.Checksum.Write(p[:n])
	return n, err
}

func (d *Dir) createObject(ctx context.Context, name string) (*Object, error) {
	w, err := d.Store.Create(ctx, name)
	if err != nil {
		return nil, err
	}
	return &Object{Writer: w}, nil
}
