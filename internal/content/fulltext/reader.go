package fulltext

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"
)

// Totals are the statistics of a part.
type Totals struct {
	// Pages are numbered from 0. Anchored counts those that have anchor text.
	Pages, Anchored int
	// Tokens counts those of all texts.
	Tokens int64
	// Languages counts pages.
	Languages map[string]int64
}

// A Reader reads one part, for one goroutine at a time. It must be closed.
type Reader struct {
	Totals Totals

	file           *checkedFile
	db             *sqlite3.Conn
	page, text     *sqlite3.Stmt
	words, anchors segment
	// frame is kept for its memory, unless it is large.
	frame []byte
}

// NewReader reads only the blocks of src that it needs, and checks each.
func NewReader(ctx context.Context, src io.ReaderAt, size int64) (_ *Reader, err error) {
	r := &Reader{file: &checkedFile{src: src, size: size}}
	if err := r.file.checkHeader(); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%p", r.file)
	readervfs.Create(name, r.file)
	defer readervfs.Delete(name)
	if r.db, err = sqlite3.OpenFlags("file:"+name+"?vfs=reader", sqlite3.OPEN_READONLY|sqlite3.OPEN_URI); err != nil {
		return nil, r.explain(ctx, err)
	}
	r.db.SetInterrupt(ctx)
	if err := r.prepare(); err != nil {
		return nil, errors.Join(r.explain(ctx, err), r.Close())
	}
	return r, nil
}

func (r *Reader) prepare() error {
	if err := r.db.Exec(`PRAGMA cache_size=16; PRAGMA trusted_schema=off`); err != nil {
		return err
	}
	t := &r.Totals
	t.Languages = map[string]int64{}
	err := r.each(`SELECT pages, tokens, anchored FROM totals`, func(row *sqlite3.Stmt) {
		t.Pages = row.ColumnInt(0)
		t.Tokens = row.ColumnInt64(1)
		t.Anchored = row.ColumnInt(2)
	})
	if err != nil {
		return err
	}
	err = r.each(`SELECT language, pages FROM languages`, func(row *sqlite3.Stmt) { t.Languages[row.ColumnText(0)] = row.ColumnInt64(1) })
	if err != nil {
		return err
	}
	statements := []statement{
		{&r.page, `SELECT url, date, language, title, file, offset, length FROM pages WHERE id = ?`},
		{&r.text, `SELECT first_page, zstd FROM texts WHERE first_page <= ? ORDER BY first_page DESC LIMIT 1`},
	}
	return prepare(r.db, slices.Concat(statements, r.words.statements("words"), r.anchors.statements("anchors")))
}

func (r *Reader) each(sql string, take func(row *sqlite3.Stmt)) error {
	s, _, err := r.db.Prepare(sql)
	if err != nil {
		return err
	}
	for s.Step() {
		take(s)
	}
	return s.Close()
}

// explain puts the cause in place of what SQLite has made of it.
func (r *Reader) explain(ctx context.Context, err error) error {
	failure := r.file.failure
	r.file.failure = nil
	switch {
	case err == nil && failure == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil:
		return failure
	}
	return err
}

// lookUp gives take the row of a page.
func (r *Reader) lookUp(ctx context.Context, s *sqlite3.Stmt, id int, take func() error) error {
	r.db.SetInterrupt(ctx)
	if err := s.BindInt(1, id); err != nil {
		return err
	}
	var err error
	if s.Step() {
		err = take()
	} else if err = s.Err(); err == nil {
		err = fmt.Errorf("%w: it lacks page %d", ErrDamaged, id)
	}
	return r.explain(ctx, errors.Join(err, s.Reset()))
}

// Page returns the page with this number.
func (r *Reader) Page(ctx context.Context, id int) (p Page, err error) {
	s := r.page
	err = r.lookUp(ctx, s, id, func() (err error) {
		p = Page{
			URL: s.ColumnText(0), Language: s.ColumnText(2), Title: s.ColumnText(3),
			File: s.ColumnText(4), Offset: s.ColumnInt64(5), Length: s.ColumnInt64(6),
		}
		if date := s.ColumnText(1); date != "" {
			p.Date, err = time.Parse(time.RFC3339Nano, date)
		}
		return err
	})
	return p, err
}

var unpacker = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(2*MaxText))
})

// Text returns the whole text of a page.
func (r *Reader) Text(ctx context.Context, id int) (string, error) {
	decoder, err := unpacker()
	if err != nil {
		return "", err
	}
	var first int
	err = r.lookUp(ctx, r.text, id, func() (err error) {
		first = r.text.ColumnInt(0)
		r.frame, err = decoder.DecodeAll(r.text.ColumnRawBlob(1), r.frame[:0])
		return err
	})
	if err != nil {
		return "", err
	}
	text, rest, ok := cutSized(r.frame)
	if cap(r.frame) > 4*frameSize {
		r.frame = nil
	}
	for ; ok && first < id; first++ {
		text, rest, ok = cutSized(rest)
	}
	if !ok {
		return "", fmt.Errorf("%w: it lacks the text of page %d", ErrDamaged, id)
	}
	return string(text), nil
}

// Lengths returns the number of tokens in the text of each page.
func (r *Reader) Lengths(ctx context.Context) (lengths []uint32, err error) {
	r.db.SetInterrupt(ctx)
	err = r.each(`SELECT tokens FROM lengths`, func(row *sqlite3.Stmt) {
		for packed := row.ColumnRawBlob(0); ; {
			length, size := binary.Uvarint(packed)
			if size <= 0 {
				return
			}
			lengths = append(lengths, uint32(length))
			packed = packed[size:]
		}
	})
	if err == nil && len(lengths) != r.Totals.Pages {
		err = fmt.Errorf("%w: it has %d lengths for %d pages", ErrDamaged, len(lengths), r.Totals.Pages)
	}
	return lengths, r.explain(ctx, err)
}

// Close leaves the source open.
func (r *Reader) Close() error {
	return errors.Join(r.page.Close(), r.text.Close(), r.words.close(), r.anchors.close(), r.db.Close())
}
