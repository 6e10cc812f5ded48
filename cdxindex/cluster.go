package cdxindex

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/content/keyrange"
)

// maxBlock bounds a block, stored and inflated. Common Crawl's inflate to 1.5 MB.
const maxBlock = 256 << 20

// block is a line of cluster.idx.
type block struct {
	// first is the position of its first line, and next that of the next block's.
	first, next    string
	shard          string
	offset, length int64
	// number counts from 1. It is 0 where the cluster has no numbers.
	number int64
}

func parseBlock(line string) (block, error) {
	fields := strings.Split(line, "\t")
	if len(fields) >= 4 {
		b := block{first: fields[0], shard: fields[1]}
		offset, offsetErr := strconv.ParseUint(fields[2], 10, 62)
		length, lengthErr := strconv.ParseUint(fields[3], 10, 62)
		if len(fields) > 4 {
			b.number, _ = strconv.ParseInt(fields[4], 10, 64)
		}
		inDirectory := fs.ValidPath(b.shard) && !strings.ContainsAny(b.shard, `\:?#%`)
		if offsetErr == nil && lengthErr == nil && length > 0 && length <= maxBlock && inDirectory {
			b.offset, b.length = int64(offset), int64(length)
			return b, nil
		}
	}
	return block{}, fmt.Errorf("%.80q is not the line of a block", line)
}

// eachBlock visits, once each, the blocks that may hold wanted lines. With an
// error, it returns the position that it had reached.
func (z *zipNum) eachBlock(ctx context.Context, wanted keyrange.Set, visit func(block)) (reached string, err error) {
	if err := z.open(ctx); err != nil {
		return "", err
	}
	c := &cursor{text: &z.sortedText, chunk: probeSize}
	for sought := false; len(wanted) > 0 && ctx.Err() == nil; {
		reached = max(reached, wanted[0].Start)
		if !sought {
			if err := c.seek(ctx, wanted[0].Start); err != nil {
				return reached, unlessEOF(err)
			}
		}
		b, err := c.takeBlock(ctx)
		if err != nil {
			return reached, unlessEOF(err)
		}
		if wanted.Meets(b.first, b.next) {
			reached = b.next
			visit(b)
		}
		rest := wanted.From(b.next)
		sought = len(rest) == len(wanted)
		wanted = rest
	}
	return reached, nil
}

func (c *cursor) takeBlock(ctx context.Context) (block, error) {
	line, err := c.peek(ctx)
	if err != nil {
		return block{}, err
	}
	b, err := parseBlock(line)
	if err != nil {
		return b, err
	}
	c.take()
	if line, err = c.peek(ctx); err != nil {
		b.next = keyrange.AfterAll
		return b, unlessEOF(err)
	}
	following, err := parseBlock(line)
	if err == nil && following.shard == b.shard && following.offset > b.offset+b.length && following.number != b.number+1 {
		err = fmt.Errorf("it lacks the blocks after %.80q", b.first)
	}
	b.next = following.first
	return b, err
}
