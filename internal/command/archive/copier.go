package archive

import (
	"bytes"
	"io"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/warc"
)

const (
	batchBytes = 1 << 20
	// headerBytes is about what a record takes besides its block.
	headerBytes = 512
	// maxCores is as many as one reader can feed.
	maxCores = 16
)

// copier copies records, and compresses them on several cores if it is given
// those. The bytes are the same either way, since each record is a member.
type copier struct {
	dst     io.Writer
	options warc.WriterOptions
	direct  *warc.Writer
	// queue is nil if all records go to direct.
	queue *ordered.Queue[*recordBatch]
	// maxQueued is more than the cores, so that they stay busy.
	maxQueued int
	filling   *recordBatch
}

// recordBatch is records that one goroutine compresses.
type recordBatch struct {
	records []*warc.Record
	size    int64
	writer  *warc.Writer
	out     bytes.Buffer
	err     error
}

func newCopier(dst io.Writer, options warc.WriterOptions, cores int) *copier {
	c := &copier{dst: dst, options: options, direct: warc.NewWriter(dst, &options), filling: new(recordBatch)}
	if cores > 1 && options.Compression != warc.Uncompressed {
		c.maxQueued = min(cores, maxCores) + 2
		c.queue = ordered.NewQueue[*recordBatch](c.maxQueued)
	}
	return c
}

func (c *copier) Write(rec *warc.Record) error {
	if c.queue == nil || rec.Size() > lend.MaxBlock {
		if err := c.Close(); err != nil {
			return err
		}
		_, err := c.direct.Copy(rec)
		return err
	}
	rec, err := rec.Keep()
	if err != nil {
		return err
	}
	c.filling.records = append(c.filling.records, rec)
	c.filling.size += headerBytes + rec.Size()
	if c.filling.size < batchBytes {
		return nil
	}
	return c.advance(c.maxQueued - 1)
}

// advance starts on the batch being filled, and writes out all but the latest so many.
func (c *copier) advance(keep int) error {
	if b := c.filling; len(b.records) > 0 {
		c.queue.Add(func() *recordBatch { return b.compress(&c.options) })
		c.filling = new(recordBatch)
	}
	for c.queue.Len() > keep {
		b := c.queue.Next()
		if b.err != nil {
			return b.err
		}
		if _, err := b.out.WriteTo(c.dst); err != nil {
			return err
		}
		c.filling = b // Its buffers are used again.
	}
	return nil
}

func (b *recordBatch) compress(options *warc.WriterOptions) *recordBatch {
	if b.writer == nil {
		b.writer = warc.NewWriter(&b.out, options)
	}
	for i := 0; i < len(b.records) && b.err == nil; i++ {
		_, b.err = b.writer.Copy(b.records[i])
	}
	b.records = nil
	b.size = 0
	return b
}

// Close writes what is pending. The copier can go on after it.
func (c *copier) Close() error {
	if c.queue == nil {
		return nil
	}
	return c.advance(0)
}
