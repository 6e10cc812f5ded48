package wat_test

import (
	"bytes"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/warcmill/warcmill/warc"
	"github.com/warcmill/warcmill/wat"
)

// This derives a WAT file from a WARC file, and lists the links in it.
func Example() {
	var warcFile, watFile bytes.Buffer
	response := "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" +
		`<title>Tea</title><a href="/green?cup&amp;pot">Green tea</a><img src="leaf.png">`
	if _, err := warc.NewWriter(&warcFile, nil).Write(warc.NewResponse("https://example.com/", time.Time{}, strings.NewReader(response))); err != nil {
		log.Fatal(err)
	}

	w := wat.NewWriter(warc.NewWriter(&watFile, nil), nil)
	w.SetSource("tea.warc.gz", warc.Gzip)
	for rec, err := range warc.NewReader(&warcFile, nil).All() {
		if err != nil {
			log.Fatal(err)
		}
		if err := w.Write(rec); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	for rec, err := range wat.NewReader(warc.NewReader(&watFile, nil)).All() {
		if err != nil {
			log.Fatal(err)
		}
		if rec.HTML == nil {
			continue
		}
		fmt.Println(rec.URL, rec.HTML.Title, rec.Source.Filename, rec.Source.Offset)
		for _, link := range rec.HTML.Links {
			fmt.Printf("%s %s %q\n", link.Path, link.URL, link.Text)
		}
	}
	// Output:
	// https://example.com/ Tea tea.warc.gz 0
	// A@/href /green?cup&pot "Green tea"
	// IMG@/src leaf.png ""
}
