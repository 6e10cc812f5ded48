package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// A part is one file of an index, which one goroutine uses at a time.
type part struct {
	// first is the number of its first document.
	first int64
	// turn is held by whoever uses the fields below. Unlike a mutex, it can be given up on.
	turn   chan struct{}
	bytes  partBytes
	reader *fulltext.Reader
	closed bool
}

func newPart(s store.Store, file rowset.File, cache *rangeCache, first int64) *part {
	return &part{first: first, turn: make(chan struct{}, 1), bytes: partBytes{store: s, file: file, cache: cache}}
}

// use opens the part if need be. Its errors name the part, unless they are a filter's.
func (p *part) use(ctx context.Context, do func(*fulltext.Reader) error) error {
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-p.turn }()
	p.bytes.ctx = ctx
	err := p.open(ctx)
	if err == nil {
		err = do(p.reader)
	}
	if err == nil {
		return nil
	}
	// The next call starts afresh, whatever SQLite has made of the failure.
	_ = p.closeReader()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if judged, ok := errors.AsType[filterError](err); ok {
		return judged.error
	}
	if errors.Is(err, fulltext.ErrDamaged) {
		err = fmt.Errorf("%w; copy it again, or make the index again", err)
	}
	return p.bytes.file.Fault(err)
}

func (p *part) open(ctx context.Context) (err error) {
	if p.closed {
		return fs.ErrClosed
	}
	if p.reader != nil {
		return nil
	}
	file := p.bytes.file
	if p.reader, err = fulltext.NewReader(ctx, &p.bytes, file.Size); err != nil {
		return err
	}
	if int64(p.reader.Totals.Pages) != file.Rows {
		return rowset.ErrPartChanged
	}
	return nil
}

func (p *part) closeReader() error {
	reader := p.reader
	p.reader = nil
	if reader == nil {
		return nil
	}
	return reader.Close()
}

func (p *part) close() error {
	p.turn <- struct{}{}
	defer func() { <-p.turn }()
	p.closed = true
	return errors.Join(p.closeReader(), p.bytes.close())
}
