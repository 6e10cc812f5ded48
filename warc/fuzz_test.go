package warc_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/warcmill/warcmill/warc"
)

// checkAnyInput states what holds for all bytes. The first byte of layout picks
// a container, and the second the size of its members, so that a mutation need
// not get past a checksum.
func checkAnyInput(t *testing.T, text string, layout uint16) {
	data := []byte(text)
	if member := []func(string) string{nil, gzipped, zstded}[layout&0xff%3]; member != nil {
		data = nil
		for size := max(int(layout>>8), len(text)/16, 1); text != ""; text = text[min(size, len(text)):] {
			data = append(data, member(text[:min(size, len(text))])...)
		}
	}
	got := collect(warc.NewReader(bytes.NewReader(data), nil))
	if len(got.records) == 0 && got.damage == nil && !errors.Is(got.err, warc.ErrNotArchive) {
		t.Fatalf("no records, no damage and error %v", got.err)
	}
	trickled := collect(warc.NewReader(iotest.OneByteReader(bytes.NewReader(data)), nil))
	if (got.damage == nil) != (trickled.damage == nil) || got.damage == nil && got.names() != trickled.names() {
		t.Fatalf("%q with damage %v, but bytewise %q with %v", got.names(), got.damage, trickled.names(), trickled.damage)
	}
	var end int64
	for _, rec := range got.records {
		rec.Deviations()
		must(rec.VerifyDigests())
		if int64(len(block(rec))) != rec.Size() {
			t.Fatalf("a block of %d bytes has size %d", len(block(rec)), rec.Size())
		}
		if rec.Seekable() {
			if rec.Offset() < end {
				t.Fatalf("the record at %d overlaps the one that ends at %d", rec.Offset(), end)
			}
			if end = rec.Offset() + must(rec.Finish()); end > int64(len(data)) {
				t.Fatalf("a record ends at %d of %d", end, len(data))
			}
		}
	}
	checkCopy(t, got.records)
}

func seedArchive(f *testing.F, parts []string) {
	for name, member := range containers {
		data, _ := pack(member, parts...)
		f.Add(string(data), uint16(0))
		f.Add(strings.Join(parts, ""), uint16(len(name))<<13|uint16(name[0]))
	}
}

func FuzzWARC(f *testing.F) {
	seedArchive(f, fixtures["WARC"])
	seedArchive(f, []string{misstate(record("a", "some text"), -2), misstate(record("b", ""), 90), record("c", "", "WARC-Block-Digest: "+helloSHA1)})
	f.Add(string(wacz(entry{"archive/a.warc", record("a", ""), false})), uint16(0))
	f.Fuzz(checkAnyInput)
}

func FuzzARC(f *testing.F) {
	seedArchive(f, fixtures["ARC"])
	f.Add(" 0.0.0.0 00000000 1\nx\n", uint16(0))
	f.Add("http://a.test/ 192.0.2.1 19961104142103 text/html 200 - - 9 a.arc 1\nx\n", uint16(0))
	f.Fuzz(checkAnyInput)
}

func FuzzHTTP(f *testing.F) {
	for _, c := range codings {
		f.Add("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: " + c.label + "\r\n\r\n" + chunked(c.encode(prose(9)), 40))
		f.Add("HTTP/1.1 100 Go\n\nHTTP/2 200\nContent-Encoding: " + c.label + "\n\n" + c.encode(prose(9)))
	}
	f.Add("POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\n\r\nx")
	f.Fuzz(func(t *testing.T, message string) {
		var out bytes.Buffer
		w := warc.NewWriter(&out, &warc.WriterOptions{Compression: warc.Uncompressed})
		req, resp := warc.NewExchange("http://a.test/", noon, strings.NewReader(message), strings.NewReader(message))
		must(w.Write(req))
		must(w.Write(resp))
		for _, rec := range collect(warc.NewReader(&out, &warc.ReaderOptions{MaxBodySize: 1 << 20})).records {
			rec.Deviations()
			if faults := must(rec.VerifyDigests()); faults != nil {
				t.Fatal(faults)
			}
			resp, err := rec.Response()
			if err != nil {
				continue
			}
			if !strings.HasSuffix(message, string(must(io.ReadAll(resp.Payload())))) {
				t.Fatal("the payload is not the end of the message")
			}
			if _, err := resp.AppendDecoded(nil); !errors.Is(err, warc.ErrTooLarge) {
				decoded(t, resp)
			}
			resp.Truncated()
		}
	})
}
