package warc_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/dict"
	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/warc"
)

func TestARCHeaders(t *testing.T) {
	const response = "HTTP/1.0 200 OK\r\n\r\nhello"
	for _, c := range []struct{ line, url, ip, date, mediaType, version string }{
		{"http://a.test/ 192.0.2.1 20080430204825 text/html", "http://a.test/", "192.0.2.1", "2008-04-30 20:48:25", "text/html", "ARC/1"},
		{"http://a.test/a b 12345678 192.0.2.1 20080430204825 text/html; charset=x", "http://a.test/a b 12345678", "192.0.2.1", "2008-04-30 20:48:25", "text/html; charset=x", "ARC/1"},
		{"http://a.test/ 0 20080430 ", "http://a.test/", "", "2008-04-30 00:00:00", "", "ARC/1"},
		{"http://a.test/ 192.0.2.1 200804302048259999 no-type", "http://a.test/", "192.0.2.1", "2008-04-30 20:48:25", "no-type", "ARC/1"},
		{"http://a.test/ 192.0.2.1 20080430996199", "http://a.test/", "192.0.2.1", "2008-04-30 00:00:00", "", "ARC/1"},
		{"http://a.test/ 192.0.2.1 null text/html", "http://a.test/", "192.0.2.1", "1970-01-01 00:00:00", "text/html", "ARC/1"},
		{"a.test/\rx 192.0.2.1 20080430204825 text/html", "a.test/%0Dx", "192.0.2.1", "2008-04-30 20:48:25", "text/html", "ARC/1"},
		{"http://a.test/ 192.0.2.1 19961104142103 text/html 200 fac069 - 123456789 a.arc", "http://a.test/", "192.0.2.1", "1996-11-04 14:21:03", "text/html", "ARC/2"},
	} {
		for name, member := range containers {
			data, _ := pack(member, arcPreamble, fmt.Sprintf("\n\n%s %d\n%s\n", c.line, len(response), response))
			got := readAll(t, data)
			if len(got.records) != 2 || got.damage != nil || got.records[0].Type() != warc.TypeWarcinfo {
				t.Fatalf("%s %q: %q, damage %v", name, c.line, got.names(), got.damage)
			}
			rec := got.records[1]
			have := [...]string{rec.URL(), rec.Header().Get("WARC-IP-Address"), rec.Date().Format(time.DateTime), rec.Header().Get("ARC-Content-Type"), rec.Version()}
			if have != [...]string{c.url, c.ip, c.date, c.mediaType, c.version} || string(must(must(rec.Response()).AppendDecoded(nil))) != "hello" {
				t.Errorf("%s %q: %q", name, c.line, have)
			}
			checkOffsets(t, data, got.records)

			var out strings.Builder
			must(warc.NewWriter(&out, nil).Copy(rec))
			converted := first(t, out.String())
			if converted.Version() != "WARC/1.1" || converted.Deviations() != nil || converted.Header().Get("WARC-Payload-Digest") != helloSHA1 {
				t.Errorf("%q converts with deviations %q", c.line, converted.Deviations())
			}
		}
	}
}

func TestARCWithoutSeparators(t *testing.T) {
	a, b := strings.TrimSuffix(arcRecord("a", "one"), "\n"), strings.TrimSuffix(arcRecord("b", "two"), "\n")
	data := []byte(arcPreamble + a + b)
	got := readAll(t, data)
	if got.names() != " a b" || got.damage != nil {
		t.Fatalf("%q, damage %v", got.names(), got.damage)
	}
	checkOffsets(t, data, got.records)

	// A length that runs into the next URL must not pass for a shorter URL.
	got = readAll(t, []byte(arcPreamble+strings.Replace(a, " 3\n", " 5\n", 1)+b))
	if got.names() != " b" || len(got.damage) != 1 || got.records[1].URL() != "http://a.test/b" {
		t.Errorf("%q, damage %v", got.names(), got.damage)
	}
}

func skippable(magic byte, content string) string {
	return string(binary.LittleEndian.AppendUint32([]byte{magic, 0x2a, 0x4d, 0x18}, uint32(len(content)))) + content
}

func TestZstdDictionary(t *testing.T) {
	var samples [][]byte
	for i := range 50 {
		samples = append(samples, []byte(record(fmt.Sprint(i), noise(i+20))))
	}
	dictionary := must(dict.BuildZstdDict(samples, dict.Options{MaxDictSize: 2048, HashBytes: 6, ZstdDictID: 77}))
	encoder := must(zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary), zstd.WithEncoderConcurrency(1)))
	frame := func(s string) string { return string(encoder.EncodeAll([]byte(s), nil)) }
	// The second record has a frame each for its header, block and line ends.
	inner := record("inner", "")
	head, _, _ := strings.Cut(record("b", inner), inner)
	frames := frame(record("a", "1")) + skippable(0x50, "note") + frame(head) + frame(inner) + frame("\r\n\r\n")
	for _, stored := range []string{string(dictionary), zstded(string(dictionary))} {
		data := []byte(skippable(0x5d, stored) + frames)
		got := readAll(t, data)
		if got.names() != "a b" || got.damage != nil {
			t.Fatalf("%q, damage %v", got.names(), got.damage)
		}
		if b := got.records[1]; b.Deviations() != nil || b.Offset()+must(b.Finish()) != int64(len(data)) {
			t.Errorf("ends at %d of %d, deviations %v", b.Offset()+must(b.Finish()), len(data), b.Deviations())
		}
		checkOffsets(t, data, got.records)
	}
	wantError(t, readAll(t, []byte(frames)).damage[0], nil, "needs the dictionary")
}

type entry struct {
	name, content string
	deflate       bool
}

func wacz(entries ...entry) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range append(entries, entry{"datapackage.json", "{}", true}) {
		header := &zip.FileHeader{Name: e.name}
		if e.deflate {
			header.Method = zip.Deflate
		}
		must(io.WriteString(must(w.CreateHeader(header)), e.content))
	}
	must(0, w.Close())
	return out.Bytes()
}

func TestWACZ(t *testing.T) {
	data := wacz(
		entry{"archive/1.warc.gz", gzipped(record("a", "1")) + gzipped(record("b", noise(300<<10))), false},
		entry{"archive/2.warc", record("c", "3") + record("d", "marker"), false},
		entry{"archive/empty.warc.gz", "", false},
		entry{"archive/.DS_Store", "junk", false},
		entry{"archive/3.warc", record("e", "5"), true},
	)
	for _, src := range []io.Reader{bytes.NewReader(data), bytes.NewBuffer(data)} {
		got := collect(warc.NewReader(src, nil))
		if got.names() != "a b c d e" || got.damage != nil || got.err != nil || !got.records[3].Seekable() || got.records[4].Seekable() {
			t.Fatalf("%T: %q, damage %v, error %v", src, got.names(), got.damage, got.err)
		}
		checkOffsets(t, data, got.records)
	}
	got := readAll(t, bytes.Replace(data, []byte("marker"), []byte("MARKER"), 1))
	if len(got.damage) != 1 || !strings.HasSuffix(got.names(), "e") {
		t.Errorf("a changed entry gives %q, damage %v", got.names(), got.damage)
	}
	got = readAll(t, wacz(entry{"archive/1.warc", "<html>", false}, entry{"archive/2.warc", record("a", ""), false}))
	if len(got.damage) != 1 || got.names() != "a" {
		t.Errorf("a foreign entry gives %q, damage %v", got.names(), got.damage)
	}
	_, err := warc.NewReader(bytes.NewReader(wacz()), nil).Next()
	wantError(t, err, warc.ErrNotArchive, "ZIP file")
}

func TestContentDecidesWhichZIPEntriesAreRead(t *testing.T) {
	got := readAll(t, wacz(
		entry{"crawl/A.WARC.GZ", gzipped(record("a", "")), false},
		entry{"crawl/notes.txt", "WARC/ is a format", true},
		entry{"crawl/b.warc.wet.gz", gzipped(record("b", "")), false},
		entry{"crawl/c.warc.gz.open", gzipped(record("c", "")), false},
		entry{"crawl/d", record("d", ""), true},
		entry{"crawl/e.warc.xz", "\xfd7zXZ", false},
	))
	if got.names() != "a b c d" || len(got.damage) != 1 || !strings.Contains(got.damage[0].Error(), "xz") {
		t.Errorf("%q, damage %v", got.names(), got.damage)
	}
}

func waczOf(name string) string {
	return string(wacz(entry{"archive/1.warc.gz", gzipped(record(name, "")), false}))
}

func TestWACZFilesInsideOne(t *testing.T) {
	data := wacz(
		entry{"1.wacz", waczOf("a"), false},
		entry{"deflated.wacz", waczOf("x"), true},
		entry{"2.wacz", waczOf("b"), false},
		entry{"cut.wacz", waczOf("y")[:100], false},
		entry{"deep.wacz", string(wacz(entry{"3.wacz", waczOf("z"), false})), false},
		entry{"archive/4.warc", record("c", ""), false},
	)
	got := readAll(t, data)
	if got.names() != "a b c" || len(got.damage) != 3 || !got.records[1].Seekable() {
		t.Errorf("%q, damage %v", got.names(), got.damage)
	}
	checkOffsets(t, data, got.records)
}

func TestJoinedWACZFilesAreDamage(t *testing.T) {
	for _, second := range []string{waczOf("b"), waczOf("longer"), waczOf("b")[:100]} {
		got := readAll(t, []byte(waczOf("a")+second))
		if len(got.records) != 1 || len(got.damage) != 1 || !strings.Contains(got.damage[0].Error(), "are joined") {
			t.Errorf("%q, damage %v", got.names(), got.damage)
		}
	}
}

func TestZIP64WithAComment(t *testing.T) {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	must(0, w.SetComment("a comment"))
	for range 1 << 16 { // too many for the plain format
		must(w.CreateRaw(&zip.FileHeader{Name: "empty"}))
	}
	must(io.WriteString(must(w.Create("a.warc")), record("a", "")))
	must(0, w.Close())
	if got := readAll(t, data.Bytes()); got.names() != "a" || got.damage != nil {
		t.Errorf("%q, damage %v", got.names(), got.damage)
	}
}

func TestCompressedTwice(t *testing.T) {
	for _, inner := range []string{gzipped(record("a", "")), zstded(record("a", "")), waczOf("a")} {
		_, err := warc.NewReader(strings.NewReader(gzipped(inner)), nil).Next()
		wantError(t, err, warc.ErrNotArchive, "compressed twice")
	}
}

func TestLargeZstdWindowNamesTheLimit(t *testing.T) {
	const emptyFrameWith2GiBWindow = "\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"
	got := readAll(t, []byte(emptyFrameWith2GiBWindow+zstded(record("a", ""))))
	if got.names() != "a" || len(got.damage) != 1 || !strings.Contains(got.damage[0].Error(), "limit of 128 MiB") {
		t.Errorf("%q, damage %v", got.names(), got.damage)
	}
}
