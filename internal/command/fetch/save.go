package fetch

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/store/disk"
	"github.com/warcmill/warcmill/warc"
)

// outcomeKind is what became of a record. The first four are stored in batches.
type outcomeKind byte

const (
	saved outcomeKind = iota + 1
	filtered
	damaged
	passedOver
	unreadable
	unwritable
)

type outcome struct {
	kind outcomeKind
	// number is the record's place in the selection.
	number int
	// data has size bytes for the output: a record, or a line of the listing.
	data  io.Reader
	size  int64
	spill *disk.Spool
	cause string
	err   error
}

func (o *outcome) close() {
	if o.spill != nil {
		_ = o.spill.Close() // its contents are no longer wanted
	}
}

// transcoder is the buffers that one record needs.
type transcoder struct {
	reader warc.Reader
	writer *warc.Writer
	to     struct{ io.Writer }
}

// save turns a stored record into an outcome. It runs on any number of goroutines.
func (t *transfer) save(ctx context.Context, stored *records.Stored, number int) outcome {
	buffers, ok := t.transcoders.Get().(*transcoder)
	if !ok {
		buffers = new(transcoder)
	}
	defer t.transcoders.Put(buffers)
	stored.MaxBodySize = maxPayload
	rec, err := stored.Resolved(ctx, &buffers.reader)
	if err != nil && !records.IsBadRecord(err) {
		return outcome{kind: unreadable, number: number, err: err}
	}
	o := outcome{kind: saved, number: number}
	if err == nil {
		err = t.saveIfChosen(ctx, buffers, stored, rec, &o)
	}
	if bad, ok := errors.AsType[*records.BadRecordError](err); ok {
		o.kind = damaged
		o.cause = account.NewDamage(stored.Label(), stored.Offset, bad.Err).Cause
	} else if err != nil {
		o.kind = unwritable
		o.err = err
	}
	return o
}

func (t *transfer) saveIfChosen(ctx context.Context, buffers *transcoder, stored *records.Stored, rec *warc.Record, o *outcome) error {
	reason, err := stored.Reject(t.filter, rec, t.selection.RawRevisits)
	switch {
	case err != nil:
		return &records.BadRecordError{Location: stored.Location, Err: err}
	case reason != "":
		o.kind = filtered
		return nil
	case t.Dir != "":
		return t.savePayload(ctx, stored, rec, o)
	}
	return t.saveRecord(buffers, stored, rec, o)
}

// saveRecord keeps a gzip member as it is, unless it holds ARC or only a part of the capture.
func (t *transfer) saveRecord(buffers *transcoder, stored *records.Stored, rec *warc.Record, o *outcome) error {
	if t.writing.Compression == warc.Gzip && !stored.IsJoined && stored.Packing() == unpack.Gzip && strings.HasPrefix(rec.Version(), "WARC/") {
		member := stored.Bytes()
		o.data, o.size = member, member.Size()
		return nil
	}
	if buffers.writer == nil {
		buffers.writer = warc.NewWriter(&buffers.to, &t.writing)
	}
	o.spill = disk.NewSpool(t.TmpDir, 1<<20)
	buffers.to.Writer = o.spill
	if _, err := buffers.writer.Copy(rec); err != nil {
		buffers.writer = nil // Its failure may be final.
		return err
	}
	o.data, o.size = o.spill.Reader(), o.spill.Size()
	return nil
}
