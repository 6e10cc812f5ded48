package page_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

const exampleWARC = "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://shop.example.com/tea/\r\nContent-Length: 130\r\n\r\n" +
	"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" +
	`<title>Tea</title><h1>Assam</h1><p class=price>4.50</p><a href=../cart>Your cart</a>` + "\r\n\r\n\r\n"

// The same loop reads a WARC file or its WAT.
func ExampleReader() {
	records := warc.NewReader(strings.NewReader(exampleWARC), nil)
	for p, err := range page.NewReader(records, &page.ReaderOptions{Need: page.Links}).All() {
		if err != nil {
			log.Fatal(err)
		}
		anchors, err := p.Anchors()
		if err != nil {
			log.Fatal(err)
		}
		for _, a := range anchors {
			fmt.Printf("%s links to %s as %q\n", p.Domain(), a.URL(), a.Text)
		}
	}
	// Output: example.com links to https://shop.example.com/cart as "Your cart"
}

func ExamplePage_Document() {
	p, err := page.NewReader(warc.NewReader(strings.NewReader(exampleWARC), nil), nil).Next()
	if err != nil {
		log.Fatal(err)
	}
	doc, err := p.Document()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc.Find("h1").Text(), doc.Find(".price").Text())
	// Output: Assam 4.50
}
