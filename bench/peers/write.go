package main

import (
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"
	slyrz "github.com/slyrz/warc"

	"github.com/warcmill/warcmill/warc"
)

// A recordWriter writes a new record with the type, URL and block of another.
type recordWriter func(*warc.Record) error

// Each library writes the records that warcmill reads. Those that compress use
// klauspost/compress at level 6, with a member per record.
func init() {
	for suffix, compress := range map[string]bool{"-gzip": true, "-plain": false} {
		works["write-warcmill"+suffix] = rewrite(func(w io.Writer) recordWriter { return warcmillWriter(w, compress, "sha1") })
		works["write-warcmill-bare"+suffix] = rewrite(func(w io.Writer) recordWriter { return warcmillWriter(w, compress, "none") })
		works["write-slyrz"+suffix] = rewrite(func(w io.Writer) recordWriter { return inMembers(w, compress, writeSlyrz) })
		works["write-gowarc"+suffix] = rewrite(func(w io.Writer) recordWriter { return inMembers(w, compress, writeGowarc) })
	}
	works["read-warcmill"] = rewrite(func(w io.Writer) recordWriter {
		return func(rec *warc.Record) error {
			_, err := io.Copy(w, rec.Block())
			return err
		}
	})
}

// rewrite counts the bytes that are written.
func rewrite(start func(io.Writer) recordWriter) func(*os.File) (int64, error) {
	return func(f *os.File) (int64, error) {
		var written byteCount
		write := start(&written)
		for rec, err := range warc.NewReader(f, nil).All() {
			if err == nil {
				err = write(rec)
			}
			if err != nil {
				return 0, err
			}
		}
		return int64(written), nil
	}
}

type byteCount int64

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}

func warcmillWriter(dst io.Writer, compress bool, digest string) recordWriter {
	options := warc.WriterOptions{Compression: warc.Uncompressed, Digest: digest}
	if compress {
		options.Compression = warc.Gzip
	}
	w := warc.NewWriter(dst, &options)
	return func(rec *warc.Record) error {
		_, err := w.Write(warc.NewDraft(rec.Type(), rec.URL(), rec.Date(), rec.Header().Get("Content-Type"), rec.Block()))
		return err
	}
}

func inMembers(dst io.Writer, compress bool, write func(io.Writer, *warc.Record) error) recordWriter {
	if !compress {
		return func(rec *warc.Record) error { return write(dst, rec) }
	}
	member, _ := gzip.NewWriterLevel(nil, 6) // the level is valid
	return func(rec *warc.Record) error {
		member.Reset(dst)
		if err := write(member, rec); err != nil {
			return err
		}
		return member.Close()
	}
}

// keptFields are those that a peer is given. It need not make up an id.
var keptFields = []string{"WARC-Record-ID", "WARC-Date", "WARC-Target-URI", "Content-Type"}

func writeSlyrz(dst io.Writer, rec *warc.Record) error {
	out := slyrz.NewRecord()
	out.Content = rec.Block()
	out.Header.Set("WARC-Type", string(rec.Type()))
	for _, name := range keptFields {
		if value := rec.Header().Get(name); value != "" {
			out.Header.Set(name, value)
		}
	}
	_, err := slyrz.NewWriter(dst).WriteRecord(out)
	return err
}

var gowarcTypes = map[warc.Type]gowarc.RecordType{
	warc.TypeWarcinfo: gowarc.Warcinfo, warc.TypeResponse: gowarc.Response, warc.TypeResource: gowarc.Resource,
	warc.TypeRequest: gowarc.Request, warc.TypeMetadata: gowarc.Metadata, warc.TypeConversion: gowarc.Conversion,
}

func writeGowarc(dst io.Writer, rec *warc.Record) error {
	b := gowarc.NewRecordBuilder(gowarcTypes[rec.Type()],
		gowarc.WithAddMissingContentLength(true), gowarc.WithAddMissingDigest(true), gowarc.WithDefaultDigestAlgorithm("sha1"))
	for _, name := range keptFields {
		if value := rec.Header().Get(name); value != "" {
			b.AddWarcHeader(name, value)
		}
	}
	if _, err := io.Copy(b, rec.Block()); err != nil {
		return err
	}
	out, _, err := b.Build()
	if err != nil {
		return err
	}
	defer out.Close()
	_, _, err = gowarc.NewMarshaler().Marshal(dst, out, 0)
	return err
}
