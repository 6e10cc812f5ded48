package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/input/pass"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

const zipMagic = "PK\x03\x04"

// firstRange holds most records, and is little to waste on a small one.
const firstRange = 256 << 10

// eachAt gives use the record at offset, or all of them where several share a
// compressed member and so an offset.
func eachAt(ctx context.Context, in *pass.File, offset, length int64, use func(*warc.Record) error) error {
	if in.Err != nil {
		return in.Err
	}
	if in.Stream {
		return scanTo(ctx, in, offset, use)
	}
	file := &rangeReader{ctx: ctx, store: in.Store, name: in.Name, offset: offset, length: length, size: in.Size}
	defer file.close()
	rec, err := warc.ReadAt(file, offset)
	if err == nil && rec.Size() > lend.MaxBlock {
		rec, err = rec.Keep() // Reading it whole shows whether its member ends with it.
	}
	_, damaged := errors.AsType[*warc.DamageError](err)
	switch {
	case file.err != nil:
		return file.err
	case file.size >= 0 && offset >= file.size:
		return fmt.Errorf("offset %d is past the end of the file, which has %d bytes; offsets count compressed bytes", offset, file.size)
	case err == nil && rec.Seekable() && rec.Offset() == offset:
		return use(rec)
	case damaged && length > 0 && errors.Is(err, io.ErrUnexpectedEOF) && (file.size < 0 || offset+length < file.size):
		return account.Errorf("the record at offset %d does not end within {length} %d", offset, length)
	case err == nil, file.isZIP(), !damaged && file.startsMember():
		// Only reading up to it reaches a record in a shared member or a deflated entry.
		return scanTo(ctx, in, offset, use)
	}
	return err
}

// scanTo is eachAt by reading from the start.
func scanTo(ctx context.Context, in *pass.File, offset int64, use func(*warc.Record) error) error {
	in.OnDamage = func(d account.Damage) error {
		if d.Offset != offset {
			return nil
		}
		return in.PassOver(&in.Log, d)
	}
	found := 0
	err := in.Records(ctx, func(rec *warc.Record) error {
		switch {
		case rec.Offset() > offset:
			return pass.ErrEnough
		case rec.Offset() < offset:
			return nil
		}
		found++
		err := use(rec)
		if err == nil && rec.Seekable() && rec.Size() <= lend.MaxBlock {
			return pass.ErrEnough
		}
		return err
	})
	if err == nil && found == 0 {
		return fmt.Errorf("no whole record starts at offset %d; offsets count compressed bytes from the start of the file", offset)
	}
	if shown := in.Log.Counters.Rows; shown > 1 {
		in.Warn(account.Errorf("%d records share offset %d, since they are compressed together; add {url} or {id} for one of them", shown, offset))
	}
	return err
}

// rangeReader reads a file by offset, with one request for each stretch that is read
// in sequence.
type rangeReader struct {
	ctx   context.Context
	store store.Store
	name  string
	// offset and length are those of the record; length may be 0.
	offset, length int64
	size           int64 // negative until it is known

	open     store.Reader
	at, end  int64 // where open is and ends; end is negative for the end of the file
	version  string
	err      error
	start    []byte // the file's first bytes, if they were needed
	atOffset []byte // the record's first bytes
}

func (f *rangeReader) ReadAt(p []byte, at int64) (n int, err error) {
	if at == 0 && len(p) <= len(f.start) {
		return copy(p, f.start), nil
	}
	for n < len(p) && err == nil {
		var more int
		more, err = f.read(p[n:], at+int64(n))
		// Asking for more than the reader needs would cost a request.
		n += more
		if n > maxExactRead && f.at == f.end {
			break
		}
	}
	if at == 0 {
		f.start = bytes.Clone(p[:min(n, pass.MagicSize)])
	}
	if at == f.offset {
		f.atOffset = bytes.Clone(p[:min(n, pass.MagicSize)])
	}
	if f.err == nil && err != io.EOF { //nolint:errorlint // A wrapped EOF is a fault.
		f.err = err
	}
	return n, err
}

// maxExactRead is the size up to which a read is met in full.
const maxExactRead = 16

func (f *rangeReader) read(p []byte, at int64) (int, error) {
	if f.size >= 0 && at >= f.size || f.length > 0 && at >= f.offset+f.length {
		return 0, io.EOF
	}
	if f.open == nil || at != f.at || at == f.end {
		if err := f.reopen(at, int64(len(p))); err != nil {
			return 0, err
		}
	}
	n, err := f.open.Read(p)
	f.at += int64(n)
	if err == io.EOF && f.at == f.end { //nolint:errorlint // a wrapped EOF is a fault
		err = nil
	}
	return n, err
}

func (f *rangeReader) reopen(at, wanted int64) (err error) {
	switch {
	case at < f.offset:
		f.end = at + wanted
	case f.length > 0:
		f.end = f.offset + f.length
	case at == f.offset:
		f.end = at + firstRange
	default:
		f.end = -1
	}
	f.close()
	if f.open, err = f.store.Open(f.ctx, f.name, at, max(f.end-at, -1)); err != nil {
		return err
	}
	info := f.open.Info()
	if f.version != "" && info.Version != f.version {
		return store.ErrChanged
	}
	f.at, f.size, f.version = at, info.Size, info.Version
	return nil
}

func (f *rangeReader) close() {
	if f.open != nil {
		_ = f.open.Close() // it was only read
		f.open = nil
	}
}

func (f *rangeReader) isZIP() bool {
	_, _ = f.ReadAt(make([]byte, pass.MagicSize), 0) // a failure is kept in f.err
	return string(f.start) == zipMagic
}

func (f *rangeReader) startsMember() bool { return unpack.Sniff(f.atOffset) != unpack.Plain }
