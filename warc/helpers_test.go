package warc_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/warc"
)

// must fails the test by panicking, which keeps set-up to one line.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type result struct {
	records []*warc.Record
	damage  []*warc.DamageError
	err     error
}

func collect(r *warc.Reader) (got result) {
	for rec, err := range r.All() {
		if err == nil {
			rec, err = rec.Keep()
		}
		if damage, ok := errors.AsType[*warc.DamageError](err); ok {
			got.damage = append(got.damage, damage)
		} else if err != nil {
			got.err = err
		} else {
			got.records = append(got.records, rec)
		}
	}
	return got
}

func readAll(t testing.TB, data []byte) result {
	t.Helper()
	got := collect(warc.NewReader(bytes.NewReader(data), nil))
	if got.err != nil {
		t.Fatal(got.err)
	}
	return got
}

func block(rec *warc.Record) string { return string(must(io.ReadAll(rec.Block()))) }

// checkOffsets fetches each seekable record by its offset.
func checkOffsets(t testing.TB, data []byte, records []*warc.Record) {
	t.Helper()
	for _, rec := range records {
		if !rec.Seekable() {
			continue
		}
		again, err := warc.ReadAt(bytes.NewReader(data), rec.Offset())
		if err != nil {
			t.Fatalf("offset %d: %v", rec.Offset(), err)
		}
		if again.ID() != rec.ID() || block(again) != block(rec) || must(again.Finish()) != must(rec.Finish()) {
			t.Fatalf("offset %d gives %s, want %s", rec.Offset(), again.ID(), rec.ID())
		}
	}
}

// checkCopy writes records again, and expects the same ones back.
func checkCopy(t testing.TB, records []*warc.Record) {
	t.Helper()
	if len(records) == 0 {
		return
	}
	var out bytes.Buffer
	w := warc.NewWriter(&out, &warc.WriterOptions{Compression: warc.Uncompressed})
	for _, rec := range records {
		if _, err := w.Copy(rec); err != nil {
			t.Fatal(err)
		}
	}
	got := readAll(t, out.Bytes())
	if len(got.records) != len(records) || len(got.damage) > 0 {
		t.Fatalf("%d records came back as %d, with damage %v", len(records), len(got.records), got.damage)
	}
	for i, rec := range got.records {
		if want := records[i]; block(rec) != block(want) || rec.ID() != want.ID() || rec.Type() != want.Type() {
			t.Fatalf("record %d changed", i)
		}
	}
}

// record spells out a resource record. Its URL ends in name.
func record(name, block string, fields ...string) string {
	return typedRecord(warc.TypeResource, name, block, fields...)
}

func typedRecord(kind warc.Type, name, block string, fields ...string) string {
	return fmt.Sprintf("WARC/1.1\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:test:%s>\r\nWARC-Date: 2024-03-01T12:00:00Z\r\n"+
		"WARC-Target-URI: http://a.test/%[2]s\r\n%sContent-Length: %d\r\n\r\n%s\r\n\r\n",
		kind, name, strings.Join(append(fields, ""), "\r\n"), len(block), block)
}

// misstate changes a record's Content-Length by delta.
func misstate(record string, delta int) string {
	before, rest, _ := strings.Cut(record, "Content-Length: ")
	length, after, _ := strings.Cut(rest, "\r")
	return fmt.Sprintf("%sContent-Length: %d\r%s", before, must(strconv.Atoi(length))+delta, after)
}

func arcRecord(name, block string) string {
	return fmt.Sprintf("http://a.test/%s 192.0.2.1 20080430204825 text/html %d\n%s\n", name, len(block), block)
}

const arcPreamble = "filedesc://a.arc 0.0.0.0 20080430204825 text/plain 9\n1 0 Test\n\n"

// names lists the last part of each record's URL.
func (r result) names() string {
	var names []string
	for _, rec := range r.records {
		names = append(names, rec.URL()[strings.LastIndexByte(rec.URL(), '/')+1:])
	}
	return strings.Join(names, " ")
}

func first(t testing.TB, data string) *warc.Record {
	t.Helper()
	rec, err := warc.NewReader(strings.NewReader(data), nil).Next()
	if err != nil {
		t.Fatal(err)
	}
	return rec
}

func compress[W io.WriteCloser](open func(io.Writer) W, s string) string {
	var out strings.Builder
	w := open(&out)
	must(io.WriteString(w, s))
	must(0, w.Close())
	return out.String()
}

var (
	gzipWriter  = gzip.NewWriter(nil)
	zstdEncoder = must(zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1)))
)

func plain(s string) string { return s }

func gzipped(s string) string {
	return compress(func(w io.Writer) *gzip.Writer { gzipWriter.Reset(w); return gzipWriter }, s)
}

func zstded(s string) string { return string(zstdEncoder.EncodeAll([]byte(s), nil)) }

var containers = map[string]func(string) string{"plain": plain, "gzip": gzipped, "zstd": zstded}

// pack stores each part as a member, and returns the offsets around them.
func pack(member func(string) string, parts ...string) (data []byte, bounds []int) {
	for _, part := range parts {
		bounds = append(bounds, len(data))
		data = append(data, member(part)...)
	}
	return data, append(bounds, len(data))
}

// noise returns n bytes that hardly compress.
func noise(n int) string {
	b := make([]byte, n)
	must(rand.NewChaCha8([32]byte{byte(n)}).Read(b))
	return string(b)
}

func wantError(t testing.TB, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("error %v, want %v with %q", err, kind, text)
	}
}
