package archive

import (
	"bytes"
	"io"

	"github.com/warcmill/warcmill/warc"
)

const (
	batchBytes = 1 << 20
	// headerBytes is about what a record takes besides its block.
	headerBytes = 512
)

// copier copies records, and compresses them on several cores if it is given
// those. The bytes are the same either way, since each record is a member.
type copier struct {
	dst    io.Writer
	direct *warc.Writer
	// batches is a ring, whose oldest member is the next to be filled.
	batches []*batch
	filling int
}

// batch is records that one goroutine compresses.
type batch struct {
	records []*warc.Record
	size    int64
	writer  *warc.Writer
	out     bytes.Buffer
	done    chan error // nil unless it is under way
}

func newCopier(dst io.Writer, options warc.WriterOptions, cores int) *copier {
	c := &copier{dst: dst, direct: warc.NewWriter(dst, &options)}
	if cores > 1 && options.Compression != warc.Uncompressed {
		// Reading cannot feed more, and spare batches keep the cores busy.
		for range min(cores, 16) + 2 {
			b := new(batch)
			b.writer = warc.NewWriter(&b.out, &options)
			c.batches = append(c.batches, b)
		}
	}
	return c
}

func (c *copier) Write(rec *warc.Record) (err error) {
	if c.batches == nil || rec.Size() > maxInMemory {
		if err = c.Close(); err == nil {
			_, err = c.direct.Copy(rec)
		}
		return err
	}
	if rec, err = rec.Keep(); err != nil {
		return err
	}
	b := c.batches[c.filling]
	if b.records, b.size = append(b.records, rec), b.size+headerBytes+rec.Size(); b.size < batchBytes {
		return nil
	}
	return c.advance()
}

// advance starts on the batch being filled, and writes out the oldest.
func (c *copier) advance() error {
	if b := c.batches[c.filling]; len(b.records) > 0 {
		b.done = make(chan error, 1)
		go func() { b.done <- b.compress() }()
	}
	c.filling = (c.filling + 1) % len(c.batches)
	b := c.batches[c.filling]
	if b.done == nil {
		return nil
	}
	err := <-b.done
	if b.done, b.records, b.size = nil, nil, 0; err == nil {
		_, err = b.out.WriteTo(c.dst)
	}
	return err
}

func (b *batch) compress() error {
	for _, rec := range b.records {
		if _, err := b.writer.Copy(rec); err != nil {
			return err
		}
	}
	return nil
}

// Close writes what is pending. The copier can go on after it.
func (c *copier) Close() error {
	for range c.batches {
		if err := c.advance(); err != nil {
			return err
		}
	}
	return nil
}
