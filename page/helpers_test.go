package page_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

const (
	pageURL = "https://www.example.com/dir/page.html"
	pairWAT = "samples/commoncrawl/pair-2026-12/sample.wat.gz"
	pairWET = "samples/commoncrawl/pair-2026-12/test.wet"
)

// record writes a WARC record. Fields come before the defaults, and so win.
func record(t warc.Type, block string, fields ...string) string {
	fields = append(fields, "WARC-Target-URI: "+pageURL, "WARC-Date: 2025-03-04T05:06:07Z", "WARC-Record-ID: <urn:test:1>")
	var head strings.Builder
	seen := map[string]bool{}
	for _, field := range fields {
		if name, _, _ := strings.Cut(field, ":"); !seen[name] {
			seen[name] = true
			head.WriteString(field + "\r\n")
		}
	}
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\n%sContent-Length: %d\r\n\r\n%s\r\n\r\n", t, &head, len(block), block)
}

// response writes a 200 response. contentType may run on into further fields.
func response(contentType, body string, fields ...string) string {
	head := "HTTP/1.1 200 OK\r\n"
	if contentType != "" {
		head += "Content-Type: " + contentType + "\r\n"
	}
	return record(warc.TypeResponse, head+"\r\n"+body, append(fields, "Content-Type: application/http; msgtype=response")...)
}

func label(code string, fields ...string) string {
	return record(warc.TypeMetadata, `languages-cld2: {"languages":[{"code-iso-639-3":"`+code+`"}]}`+"\r\n", fields...)
}

func watRecord(htmlJSON string, fields ...string) string {
	return record(warc.TypeMetadata, `{"Envelope":{"Payload-Metadata":{"HTTP-Response-Metadata":{`+
		`"Response-Message":{"Status":"200"},"Headers":{"content-type":"text/html","set-cookie":["a=1","b=2"]},`+
		`"Entity-Length":"1048576","HTML-Metadata":`+htmlJSON+`}},"WARC-Header-Metadata":{"WARC-Type":"response",`+
		`"WARC-Protocol":["h2","tls/1.3"],"WARC-Target-URI":"`+pageURL+`"}}}`, append(fields, "Content-Type: application/json")...)
}

func wetRecord(text string, fields ...string) string {
	return record(warc.TypeConversion, text, append(fields, "Content-Type: text/plain")...)
}

func read(archive string, need page.Need) *page.Reader {
	return page.NewReader(warc.NewReader(strings.NewReader(archive), nil), &page.ReaderOptions{Need: need})
}

func first(archive string) *page.Page { return must(read(archive, 0).Next()) }

func shared(t testing.TB, name string) string {
	return string(must(os.ReadFile(testenv.Shared(t, name))))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// describe lists links a line each.
func describe(links []page.Link) string {
	var b bytes.Buffer
	for _, l := range links {
		fmt.Fprintf(&b, "%s/%s|%s|%s|%s\n", l.Element, l.Attr, l.URL(), l.Text, l.Rel)
	}
	return b.String()
}
