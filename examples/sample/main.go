// Command sample writes examples/sample.warc.gz from the pages beside it:
//
//	go run ./examples/sample > examples/sample.warc.gz
package main

import (
	"bytes"
	"embed"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/warcmill/warcmill/warc"
)

//go:embed pages
var pages embed.FS

const html = "text/html; charset=utf-8"

var captures = []struct{ url, status, server, mediaType, file string }{
	{"https://mill.example/", "200 OK", "nginx", html, "mill-home.html"},
	{"https://mill.example/flour", "200 OK", "nginx", html, "mill-flour.html"},
	{"https://mill.example/contact", "200 OK", "nginx", html, "mill-contact.html"},
	{"https://mill.example/robots.txt", "200 OK", "nginx", "text/plain", "mill-robots.txt"},
	{"https://mill.example/prices", "404 Not Found", "nginx", html, "mill-missing.html"},
	{"https://bakery.example/", "200 OK", "Apache", html, "bakery-home.html"},
	{"https://bakery.example/recipes/rye", "200 OK", "Apache", html, "bakery-rye.html"},
	{"https://bakery.example/de/", "200 OK", "Apache", html, "bakery-de.html"},
	{"https://valley-news.example/", "200 OK", "Caddy", html, "news-home.html"},
	{"https://valley-news.example/2026/wheel", "200 OK", "Caddy", html, "news-wheel.html"},
}

func main() {
	if err := write(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func write(out io.Writer) error {
	date := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	var info warc.Header
	info.Add("description", "Invented pages for trying warcmill")
	drafts := []*warc.Draft{warc.NewWarcinfo("sample.warc.gz", &info)}
	drafts[0].Header.Set("WARC-Date", date.Format(time.RFC3339))
	for _, c := range captures {
		body, err := pages.ReadFile("pages/" + c.file)
		if err != nil {
			return err
		}
		target, err := url.Parse(c.url)
		if err != nil {
			return err
		}
		date = date.Add(time.Second)
		request := fmt.Sprintf("GET %s HTTP/1.1\r\nHost: %s\r\n\r\n", target.Path, target.Host)
		response := fmt.Appendf(nil, "HTTP/1.1 %s\r\nServer: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s",
			c.status, c.server, c.mediaType, len(body), body)
		req, resp := warc.NewExchange(c.url, date, strings.NewReader(request), bytes.NewReader(response))
		drafts = append(drafts, req, resp)
	}
	fixIDs(drafts)
	w := warc.NewWriter(out, nil)
	for _, draft := range drafts {
		if _, err := w.Write(draft); err != nil {
			return err
		}
	}
	return nil
}

// fixIDs replaces the random ids, so that the same pages give the same file.
func fixIDs(drafts []*warc.Draft) {
	fixed := map[string]string{}
	for i, draft := range drafts {
		fixed[draft.Header.Get("WARC-Record-ID")] = "<" + uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, "sample/", i)).URN() + ">"
	}
	for _, draft := range drafts {
		for _, field := range []string{"WARC-Record-ID", "WARC-Concurrent-To"} {
			if id := draft.Header.Get(field); id != "" {
				draft.Header.Set(field, fixed[id])
			}
		}
	}
}
