package interop

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/warc"
	"github.com/warcmill/warcmill/wat"
	"github.com/warcmill/warcmill/wet"
)

// contents are what warcmill writes. Each returns what a reader must find.
var contents = map[string]func(*testing.T, *warc.Writer) []record{"helpers": writeWithHelpers, "ARC": writeFromARC}

func eachFormat(t *testing.T, test func(t *testing.T, version string, compress bool)) {
	for _, version := range []string{"WARC/1.0", "WARC/1.1"} {
		for name, compress := range map[string]bool{"gzip": true, "plain": false} {
			t.Run(version[len("WARC/"):]+" "+name, func(t *testing.T) { test(t, version, compress) })
		}
	}
}

func create(t *testing.T, version string, compress bool) (*warc.Writer, string) {
	f, err := os.Create(filepath.Join(t.TempDir(), "ours"))
	must(t, err)
	t.Cleanup(func() { f.Close() })
	options := warc.WriterOptions{Version: version, Compression: warc.Uncompressed}
	if compress {
		options.Compression = warc.Gzip
	}
	return warc.NewWriter(f, &options), f.Name()
}

func peersRead(t *testing.T, path string, want []record) {
	for name, p := range peers {
		t.Run(name, func(t *testing.T) { compare(t, p.read(t, path), want) })
	}
}

func TestPeersReadOurs(t *testing.T) {
	for name, write := range contents {
		t.Run(name, func(t *testing.T) {
			eachFormat(t, func(t *testing.T, version string, compress bool) {
				w, path := create(t, version, compress)
				want := write(t, w)
				compare(t, readOurs(t, path), want)
				peersRead(t, path, want)
			})
		})
	}
}

func writeWithHelpers(t *testing.T, w *warc.Writer) (want []record) {
	write := func(d *warc.Draft, kind, url, block, payload string) *warc.Header {
		written, err := w.Write(d)
		must(t, err)
		want = append(want, record{kind, d.Header.Get("WARC-Record-ID"), url, []byte(block), []byte(payload)})
		return written.Header
	}
	const url, note, post = "https://a.test/", "software: test\r\n", "POST / HTTP/1.1\r\nHost: a.test\r\nContent-Length: 3\r\n\r\nq=1"
	date, fields, text := time.Date(2026, 1, 5, 1, 2, 3, 456e6, time.UTC), warc.ParseFields([]byte(note)), strings.NewReader

	write(warc.NewWarcinfo("ours.warc", fields), "warcinfo", "", note, note)
	req, resp := warc.NewExchange(url, date, text(post), text(okResponse("", tricky)))
	write(req, "request", url, post, "q=1")
	original := write(resp, "response", url, okResponse("", tricky), tricky)
	write(warc.NewMetadata(original, fields), "metadata", url, note, note)
	write(warc.NewConversion(original, "text/plain", text("Grüße")), "conversion", url, "Grüße", "Grüße")
	head := strings.TrimSuffix(okResponse("", tricky), tricky)
	write(warc.NewRevisit(url+"again", date, original, text(head)), "revisit", url+"again", head, "")
	for _, block := range []string{
		okResponse("Content-Encoding: gzip\r\n", gzipped("hello")),
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nhel\r\n2\r\nlo\r\n0\r\n\r\n",
	} {
		write(warc.NewResponse(url, date, text(block)), "response", url, block, "hello")
	}
	for _, content := range []string{"", noise(5 << 20)} { // the second is spooled
		write(warc.NewResource(url+"file", date, "application/octet-stream", io.MultiReader(text(content))), "resource", url+"file", content, content)
	}
	write(warc.NewDraft(warc.TypeResource, "urn:test:notes", date, "text/plain", text(tricky)), "resource", "urn:test:notes", tricky, tricky)
	return want
}

func writeFromARC(t *testing.T, w *warc.Writer) []record {
	const columns = "1 0 test\nURL IP-address Archive-date Content-type Archive-length\n\n"
	page := okResponse("", tricky)
	arc := fmt.Sprintf("filedesc://a.arc 0.0.0.0 20080101000000 text/plain %d\n%s\n", len(columns), columns) +
		fmt.Sprintf("http://a.test/ 192.0.2.1 20080101000001 text/html %d\n%s\n", len(page), page) +
		fmt.Sprintf("http://a.test/two words 0 2008010100 no-type %d\n%s\n", len(page), page)
	want := []record{
		{Type: "warcinfo", Block: []byte(columns), Payload: []byte(columns)},
		{Type: "response", URL: "http://a.test/", Block: []byte(page), Payload: []byte(tricky)},
		{Type: "response", URL: "http://a.test/two%20words", Block: []byte(page), Payload: []byte(tricky)},
	}
	r := warc.NewReader(strings.NewReader(arc), nil)
	for i := range want {
		rec, err := r.Next()
		must(t, err)
		_, err = w.Copy(rec)
		must(t, err)
		want[i].ID = rec.ID()
	}
	return want
}

func TestPeersReadDerived(t *testing.T) {
	type deriver interface {
		Write(*warc.Record) error
		Close() error
	}
	w, source := create(t, "WARC/1.1", true)
	writeWithHelpers(t, w)
	for name, start := range map[string]func(*warc.Writer) deriver{
		"WAT": func(w *warc.Writer) deriver { return wat.NewWriter(w, nil) },
		"WET": func(w *warc.Writer) deriver { return wet.NewWriter(w, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			w, path := create(t, "WARC/1.0", true)
			d := start(w)
			for rec, err := range warc.NewReader(open(t, source), nil).All() {
				must(t, err)
				must(t, d.Write(rec))
			}
			must(t, d.Close())
			peersRead(t, path, readOurs(t, path))
		})
	}
}
