package crawltest

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
)

// CodedPages is the content of each path of Codings. A page is found only by
// decoding the one before it.
var CodedPages = map[string]string{
	"/":             `<a href="/chunked">first</a>`,
	"/chunked":      `<a href="/gzip">second</a>`,
	"/gzip":         `<a href="/chunked-gzip">third</a>`,
	"/chunked-gzip": `<a href="/">last</a>`,
}

// Codings sends each page in the way that its path names.
var Codings = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	page, ok := CodedPages[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	w.Header()["x-odd-CASE"] = []string{"kept"}
	var out io.Writer = w
	if strings.Contains(r.URL.Path, "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(w)
		defer compressed.Close()
		out = compressed
	}
	_, _ = io.WriteString(out, page[:12])
	if strings.Contains(r.URL.Path, "chunked") {
		_ = http.NewResponseController(w).Flush()
	}
	_, _ = io.WriteString(out, page[12:])
})
