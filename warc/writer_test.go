package warc_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

var noon = time.Date(2024, 3, 1, 12, 0, 0, 5e8, time.UTC)

func resource(name, content string) *warc.Draft {
	return warc.NewResource("http://a.test/"+name, noon, "text/plain", strings.NewReader(content))
}

// checkSound expects a record with nothing to report.
func checkSound(t testing.TB, rec *warc.Record) {
	t.Helper()
	if faults := append(must(rec.VerifyDigests()), rec.Deviations()...); faults != nil {
		t.Fatalf("%s record: %q", rec.Type(), faults)
	}
}

func TestWriteThenRead(t *testing.T) {
	pieces := []string{"\r\n", "\r", "\n", "WARC/1.1\r\n", "\x1f\x8b\x08", "text", record("inner", ""), noise(70000)}
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 1))
		opts := &warc.WriterOptions{
			Compression: warc.Compression(seed % 3), Level: rng.IntN(6), Version: []string{"", "1.0", "WARC/1.1"}[rng.IntN(3)],
			Digest: []string{"", "sha256", "sha512", "md5", "none"}[rng.IntN(5)],
		}
		var out bytes.Buffer
		w := warc.NewWriter(&out, opts)
		var written []warc.Written
		var blocks []string
		for i := range 1 + rng.IntN(8) {
			var content string
			for range rng.IntN(6) {
				content += pieces[rng.IntN(len(pieces))]
			}
			d := resource(fmt.Sprint(i), content)
			d.Header.Add("X-Note", []string{"WARC/1.0", "a: b", "Grüße"}[rng.IntN(3)])
			written, blocks = append(written, must(w.Write(d))), append(blocks, content)
		}
		got := readAll(t, out.Bytes())
		if len(got.records) != len(written) || got.damage != nil || w.Offset() != int64(out.Len()) {
			t.Fatalf("seed %d: %q, damage %v", seed, got.names(), got.damage)
		}
		for i, rec := range got.records {
			checkSound(t, rec)
			if block(rec) != blocks[i] || rec.Offset() != written[i].Offset || must(rec.Finish()) != written[i].Length ||
				!bytes.Equal(must(rec.Header().AppendText(nil)), must(written[i].Header.AppendText(nil))) ||
				(rec.Header().Get("WARC-Block-Digest") == "") != (opts.Digest == "none") {
				t.Fatalf("seed %d: record %d differs", seed, i)
			}
		}
	}
}

func TestDraftsOfEachType(t *testing.T) {
	const head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
	for version, date := range map[string]string{"1.1": "2024-03-01T12:00:00.5Z", "1.0": "2024-03-01T12:00:00Z"} {
		var out bytes.Buffer
		w := warc.NewWriter(&out, &warc.WriterOptions{Version: version})
		fields := warc.ParseFields([]byte("via: here"))
		req, resp := warc.NewExchange("http://a.test/", noon, strings.NewReader("GET / HTTP/1.1\r\n\r\n"), strings.NewReader(head+chunked("hello", 2)))
		must(w.Write(warc.NewWarcinfo("a.warc.gz", fields)))
		must(w.Write(req))
		original := must(w.Write(resp)).Header
		must(w.Write(warc.NewMetadata(original, fields)))
		must(w.Write(warc.NewConversion(original, "text/plain", strings.NewReader("hello"))))
		must(w.Write(warc.NewRevisit("http://b.test/", noon, original, strings.NewReader(head))))

		recs := readAll(t, out.Bytes()).records
		for _, rec := range recs {
			checkSound(t, rec)
		}
		for _, c := range []struct {
			record      int
			name, value string
		}{
			{0, "WARC-Payload-Digest", ""}, {1, "WARC-Warcinfo-ID", recs[0].ID()}, {1, "WARC-Date", date},
			{2, "WARC-Concurrent-To", recs[1].ID()}, {2, "WARC-Payload-Digest", helloSHA1},
			{3, "WARC-Concurrent-To", recs[2].ID()}, {3, "WARC-Date", date}, {3, "Content-Length", "11"},
			{4, "WARC-Refers-To", recs[2].ID()}, {4, "WARC-Block-Digest", helloSHA1},
			{5, "WARC-Payload-Digest", helloSHA1}, {5, "WARC-Refers-To-Date", date},
			{5, "WARC-Profile", "http://netpreserve.org/warc/" + version + "/revisit/identical-payload-digest"},
		} {
			if rec := recs[c.record]; rec.Header().Get(c.name) != c.value || rec.Version() != "WARC/"+version {
				t.Errorf("%s %s: %s is %q, want %q", rec.Version(), rec.Type(), c.name, rec.Header().Get(c.name), c.value)
			}
		}
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	with := func(name, value string) *warc.Draft {
		d := resource("a", "hello")
		d.Header.Set(name, value)
		return d
	}
	injected := warc.ParseFields([]byte("A: b"))
	injected.Set("A", "b\r\nC: d")
	cut := record("a", strings.Repeat("x", large))
	var out bytes.Buffer
	w := warc.NewWriter(&out, nil)
	for _, c := range []struct {
		draft *warc.Draft
		cause string
	}{
		{with("A", "b\nC: d"), "line break"}, {resource("a\r", ""), "line break"}, {warc.NewWarcinfo("", injected), "line break"},
		{with("A b", "c"), "header name"}, {with("Content-Length", "6"), "has 5 bytes"}, {with("WARC-Target-URI", ""), "WARC-Target-URI"},
		{&warc.Draft{}, "WARC-Type"}, {with("A", strings.Repeat("x", 1<<20)), "exceeds the limit"},
		{warc.NewResponse("http://a.test/", noon, iotest.TimeoutReader(strings.NewReader("ab"))), "timeout"},
		{warc.NewRevisit("http://a.test/", noon, resource("a", "").Header, nil), "WARC-Payload-Digest"},
	} {
		_, err := w.Write(c.draft)
		wantError(t, err, nil, c.cause)
	}
	_, err := w.Copy(first(t, cut[:len(cut)-10]))
	wantError(t, err, io.ErrUnexpectedEOF, "damage")
	must(w.Write(resource("after", "")))
	if got := readAll(t, out.Bytes()); got.names() != "after" || got.damage != nil {
		t.Errorf("%q, damage %v", got.names(), got.damage)
	}
	for _, opts := range []warc.WriterOptions{{Version: "0.18"}, {Level: 10}, {Digest: "crc"}, {Compression: 9}} {
		if _, err := warc.NewWriter(&out, &opts).Write(resource("a", "")); err == nil {
			t.Errorf("%+v is accepted", opts)
		}
	}
}

func TestDestinationFailureIsFinal(t *testing.T) {
	r, pipe := io.Pipe()
	failure := errors.New("no space")
	r.CloseWithError(failure)
	w := warc.NewWriter(pipe, nil)
	for range 2 {
		_, err := w.Write(resource("a", ""))
		wantError(t, err, failure, "offset 0")
	}
}

func TestCopyIsVerbatim(t *testing.T) {
	text := "WARC/0.18\nwarc-type:resource\nX: \xff\xfe \r\r\n  folded\njunk\ncontent-length : 005\n\nhello\r\n\r\n" + record("b", strings.Repeat("x", large))
	var out strings.Builder
	w := warc.NewWriter(&out, &warc.WriterOptions{Compression: warc.Uncompressed})
	for rec, err := range warc.NewReader(strings.NewReader(gzipped(text)), nil).All() {
		must(w.Copy(must(rec, err)))
	}
	if out.String() != text {
		t.Errorf("%.200q", out.String())
	}
}

func TestZstdFramesStateSizeAndChecksum(t *testing.T) {
	for _, content := range []string{"", noise(300 << 10), strings.Repeat("x", large)} {
		var out bytes.Buffer
		d := warc.NewDraft("x", "", noon, "", strings.NewReader(content))
		must(warc.NewWriter(&out, &warc.WriterOptions{Compression: warc.Zstd, Digest: "none"}).Write(d))
		var h zstd.Header
		if err := h.Decode(out.Bytes()); err != nil || !h.HasFCS || !h.HasCheckSum || h.WindowSize > 8<<20 || h.SingleSegment && h.FrameContentSize > 8<<20 {
			t.Errorf("%d bytes: %+v, %v", len(content), h, err)
		}
		checkSound(t, first(t, out.String()))
	}
}

func TestHugeRecordInBoundedMemory(t *testing.T) {
	testenv.Slow(t)
	const size = 200 << 20
	zeros := readerFunc(func(p []byte) (int, error) { clear(p); return len(p), nil })
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var out bytes.Buffer
	body := io.MultiReader(strings.NewReader("HTTP/1.1 200 OK\r\n\r\n"), io.LimitReader(zeros, size))
	must(warc.NewWriter(&out, &warc.WriterOptions{Level: 1, TempDir: t.TempDir()}).Write(warc.NewResponse("http://a.test/", noon, body)))
	rec := must(warc.NewReader(&out, nil).Next())
	checkSound(t, rec)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; rec.Size() < size || allocated > 64<<20 {
		t.Errorf("a block of %d bytes took %d", rec.Size(), allocated)
	}
}

func TestLargeSeekableBlock(t *testing.T) {
	src := strings.NewReader("skip" + noise(5<<20))
	must(src.Seek(4, io.SeekStart))
	var out strings.Builder
	opts := &warc.WriterOptions{Compression: warc.Uncompressed}
	must(warc.NewWriter(&out, opts).Write(warc.NewResource("http://a.test/", noon, "a/b", src)))
	rec := first(t, out.String())
	if checkSound(t, rec); !slices.Equal(must(rec.AppendBlock(nil)), []byte(noise(5<<20))) || src.Len() != 0 {
		t.Errorf("wrote %d bytes and left %d", rec.Size(), src.Len())
	}
}
