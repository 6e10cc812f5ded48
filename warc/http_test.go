package warc_test

import (
	"compress/flate"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

func response(t testing.TB, header, body string, fields ...string) (*warc.Record, *warc.Response) {
	t.Helper()
	rec := first(t, typedRecord(warc.TypeResponse, "a", "HTTP/1.1 200 OK\r\n"+header+"\r\n\r\n"+body, fields...))
	return rec, must(rec.Response())
}

func chunked(s string, size int) string {
	var out strings.Builder
	for chunk := range slices.Chunk([]byte(s), size) {
		fmt.Fprintf(&out, "%x\r\n%s\r\n", len(chunk), chunk)
	}
	return out.String() + "0\r\n\r\n"
}

var codings = []struct {
	label  string
	encode func(string) string
}{
	{"gzip", gzipped},
	{"zstd", zstded},
	{"br", func(s string) string { return compress(brotli.NewWriter, s) }},
	{"deflate", func(s string) string { return compress(zlib.NewWriter, s) }},
	{"deflate", func(s string) string {
		return compress(func(w io.Writer) *flate.Writer { return must(flate.NewWriter(w, 6)) }, s)
	}},
}

func prose(words int) string {
	var out strings.Builder
	for i := range words {
		fmt.Fprintf(&out, "<p>word %d ", i*i)
	}
	return out.String()
}

// decoded decodes a body in each way, and expects them to agree.
func decoded(t testing.TB, resp *warc.Response) string {
	t.Helper()
	streamed := string(must(io.ReadAll(resp.Decoded())))
	if string(must(resp.AppendDecoded([]byte(">")))) != ">"+streamed || string(must(lend.Decoded(resp))) != streamed {
		t.Fatal("Decoded, AppendDecoded and lend.Decoded disagree")
	}
	return streamed
}

func TestStatusLines(t *testing.T) {
	for line, want := range map[string]int{
		"HTTP/1.1 404 Not Found": 404, "HTTP/2 200 ": 200, "HTTP/1.1 200": 200, "HTTP/1.1 0 ": 0, "http/1.0  301Moved": 301,
		"200 OK": 200, "HTTP/1.1": 0, "ICY 200 OK": 200, "\r\nHTTP/1.1 200 OK": 200, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Made": 201,
	} {
		rec := first(t, typedRecord(warc.TypeResponse, "a", line+"\r\nX-Bad: a\x00b\nnonsense\r\nContent-Type : \"Text/HTML\"; charset=x\r\nA: 1\r\n 2\r\n\r\nbody"))
		resp := must(rec.Response())
		if resp.Status() != want || resp.MediaType() != "text/html" || resp.Header().Get("a") != "1 2" || decoded(t, resp) != "body" || len(rec.Deviations()) < 4 {
			t.Errorf("%q: status %d, type %q, deviations %q", line, resp.Status(), resp.MediaType(), rec.Deviations())
		}
	}
}

func TestNotHTTP(t *testing.T) {
	for _, content := range []string{"", "<html>HTTP/0.9</html>", "20080430204825\na.test. 589 IN A 192.0.2.1\n", "404 page not found\n"} {
		rec := first(t, typedRecord(warc.TypeResponse, "a", content))
		if _, err := rec.Response(); !errors.Is(err, warc.ErrNotHTTP) || block(rec) != content || rec.Deviations() == nil {
			t.Errorf("%q: %v", content, err)
		}
	}
	_, err := first(t, record("a", "HTTP/1.1 200 OK\r\n\r\n")).Response()
	wantError(t, err, warc.ErrNotHTTP, "")
}

func TestRequest(t *testing.T) {
	req := must(first(t, typedRecord(warc.TypeRequest, "a", "POST /a b?q HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"+chunked("x=1", 2))).Request())
	if got := [...]string{req.Method(), req.Target(), req.Proto(), string(must(req.AppendDecoded(nil)))}; got != [...]string{"POST", "/a b?q", "HTTP/1.1", "x=1"} {
		t.Errorf("%q", got)
	}
}

func TestDecoding(t *testing.T) {
	for _, text := range []string{"", "hi", prose(20), prose(30000), noise(40000)} {
		for _, c := range codings {
			label, body := "Content-Encoding: "+c.label, c.encode(text)
			for header, body := range map[string]string{
				label:                                    body,
				label + "\r\nTransfer-Encoding: Chunked": chunked(body, 1000),
				label + "\r\ntransfer-encoding:chunked":  body,
				label + ", gzip":                         gzipped(body),
				label + "\r\nContent-Length: 1":          text,
			} {
				if _, resp := response(t, header, body); decoded(t, resp) != text || resp.Truncated() {
					t.Errorf("%q on %d bytes: got %d, truncated %v", header, len(text), len(decoded(t, resp)), resp.Truncated())
				}
			}
		}
	}
}

func TestPlainTextUnderEveryLabel(t *testing.T) {
	for c := byte(' '); c <= '~'; c++ {
		for _, rest := range []string{"0", "}\n", "!DOCTYPE html>\n<html>", prose(50), prose(2000)} {
			text := string(c) + rest
			for _, coding := range codings {
				if _, resp := response(t, "Transfer-Encoding: chunked\r\nContent-Encoding: "+coding.label, text); decoded(t, resp) != text {
					t.Errorf("%s: %.20q became %.20q", coding.label, text, decoded(t, resp))
				}
			}
		}
	}
}

func TestBytesOverHeaders(t *testing.T) {
	const te = "Transfer-Encoding: chunked"
	for _, c := range []struct{ header, body, want, note string }{
		{te, "3;ext=1\r\nwor\r\n1 \nd\n0\r\nTrailer: x\r\n\r\n", "word", ""},
		{te, "0\r\n\r\n", "", ""},
		{te, "3\r\nabc\r\n0", "abc", ""},
		{te, "cafe\nau lait", "cafe\nau lait", "says chunked"},
		{te, "2\r\nnot chunked\r\n", "2\r\nnot chunked\r\n", "says chunked"},
		{te, "0\r\n1\r\n2\r\n", "0\r\n1\r\n2\r\n", "says chunked"},
		{te, "1\r\na\r\n1\r\nbroken", "abroken", ""},
		{"Content-Encoding: gzip", "plain", "plain", "says compressed"},
		{"Content-Encoding: br", gzipped("page"), "page", ""},
		{"Content-Encoding: gzip", gzipped("page") + "<!-- junk -->", "page", ""},
		{"Content-Encoding: gzip", codings[3].encode("page"), "page", ""},
		{"Content-Type: text/html", gzipped("page"), "page", ""},
		{"Content-Type: text/html\r\nTransfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(gzipped("page")), gzipped("page")), "page", ""},
		{"Content-Type: application/gzip", gzipped("file"), gzipped("file"), ""},
		{"X-Crawler-Content-Encoding: gzip", gzipped("file"), gzipped("file"), ""},
		{"Content-Length: 4", "\r\nbody", "body", "extra CRLF"},
		{"Content-Length: 6", "\r\nbody", "\r\nbody", ""},
	} {
		rec, resp := response(t, c.header, c.body)
		notes := strings.Join(rec.Deviations(), "; ")
		if got := decoded(t, resp); got != c.want || resp.Truncated() || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%q %q: %q, truncated %v, deviations %q", c.header, c.body, got, resp.Truncated(), notes)
		}
	}
}

func TestCutBody(t *testing.T) {
	text := prose(40000)
	bodies := map[string]string{"Transfer-Encoding: chunked": chunked(text, 999), fmt.Sprint("Content-Length: ", len(text)): text}
	for i, c := range codings {
		bodies[fmt.Sprintf("N: %d\r\nContent-Encoding: %s", i, c.label)] = c.encode(text)
		bodies[fmt.Sprintf("N: %d\r\nContent-Encoding: %s\r\nTransfer-Encoding: chunked", i, c.label)] = chunked(c.encode(text), 999)
	}
	for header, body := range bodies {
		_, resp := response(t, header, body[:len(body)*3/4])
		if truncated, got := resp.Truncated(), decoded(t, resp); !truncated || len(got) < len(text)/2 || !strings.HasPrefix(text, got) {
			t.Errorf("%q: %d of %d bytes, truncated %v", header, len(got), len(text), truncated)
		}
	}
}

func TestTruncatedByCrawler(t *testing.T) {
	_, declared := response(t, "A: b", "x", "WARC-Truncated: time")
	_, atLimit := response(t, "A: b", strings.Repeat("x", 1<<20))
	_, overLimit := response(t, "A: b", strings.Repeat("x", 1<<20+1))
	_, headOnly := response(t, "Content-Length: 100", "")
	if !declared.Truncated() || !atLimit.Truncated() || overLimit.Truncated() || headOnly.Truncated() {
		t.Error(declared.Truncated(), atLimit.Truncated(), overLimit.Truncated(), headOnly.Truncated())
	}
}

func TestBodyLimits(t *testing.T) {
	const limit = 100_000
	for _, c := range codings {
		for header, body := range map[string]string{c.label: c.encode(strings.Repeat("\x00", limit+1)), "gzip, " + c.label: c.encode(gzipped(noise(limit)))} {
			data := typedRecord(warc.TypeResponse, "a", "HTTP/1.1 200 OK\r\nContent-Encoding: "+header+"\r\n\r\n"+body)
			resp := must(must(warc.NewReader(strings.NewReader(data), &warc.ReaderOptions{MaxBodySize: limit}).Next()).Response())
			_, err := io.ReadAll(resp.Decoded())
			wantError(t, err, warc.ErrTooLarge, "decompressed body")
			_, err = resp.AppendDecoded(nil)
			wantError(t, err, warc.ErrTooLarge, "MaxBodySize")
		}
	}
	_, err := first(t, typedRecord(warc.TypeResponse, "a", "HTTP/1.1 200 OK\r\n"+strings.Repeat("A: b\r\n", 1<<18))).Response()
	wantError(t, err, warc.ErrTooLarge, "HTTP header")
}

func TestDamageShowsThroughDecoding(t *testing.T) {
	data := typedRecord(warc.TypeResponse, "a", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"+chunked(strings.Repeat("x", large), 4000))
	_, err := io.Copy(io.Discard, must(first(t, data[:len(data)-100]).Response()).Decoded())
	if _, ok := errors.AsType[*warc.DamageError](err); !ok {
		t.Errorf("error %v", err)
	}
}
