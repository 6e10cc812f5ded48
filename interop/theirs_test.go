package interop

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestWeReadPeers(t *testing.T) {
	var want []record
	add := func(kind, block, payload string) {
		id := fmt.Sprintf("<urn:uuid:00000000-0000-4000-8000-%012d>", len(want))
		want = append(want, record{kind, id, fmt.Sprint("https://a.test/", len(want)), []byte(block), []byte(payload)})
	}
	add("request", "POST / HTTP/1.1\r\nContent-Length: 3\r\nHost: a.test\r\n\r\nq=1", "q=1")
	add("response", okResponse("", tricky), tricky)
	add("response", okResponse("", ""), "")
	add("resource", noise(300<<10), noise(300<<10))
	for name, p := range peers {
		t.Run(name, func(t *testing.T) {
			eachFormat(t, func(t *testing.T, version string, compress bool) {
				compare(t, readOurs(t, p.write(t, want, version, compress)), want)
			})
		})
	}
}

func TestWeReadWget(t *testing.T) {
	wget := testenv.Program(t, "wget")
	pages := map[string]string{
		"/":        `<a href="/chunked">a</a> <a href="/gzip">b</a> <a href="/image">c</a>`,
		"/chunked": tricky, "/gzip": tricky, "/image": noise(200 << 10),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := pages[r.URL.Path]
		switch r.URL.Path {
		case "/chunked":
			_, _ = io.WriteString(w, body[:6])
			w.(http.Flusher).Flush()
			body = body[6:]
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			body = gzipped(body)
		}
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()

	for name, flag := range map[string]string{"wget.warc.gz": "--warc-compression", "wget.warc": "--no-warc-compression"} {
		t.Run(name, func(t *testing.T) {
			c := exec.CommandContext(t.Context(), wget, "--no-config", "--no-proxy", "--no-hsts", "--no-verbose", "--recursive", "--execute=robots=off", "--warc-file=wget", flag, server.URL+"/")
			c.Dir = t.TempDir()
			if out, err := c.CombinedOutput(); err != nil {
				t.Fatalf("wget: %v: %s", err, out)
			}
			path := filepath.Join(c.Dir, name)
			records, got := readOurs(t, path), map[string]string{}
			for _, r := range records {
				if r.Type == "response" {
					got[r.URL[len(server.URL):]] = string(r.Payload)
				}
			}
			if !maps.Equal(got, pages) {
				t.Errorf("got %.60q", got)
			}
			if theirs := readSlyrz(t, path); len(records) != len(theirs) {
				t.Errorf("got %d records, and slyrz/warc %d", len(records), len(theirs))
			}
		})
	}
}
