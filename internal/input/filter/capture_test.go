package filter

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// archive returns a WARC whose records are named by their ids.
func archive() *warc.Reader {
	var file strings.Builder
	add := func(id, kind, url, fields, block string) {
		fmt.Fprintf(&file, "WARC/1.1\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:%s>\r\nWARC-Date: 2024-03-01T00:00:00Z\r\nWARC-Target-URI: %s\r\n%s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n",
			kind, id, url, fields, len(block), block)
	}
	const response = "Content-Type: application/http; msgtype=response\r\nWARC-IP-Address: 192.0.2.1"
	add("request", "request", "http://a.test/", "Content-Type: application/http; msgtype=request", "GET / HTTP/1.1\r\nUser-Agent: bot\r\n\r\n")
	add("home", "response", "http://a.test/", response, "HTTP/1.1 200 OK\r\nContent-Type: Text/HTML; charset=utf-8\r\nServer: nginx\r\n\r\n<html lang=de>Hallo")
	add("missing", "response", "http://b.test/x", response, "HTTP/1.1 404 Not Found\r\n\r\n")
	add("paper", "resource", "http://b.test/x.pdf", "Content-Type: application/pdf", "%PDF-")
	add("text", "conversion", "http://a.test/", "Content-Type: text/plain\r\nWARC-Identified-Content-Language: fra,eng", "Bonjour")
	return warc.NewReader(strings.NewReader(file.String()), nil)
}

func TestRecordsAndPages(t *testing.T) {
	for _, c := range []struct {
		spec           Spec
		records, pages string
	}{
		{Spec{Domains: []string{"a.test"}}, "request home text", "home"},
		{Spec{Statuses: []string{"200"}}, "home", "home"},
		{Spec{Statuses: []string{"4xx,none"}}, "request missing paper text", "missing paper"},
		{Spec{MediaTypes: []string{"html,pdf"}}, "home paper", "home paper"},
		{Spec{MediaTypes: []string{"none"}}, "request missing", "missing"},
		{Spec{Languages: []string{"de,en"}}, "text", "home"},
		{Spec{Where: `header("server") == "nginx" || header("User-Agent") == "bot"`}, "request home", "home"},
		{Spec{Where: `type == "resource" || ip == "192.0.2.1" && status != 200`}, "missing paper", "missing paper"},
	} {
		f := compiled(t, c.spec)
		var kept []string
		keep := func(id string, c Capture) {
			if reason, err := f.Reject(c); err != nil {
				t.Fatal(err)
			} else if reason == "" {
				kept = append(kept, strings.TrimPrefix(strings.Trim(id, "<>"), "urn:"))
			}
		}
		for rec, err := range archive().All() {
			if err != nil {
				t.Fatal(err)
			}
			keep(rec.ID(), OfRecord(rec))
		}
		if !slices.Equal(kept, strings.Fields(c.records)) {
			t.Errorf("%+v keeps the records %q", c.spec, kept)
		}
		kept = nil
		for p, err := range page.NewReader(archive(), &page.ReaderOptions{Need: f.Need()}).All() {
			if err != nil {
				t.Fatal(err)
			}
			keep(p.ID(), OfPage(p))
		}
		if !slices.Equal(kept, strings.Fields(c.pages)) {
			t.Errorf("%+v keeps the pages %q", c.spec, kept)
		}
	}
}
