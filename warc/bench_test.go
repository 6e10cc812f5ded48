package warc_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/warcmill/warcmill/internal/decode/inflate"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

func corpus(b *testing.B) (stored, inflated []byte) {
	stored = readFile(b, testenv.Shared(b, "corpus/pages-00000.warc.gz"))
	inflated = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(stored)))))
	b.SetBytes(int64(len(inflated)))
	b.ReportAllocs()
	return stored, inflated
}

// list does the work of listing an archive.
func list(b *testing.B, data []byte) {
	r := warc.NewReader(nil, nil)
	for b.Loop() {
		r.Reset(bytes.NewReader(data), nil)
		for rec, err := range r.All() {
			must(must(rec, err).Finish())
			_, _, _ = rec.Type(), rec.URL(), rec.Date()
			if resp, err := rec.Response(); err == nil {
				resp.MediaType()
			}
		}
	}
}

func BenchmarkListGzip(b *testing.B)  { stored, _ := corpus(b); list(b, stored) }
func BenchmarkListPlain(b *testing.B) { _, inflated := corpus(b); list(b, inflated) }

// BenchmarkInflateAlone is the limit for BenchmarkListGzip.
func BenchmarkInflateAlone(b *testing.B) {
	stored, _ := corpus(b)
	z, buf := new(inflate.Reader), make([]byte, 8<<20)
	for b.Loop() {
		for z.Reset(bytes.NewReader(stored), 0); z.NextMember() == nil; {
			if _, err := z.Inflate(buf, 0); !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	stored, _ := corpus(b)
	records, w := readAll(b, stored).records, warc.NewWriter(io.Discard, nil)
	for b.Loop() {
		for _, rec := range records {
			must(w.Write(warc.NewDraft(rec.Type(), "http://a.test/", noon, "", rec.Block())))
		}
	}
}
