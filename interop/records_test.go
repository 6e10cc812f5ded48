// Package interop tests that other tools read what warcmill writes, and that
// warcmill reads what they write. README.md says how to run it.
package interop

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/warc"
)

// record is what all tools must agree on.
type record struct {
	Type, ID, URL string
	Block         []byte
	// Payload is the decoded body of an HTTP message, or else the block.
	Payload []byte
}

func (r record) isHTTP() bool {
	return r.Type == "request" || r.Type == "response" || r.Type == "revisit"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readAll(t *testing.T, r io.Reader) []byte {
	t.Helper()
	data, err := io.ReadAll(r)
	must(t, err)
	return data
}

func open(t *testing.T, path string) *os.File {
	t.Helper()
	f, err := os.Open(path)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func compare(t *testing.T, got, want []record) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %d records, want %d", len(got), len(want))
	}
	for i, w := range want {
		if g := got[i]; g.Type != w.Type || g.ID != w.ID || g.URL != w.URL || !bytes.Equal(g.Block, w.Block) || !bytes.Equal(g.Payload, w.Payload) {
			t.Errorf("record %d:\n got %.200q (%d, %d bytes)\nwant %.200q (%d, %d bytes)", i, g, len(g.Block), len(g.Payload), w, len(w.Block), len(w.Payload))
		}
	}
}

// readOurs reads a file with warcmill, and requires that its digests hold.
func readOurs(t *testing.T, path string) (records []record) {
	t.Helper()
	for rec, err := range warc.NewReader(open(t, path), nil).All() {
		must(t, err)
		rec, err = rec.Keep()
		must(t, err)
		r := record{Type: string(rec.Type()), ID: rec.ID(), URL: rec.URL(), Block: readAll(t, rec.Block())}
		r.Payload = r.Block
		if resp, err := rec.Response(); err == nil {
			r.Payload = readAll(t, resp.Decoded())
		} else if req, err := rec.Request(); err == nil {
			r.Payload = readAll(t, req.Decoded())
		}
		if mismatches, err := rec.VerifyDigests(); err != nil || mismatches != nil {
			t.Errorf("%s %s: %v, %v", r.Type, r.URL, mismatches, err)
		}
		records = append(records, r)
	}
	return records
}

// tricky is a body that looks like the start of a record.
const tricky = "<p>Grüße\r\n\r\nWARC/1.0\r\nContent-Length: 3\r\n\r\n</p>"

func noise(n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text) // a buffer cannot fail
	_ = w.Close()
	return out.String()
}

func okResponse(fields, body string) string {
	return fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\nContent-Type: text/html\r\n%s\r\n%s", len(body), fields, body)
}
