package warc_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

const large = 9 << 20 // streams

func TestOffsetsAndLengths(t *testing.T) {
	inner := record("inner", "x")
	blocks := []string{"", "\r\n\r\nWARC/1.0\r\n\r\n" + inner, gzipped(inner), inner, "\r", noise(300 << 10)}
	for size := 128<<10 - 200; size < 128<<10-120; size++ { // around a buffer's edge
		blocks = append(blocks, strings.Repeat("x", size))
	}
	var parts []string
	for i, b := range blocks {
		parts = append(parts, record(fmt.Sprint(i), b), "")
	}
	for name, member := range containers {
		data, bounds := pack(member, parts...)
		got := readAll(t, data)
		if len(got.records) != len(blocks) || got.damage != nil {
			t.Fatalf("%s: %d records, damage %v", name, len(got.records), got.damage)
		}
		for i, rec := range got.records {
			offset, length := int(rec.Offset()), int(must(rec.Finish()))
			if block(rec) != blocks[i] || offset != bounds[2*i] || offset+length != bounds[2*i+1] || rec.Deviations() != nil {
				t.Fatalf("%s: record %d at %d+%d, want %v; %v", name, i, offset, length, bounds[2*i:][:2], rec.Deviations())
			}
		}
		checkOffsets(t, data, got.records)
	}
}

func TestRangeOffset(t *testing.T) {
	r := warc.NewReader(strings.NewReader(gzipped(record("a", "1"))), &warc.ReaderOptions{Offset: 5000})
	if rec := must(r.Next()); rec.Offset() != 5000 || r.Offset() != 5000+must(rec.Finish()) {
		t.Errorf("record at %d, reader at %d", rec.Offset(), r.Offset())
	}
}

func TestMembersOfAnySize(t *testing.T) {
	text := record("a", "first") + record("b", noise(90)) + record("c", "")
	for _, member := range []func(string) string{gzipped, zstded} {
		for size := 1; size <= len(text); size++ {
			var parts []string
			for chunk := range slices.Chunk([]byte(text), size) {
				parts = append(parts, string(chunk))
			}
			data, _ := pack(member, parts...)
			got := readAll(t, data)
			if got.names() != "a b c" || got.damage != nil || block(got.records[1]) != noise(90) {
				t.Fatalf("members of %d bytes: %q, %v", size, got.names(), got.damage)
			}
			checkOffsets(t, data, got.records)
			if size == len(text) && slices.ContainsFunc(got.records, (*warc.Record).Seekable) {
				t.Error("a record in a shared member is seekable")
			}
		}
	}
}

func TestDeviationsAreNotDamage(t *testing.T) {
	good := record("b", "some content\r\n\r\nand more")
	edit := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	head, body, _ := strings.Cut(good, "\r\n\r\n")
	for _, c := range []struct{ record, note string }{
		{edit("http://a.test/b", "<http://a.test/b>"), "angle brackets"},
		{edit("a.test/", "a.test/x y/"), "has a space"},
		{edit("a.test/", "a.test/\x01\xfc/"), "not UTF-8"},
		{strings.ReplaceAll(head, "\r\n", "\n") + "\n\n" + body, "does not end in CRLF"},
		{strings.ReplaceAll(head, "\r\n", "\r\r\n") + "\r\r\n\r\r\n" + body, "does not end in CRLF"},
		{good[:len(good)-2], "line ends"},
		{good[:len(good)-4], "line ends"},
		{good + "\r\n\n", "line ends"},
		{misstate(good, 1), "Content-Length is 25, but the block has 24"},
		{misstate(good, -3), "Content-Length is 21, but the block has 24"},
		{edit("<urn:test:b>", "b"), "not a URI"},
		{edit("WARC-Date: 2024-03-01T12:00:00Z\r\n", ""), "WARC-Date is missing"},
		{edit("03-01T", "03-61T"), "not a valid date"},
		{edit("WARC-Type:", "WARC-Type :"), "space around"},
		{edit("WARC-Date", "junk\r\nWARC-Date"), "not a field"},
		{edit("WARC/1.1", "WARC/2.0"), "unknown version"},
		{edit("WARC/1.1", "WARC/0.17"), ""},
		{edit("WARC/1.1", "WARC/0.18"), ""},
		{edit("Content-Length: ", "content-length:\r\n\t"), ""},
		{edit("WARC-Date", "Via: http://a.test/#WARC/1.0\r\nWARC-Date"), ""},
	} {
		for name, member := range containers {
			data, _ := pack(member, c.record, record("a", ""), c.record)
			got := readAll(t, data)
			if got.names() != "b a b" || got.damage != nil {
				t.Fatalf("%s %q: read %q, damage %v", name, c.record, got.names(), got.damage)
			}
			for _, rec := range []*warc.Record{got.records[0], got.records[2]} {
				notes := strings.Join(rec.Deviations(), "; ")
				if !strings.Contains(notes, c.note) || c.note == "" && notes != "" || block(rec) != block(first(t, good)) || !rec.Seekable() {
					t.Errorf("%s %q: block %q, deviations %q", name, c.record, block(rec), notes)
				}
			}
			checkOffsets(t, data, got.records)
		}
	}
}

func TestMemberOverrulesLength(t *testing.T) {
	content := "head\r\n\r\n" + noise(500)
	for _, delta := range []int{-504, -300, 10, 5000, 1 << 40} {
		data, _ := pack(gzipped, misstate(record("a", content), delta), record("b", ""))
		got := readAll(t, data)
		if got.names() != "a b" || got.damage != nil || block(got.records[0]) != content || got.records[0].Deviations() == nil {
			t.Fatalf("off by %d: %q, %v", delta, got.names(), got.damage)
		}
		checkOffsets(t, data, got.records)
		checkCopy(t, got.records)
	}
}

func TestNotArchive(t *testing.T) {
	for input, want := range map[string]string{
		"":     "is empty",
		"\r\n": "is empty",
		"<?xml version=\"1.0\"?>\n<Error><Code>SlowDown</Code></Error>": "S3 error reply (SlowDown)",
		"<!DOCTYPE html><title>403 Forbidden</title>":                   `HTML page titled "403 Forbidden"`,
		"crawl-data/a.warc.gz\n":                                        "ends in .paths",
		"s3://commoncrawl/crawl-data/a.warc.gz\n":                       "ends in .paths",
		"WARC/ is a format\n":                                           "starts with",
		"\x1b[2J":                                                       `"\x1b[2J"`,
		strings.Repeat("\x00", 257) + "ustar":                           "a tar file",
		"\xff\xfeW\x00A\x00R\x00C\x00/\x00":                             "UTF-16",
		"BZh is not bzip2":                                              "starts with",
	} {
		for _, member := range containers {
			r := warc.NewReader(strings.NewReader(member(input)), nil)
			for range 2 {
				_, err := r.Next()
				wantError(t, err, warc.ErrNotArchive, want)
			}
		}
	}
}

func TestByteOrderMark(t *testing.T) {
	if rec := first(t, "\ufeff"+record("a", "1")); rec.Offset() != 3 || block(rec) != "1" {
		t.Errorf("offset %d, block %q", rec.Offset(), block(rec))
	}
}

func TestReadAtWrongOffset(t *testing.T) {
	for name, member := range containers {
		for _, parts := range [][]string{{record("a", "1"), record("b", "2")}, {arcPreamble, arcRecord("b", "2")}} {
			data, bounds := pack(member, parts...)
			for offset := 1; offset <= len(data)+1; offset++ {
				if _, err := warc.ReadAt(bytes.NewReader(data), int64(offset)); offset != bounds[1] {
					if err == nil || !strings.Contains(err.Error(), "offsets count compressed bytes") {
						t.Errorf("%s at %d of %d: %v", name, offset, len(data), err)
					}
				}
			}
		}
	}
}

func TestStaleRecord(t *testing.T) {
	response := "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nServer: one\r\n\r\n" + gzipped("body")
	r := warc.NewReader(strings.NewReader(typedRecord(warc.TypeResponse, "a", response)+record("b", noise(200<<10))), nil)
	rec := must(r.Next())
	resp, kept := must(rec.Response()), must(rec.Keep())
	readers := []io.Reader{rec.Block(), resp.Payload(), resp.Decoded()}
	must(readers[2].Read(make([]byte, 1)))
	must(r.Next())
	for _, reader := range append(readers, rec.Block(), resp.Decoded()) {
		_, err := io.ReadAll(reader)
		wantError(t, err, warc.ErrStale, "")
	}
	second := func(_ []byte, err error) error { return err }
	_, keep := rec.Keep()
	for _, err := range []error{keep, second(rec.AppendBlock(nil)), second(resp.AppendDecoded(nil)), second(lend.Block(rec)), second(lend.Decoded(resp))} {
		wantError(t, err, warc.ErrStale, "")
	}
	if rec.URL() != "http://a.test/a" || resp.Header().Get("server") != "one" || must(rec.Finish()) == 0 || block(kept) != response {
		t.Error("what should last has changed")
	}
}

func TestLentCopyLastsUntilAnother(t *testing.T) {
	r := warc.NewReader(strings.NewReader(record("a", "first")+record("b", "other")), nil)
	first := must(lend.Copy(must(r.Next()))).(*warc.Record)
	next := must(r.Next())
	if got := block(first); got != "first" {
		t.Errorf("after Next the copy holds %q", got)
	}
	second := must(lend.Copy(next)).(*warc.Record)
	_, err := first.AppendBlock(nil)
	wantError(t, err, warc.ErrStale, "")
	r.Reset(nil, nil)
	_, err = second.AppendBlock(nil)
	wantError(t, err, warc.ErrStale, "")
}

func TestLargeRecordStreams(t *testing.T) {
	body := strings.Repeat(noise(1000), large/1000)
	response := "HTTP/1.1 200 OK\r\n\r\n" + body
	for name, member := range containers {
		data, bounds := pack(member, typedRecord(warc.TypeResponse, "a", response), record("b", ""))
		r := warc.NewReader(bytes.NewReader(data), nil)
		rec := must(r.Next())
		if got := must(io.ReadAll(must(rec.Response()).Decoded())); string(got) != body || must(rec.Finish()) != int64(bounds[1]) {
			t.Errorf("%s: read %d bytes", name, len(got))
		}
		_, err := io.ReadAll(rec.Block())
		wantError(t, err, warc.ErrStale, "")

		r.Reset(bytes.NewReader(data), nil)
		skipped := must(r.Next())
		if next := must(r.Next()); next.Offset() != int64(bounds[1]) || must(skipped.Finish()) != int64(bounds[1]) {
			t.Errorf("%s: the next record is at %d", name, next.Offset())
		}
		checkOffsets(t, data, readAll(t, data).records)

		// A cut is reported once, by whichever call meets it.
		cut := data[:bounds[1]-10]
		r.Reset(bytes.NewReader(cut), nil)
		must(r.Next())
		_, err = r.Next()
		wantError(t, err, io.ErrUnexpectedEOF, "offset 0")
		r.Reset(bytes.NewReader(cut), nil)
		_, err = io.Copy(io.Discard, must(r.Next()).Block())
		wantError(t, err, io.ErrUnexpectedEOF, "offset 0")
		_, err = r.Next()
		wantError(t, err, io.EOF, "")
	}
}

func TestSourceErrorIsFinal(t *testing.T) {
	for name, member := range containers {
		data, _ := pack(member, record("a", "one"), record("b", "two"))
		for _, failure := range []error{errors.New("connection reset"), io.ErrUnexpectedEOF} {
			for n := range len(data) + 1 {
				r := warc.NewReader(io.MultiReader(bytes.NewReader(data[:n]), iotest.ErrReader(failure)), nil)
				got := collect(r)
				if _, again := r.Next(); got.damage != nil || !errors.Is(got.err, failure) || !errors.Is(again, failure) {
					t.Fatalf("%s failing at %d: error %v, damage %v", name, n, got.err, got.damage)
				}
			}
		}
	}
}

func TestFailureIsNeverEOF(t *testing.T) {
	failure := fmt.Errorf("get: %w", io.EOF)
	for name, member := range containers {
		src := io.MultiReader(strings.NewReader(member(record("a", "one"))), iotest.ErrReader(failure))
		if got := collect(warc.NewReader(src, nil)); got.err == nil || errors.Is(got.err, io.EOF) {
			t.Errorf("%s: error %v", name, got.err)
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAwkwardSources(t *testing.T) {
	for name, member := range containers {
		data, _ := pack(member, record("a", "one"), record("b", noise(5000)))
		for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			if got := collect(warc.NewReader(wrap(bytes.NewReader(data)), nil)); got.names() != "a b" || got.damage != nil || got.err != nil {
				t.Errorf("%s: %q, %v, %v", name, got.names(), got.damage, got.err)
			}
		}
	}
	_, err := warc.NewReader(readerFunc(func([]byte) (int, error) { return 0, nil }), nil).Next()
	wantError(t, err, io.ErrNoProgress, "")
	_, err = warc.NewReader(readerFunc(func([]byte) (int, error) { return -1, nil }), nil).Next()
	wantError(t, err, nil, "impossible")
}

func TestEndlessHeader(t *testing.T) {
	for _, filler := range []string{"x", "A: b\r\n"} {
		served := 0
		endless := readerFunc(func(p []byte) (n int, _ error) {
			for ; n < len(p); n, served = n+1, served+1 {
				p[n] = filler[served%len(filler)]
			}
			return n, nil
		})
		_, err := warc.NewReader(io.MultiReader(strings.NewReader("WARC/1.1\r\n"), endless), nil).Next()
		if wantError(t, err, warc.ErrTooLarge, "record header"); served > 2<<20 {
			t.Errorf("read %d bytes", served)
		}
	}
}

func TestAllocationsPerRecord(t *testing.T) {
	data := strings.Repeat(gzipped(record("a", noise(2000))), 200)
	r := warc.NewReader(strings.NewReader(data), nil)
	if n := testing.AllocsPerRun(150, func() {
		rec := must(r.Next())
		_, _, _ = rec.Type(), rec.URL(), rec.Date()
		must(lend.Block(rec))
	}); n > 2 {
		t.Errorf("%v allocations per record", n)
	}
}
