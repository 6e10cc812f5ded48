package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/spool"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/unpack"
	"github.com/warcmill/warcmill/warc"
)

// outcomeKind is what became of a record. The first three are stored in batches.
type outcomeKind byte

const (
	saved outcomeKind = iota + 1
	filtered
	damaged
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
	spill *spool.Buffer
	cause string
	err   error
}

func (o *outcome) close() {
	if o.spill != nil {
		_ = o.spill.Close() // its contents are no longer wanted
	}
}

// saver turns stored records into outcomes, on any number of goroutines.
type saver struct {
	*Download
	filter  *filter.Filter
	options warc.WriterOptions
	spare   sync.Pool
}

// transcoder is the buffers that one record needs.
type transcoder struct {
	reader warc.Reader
	writer *warc.Writer
	to     struct{ io.Writer }
}

func (d *Download) newSaver() (_ *saver, err error) {
	s := &saver{Download: d, options: warc.WriterOptions{TempDir: d.TmpDir}}
	switch name := strings.ToLower(d.Archive); {
	case d.Archive != "" && d.Dir != "":
		return nil, misuse.New("give either -o or --files, not both")
	case store.IsHTTP(d.Archive + d.Dir):
		return nil, misuse.New("-o and --files take a path or an s3:// URL; HTTP can only be read")
	case strings.HasSuffix(name, ".warc"):
		s.options.Compression = warc.Uncompressed
	case strings.HasSuffix(name, ".warc.zst"):
		s.options.Compression = warc.Zstd
	case name != "" && !strings.HasSuffix(name, ".warc.gz"):
		return nil, misuse.New("the name after -o must end in .warc.gz, .warc.zst or .warc; --files takes a directory")
	}
	if !d.Filter.IsZero() {
		if s.filter, err = filter.Compile(d.Filter); err != nil {
			return nil, misuse.Mark(err)
		}
	}
	s.spare.New = func() any {
		t := new(transcoder)
		t.writer = warc.NewWriter(&t.to, &s.options)
		return t
	}
	return s, nil
}

func (s *saver) save(ctx context.Context, stored *Stored, number int) outcome {
	t := s.spare.Get().(*transcoder)
	defer s.spare.Put(t)
	o := outcome{kind: saved, number: number}
	stored.maxBody = maxPayload
	rec, err := stored.Record(ctx, &t.reader)
	if err != nil && !IsBadRecord(err) {
		return outcome{kind: unreadable, number: number, err: err}
	}
	if err == nil && s.filter != nil {
		if reason, whereErr := s.filter.Reject(listedRecord{filter.OfRecord(rec), stored.Languages}); whereErr != nil {
			err = &BadRecordError{stored.Location, whereErr}
		} else if reason != "" {
			return outcome{kind: filtered, number: number}
		}
	}
	if err == nil && s.Dir != "" {
		err = s.savePayload(ctx, stored, rec, &o)
	} else if err == nil {
		err = s.saveRecord(t, stored, rec, &o)
	}
	if bad, ok := errors.AsType[*BadRecordError](err); ok {
		o.kind, o.cause = damaged, fmt.Sprintf("%.500s", bad.Err)
	} else if err != nil {
		o.kind, o.err = unwritable, err
	}
	return o
}

// listedRecord has the languages of its index row.
type listedRecord struct {
	filter.Capture
	languages string
}

func (r listedRecord) Languages() ([]string, error) {
	if r.languages == "" {
		return r.Capture.Languages()
	}
	return filter.OfRow(&filter.Row{Languages: r.languages}).Languages()
}

// saveRecord keeps a gzip member as it is, unless it holds ARC.
func (s *saver) saveRecord(t *transcoder, stored *Stored, rec *warc.Record, o *outcome) error {
	if s.options.Compression == warc.Gzip && stored.packing() == unpack.Gzip && strings.HasPrefix(rec.Version(), "WARC/") {
		o.data, o.size = stored.data, stored.data.Size()
		return nil
	}
	o.spill = spool.New(s.TmpDir, 1<<20)
	t.to.Writer = o.spill
	if _, err := t.writer.Copy(rec); err != nil {
		t.writer = warc.NewWriter(&t.to, &s.options) // the failure may be final
		return err
	}
	o.data, o.size = o.spill.Reader(), o.spill.Size()
	return nil
}

// writeEmptyArchive writes a warcinfo record, since an empty file is no archive.
func (s *saver) writeEmptyArchive(dst io.Writer) (size int64, err error) {
	var fields warc.Header
	fields.Add("software", "warcmill")
	fields.Add("description", "No records were selected.")
	written, err := warc.NewWriter(dst, &s.options).Write(warc.NewWarcinfo("", &fields))
	return written.Length, err
}
