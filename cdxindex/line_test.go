package cdxindex

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

func TestOtherToolsLines(t *testing.T) {
	want := Capture{Key: "test,a)/", Timestamp: "20260102030405", URL: "http://a.test/", MediaType: "text/html", Status: 200, Digest: "ABC", Length: 7, Offset: 9, Filename: "f.gz"}
	for _, file := range []string{
		`test,a)/ 20260102030405 {"url":"http:\/\/a.test\/","mime":"text/html","status":200,"digest":"sha1:ABC","length":7,"offset":9,"filename":"f.gz","charset":null}`,
		`{"urlkey": "test,a)/", "timestamp": "20260102030405123", "original": "http://a.test/", "mimetype": "text/html", "statuscode": "200", "digest": "ABC", "length": "7", "offset": "9", "filename": "f.gz"}`,
		"test,a)/ 20260102030405 http://a.test/ text/html 200 ABC - - 7 9 f.gz",
		"\ufeff CDX N b g V S a m s k\r\n\r\n# note\r\ntest,a)/ 20260102030405 f.gz 9 7 http://a.test/ text/html 200 ABC\r\n",
		string(gzipped(CDX11Header + string(want.AppendCDX11(nil)))),
	} {
		got, errs := collect(Read(strings.NewReader(file)))
		if len(errs) > 0 || len(got) != 1 || got[0] != want {
			t.Errorf("%q gives %+v, %v", file, got, errs)
		}
	}
}

func TestSpelling(t *testing.T) {
	c := Capture{Key: "test,a)/x", Timestamp: "20260102030405", URL: "http://a.test/é😀 \"\\\n\xff", Filename: "my f.gz"}
	if got, want := string(c.AppendCDXJ(nil)), `test,a)/x 20260102030405 {"url": "http://a.test/\u00e9\ud83d\ude00 \"\\\u000a%ff", "offset": "0", "filename": "my f.gz"}`+"\n"; got != want {
		t.Errorf("got %s", got)
	}
	if got, want := string(c.AppendCDX11(nil)), "test,a)/x 20260102030405 http://a.test/é😀%20\"\\%0a\xff - - - - - - 0 my%20f.gz\n"; got != want {
		t.Errorf("got %s", got)
	}
	line := `test,a)/ 20260102030405 {"url": "u", "recordid": "r", "more": {"a": [1]}}` + "\n"
	if c, err := ParseLine(line); err != nil || string(c.AppendCDXJ(nil)) != line {
		t.Errorf("unknown fields are lost: %+v, %v", c, err)
	}
}

func TestNoCutLineIsACapture(t *testing.T) {
	line := `test,a)/ 20260102030405 {"url": "u\"", "length": 12, "offset": "3"}`
	for n := range len(line) {
		if c, err := ParseLine(line[:n]); err == nil {
			t.Errorf("%q gives %+v", line[:n], c)
		}
	}
	good := line + "\n"
	got, errs := collect(Read(strings.NewReader(good + line + good + "junk\n" + good)))
	if _, ok := errors.AsType[*LineError](errors.Join(errs...)); len(got) != 2 || len(errs) != 2 || !ok {
		t.Errorf("got %d captures and %v", len(got), errs)
	}
	packed := gzipped(strings.Repeat(good, 3))
	for n := 1; n < len(packed); n++ {
		if _, errs := collect(Read(iotest.DataErrReader(bytes.NewReader(packed[:n])))); len(errs) == 0 {
			t.Errorf("a cut at %d goes unnoticed", n)
		}
	}
	// The last line comes together with the end of the input.
	if got, errs := collect(Read(iotest.DataErrReader(strings.NewReader(good + line)))); len(got) != 2 || len(errs) > 0 {
		t.Errorf("got %d captures and %v", len(got), errs)
	}
}

func TestCommonCrawlsOwnRows(t *testing.T) {
	dir := testenv.Shared(t, "samples/commoncrawl/range-records")
	table, err := os.ReadFile(filepath.Join(dir, "expected-cdx.tsv"))
	if err != nil || bytes.Count(table, []byte("\n")) != 3 {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		name, row, _ := strings.Cut(line, "\t")
		want, err := ParseLine(row)
		data, readErr := os.ReadFile(filepath.Join(dir, name))
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		got, err := firstCapture(data, want.Offset)
		got.Filename, got.Charset, got.Languages = want.Filename, want.Charset, want.Languages
		if err != nil || got != want {
			t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func firstCapture(archive []byte, offset int64) (Capture, error) {
	rec, err := warc.NewReader(bytes.NewReader(archive), &warc.ReaderOptions{Offset: offset}).Next()
	if err != nil {
		return Capture{}, err
	}
	return CaptureOf(rec)
}

func TestCaptureOf(t *testing.T) {
	const sha1OfABC = "VGMT4NSHA2AWVOR6EVYXQUGCNSONBWE5"
	record := func(kind, fields, block string) []byte {
		return []byte("WARC/1.1\r\nWARC-Type: " + kind + "\r\nWARC-Target-URI: <urn:X y>\r\n" + fields + "Content-Length: 3\r\n\r\n" + block + "\r\n\r\n")
	}
	for _, fields := range []string{"", "WARC-Payload-Digest: SHA1:a9993e364706816aba3e25717850c26c9cd0d89d\r\n"} {
		if c, err := firstCapture(record("resource", fields, "abc"), 0); err != nil || c.Digest != sha1OfABC || c.Key != "urn:x%20y" || c.MediaType != "unk" {
			t.Errorf("got %+v, %v", c, err)
		}
	}
	if c, err := firstCapture(record("revisit", "", "abc"), 0); err != nil || c.Digest != "" || c.MediaType != "warc/revisit" {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := firstCapture(record("request", "", "abc"), 0); !errors.Is(err, ErrNotCapture) {
		t.Errorf("got %v", err)
	}
	page := string(fixture.Page{URL: "http://a.test/"}.Record())
	if _, err := firstCapture(gzipped(page+page), 0); !errors.Is(err, ErrNotSeekable) {
		t.Errorf("got %v", err)
	}
}

func FuzzParseLine(f *testing.F) {
	f.Add(`k 2026 {"url": "\u00e9", "x": [1], "length": 3}`)
	f.Add("k 2026 u m 200 d - - 1 2 f")
	f.Fuzz(func(t *testing.T, line string) {
		if c, err := ParseLine(line); err == nil {
			if _, err := ParseLine(string(c.AppendCDXJ(nil))); err != nil {
				t.Fatal(err)
			}
		}
	})
}
