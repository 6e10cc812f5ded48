package cdxindex

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/keyrange"
	"github.com/warcmill/warcmill/internal/decode/inflate"
)

// NewZipNum returns the Index of a ZipNum cluster. name is that of its
// cluster.idx, and the shards lie beside it. opts may be nil.
func NewZipNum(name string, opts *IndexOptions) *Index {
	return &Index{&zipNum{sortedText{name: name, opts: opts.orDefaults()}}}
}

type zipNum struct{ sortedText }

const (
	maxBatch = 2 << 20
	// blockAttempts are made at a block that arrives damaged.
	blockAttempts = 3
)

// batch is adjacent blocks, which one request fetches.
type batch struct {
	blocks []block
	length int64

	// The rest is set when done is closed.
	done      chan struct{}
	data      []byte
	shardSize int64
	err       error
}

func (b *batch) takes(next block) bool {
	first := b.blocks[0]
	return next.shard == first.shard && next.offset == first.offset+b.length && b.length+next.length <= maxBatch
}

func (z *zipNum) shardName(b block) string {
	name, query := z.name, ""
	if i := strings.IndexByte(name, '?'); i >= 0 && isHTTP(name) {
		name, query = name[:i], name[i:]
	}
	return name[:strings.LastIndexAny(name, `/\`)+1] + b.shard + query
}

func (z *zipNum) fetch(ctx context.Context, first block, length int64) (data []byte, shardSize int64, err error) {
	return z.opts.read(ctx, z.shardName(first), first.offset, length)
}

// plan sends batches whose requests are under way, and returns the hole that
// kept it from finishing, if any.
func (z *zipNum) plan(ctx context.Context, wanted keyrange.Set, batches chan<- *batch) (from string, err error) {
	var open *batch
	send := func() {
		b := open
		if open = nil; b == nil {
			return
		}
		select {
		case batches <- b:
			go func() {
				defer close(b.done)
				b.data, b.shardSize, b.err = z.fetch(ctx, b.blocks[0], b.length)
			}()
		case <-ctx.Done():
		}
	}
	defer send()
	for b, err := range z.blocks(ctx, wanted) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return b.first, err
		}
		if open == nil || !open.takes(b) {
			send()
			open = &batch{done: make(chan struct{})}
		}
		open.blocks, open.length = append(open.blocks, b), open.length+b.length
	}
	return "", nil
}

func (z *zipNum) search(ctx context.Context, req request, out *results) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batches := make(chan *batch, z.opts.ReadAhead-1)
	var planFrom string
	var planErr error
	go func() {
		defer close(batches)
		planFrom, planErr = z.plan(ctx, req.keys, batches)
	}()

	r := blockReader{zipNum: z, wanted: req.keys, out: out}
	failures := 0
	for b := range batches {
		if failures == maxFailures {
			out.hole(label(z.name), b.blocks[0].first, "", errGaveUp)
			return
		}
		if <-b.done; b.err == nil {
			if failures = 0; !r.deliver(ctx, b) {
				return
			}
			continue
		}
		if !isMissing(b.err) {
			failures++
		}
		if !r.hole(b.blocks, b.err) {
			return
		}
	}
	if err := errors.Join(planErr, ctx.Err()); err != nil {
		out.hole(label(z.name), planFrom, "", err)
	}
}

// blockReader turns blocks into results.
type blockReader struct {
	*zipNum
	wanted   keyrange.Set
	out      *results
	inflater inflate.Reader
	buffer   []byte
}

func (r *blockReader) hole(blocks []block, err error) bool {
	first, last := blocks[0], blocks[len(blocks)-1]
	part := fmt.Sprintf("%s, bytes %d-%d", label(r.shardName(first)), first.offset, last.offset+last.length-1)
	return r.out.hole(part, first.first, last.next, err)
}

func (r *blockReader) deliver(ctx context.Context, b *batch) bool {
	data := b.data
	for i, block := range b.blocks {
		stored := data[:min(block.length, int64(len(data)))]
		data = data[len(stored):]
		text, err := r.decode(block, stored)
		for attempt := 1; err != nil && attempt < blockAttempts; attempt++ {
			if stored, _, err = r.fetch(ctx, block, block.length); err != nil {
				break
			}
			text, err = r.decode(block, stored)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil && !r.hole(b.blocks[i:i+1], err) || err == nil && !r.match(block, text) {
			return false
		}
	}
	if last := b.blocks[len(b.blocks)-1]; last.next == keyrange.AfterAll && last.offset+last.length < b.shardSize {
		return r.out.hole(label(r.name), last.first, "", errors.New("it ends before its last shard does"))
	}
	return true
}

func (r *blockReader) match(b block, text []byte) bool {
	l := layout{source: label(r.shardName(b))}
	wanted := r.wanted.From(b.first)
	for line := range bytes.Lines(text) {
		if len(wanted) > 0 && string(line) >= wanted[0].End {
			// A stray line must not take the place in wanted with it.
			if kept := content(string(line)); position(kept) <= b.next {
				wanted = wanted.From(kept)
			} else {
				continue
			}
		}
		if len(wanted) == 0 {
			break
		}
		if string(line) < wanted[0].Start {
			continue
		}
		if kept := content(string(line)); kept != "" && !r.out.line(l, kept) {
			return false
		}
	}
	return true
}

// decode returns text that is valid until the next call.
func (r *blockReader) decode(b block, stored []byte) ([]byte, error) {
	if int64(len(stored)) < b.length {
		return nil, errors.New("the shard ends before this block does")
	}
	r.inflater.Reset(bytes.NewReader(stored), b.offset)
	n, err := 0, r.inflater.NextMember()
	for err == nil {
		if n > maxBlock {
			return nil, errors.New("the block inflates to more than 256 MiB")
		}
		if len(r.buffer)-n < window {
			r.buffer = slices.Grow(r.buffer[:n], n+2*window)
			r.buffer = r.buffer[:cap(r.buffer)]
		}
		if n, err = r.inflater.Inflate(r.buffer, n); err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			err = r.inflater.NextMember()
		}
	}
	if err = unlessEOF(err); err != nil {
		return nil, err
	}
	key, _, _ := strings.Cut(b.first, " ")
	for line := range bytes.Lines(r.buffer[:n]) {
		if first := content(string(line)); strings.HasPrefix(first, key+" ") {
			return r.buffer[:n], nil
		} else if first != "" {
			break
		}
	}
	return nil, errors.New("the block does not start with the key that cluster.idx gives it")
}
