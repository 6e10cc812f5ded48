package wet_test

import (
	"bytes"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/warcmill/warcmill/warc"
	"github.com/warcmill/warcmill/wet"
)

// This derives a WET file from a WARC file, and prints the text in it.
func Example() {
	var warcFile, wetFile bytes.Buffer
	response := "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<title>Tea</title><p>Milk &amp; <b>sugar</b>?"
	if _, err := warc.NewWriter(&warcFile, nil).Write(warc.NewResponse("https://example.com/", time.Time{}, strings.NewReader(response))); err != nil {
		log.Fatal(err)
	}

	w := wet.NewWriter(warc.NewWriter(&wetFile, nil), nil)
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

	for rec, err := range wet.NewReader(warc.NewReader(&wetFile, nil)).All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(rec.URL)
		fmt.Print(rec.Text)
	}
	// Output:
	// https://example.com/
	// Tea
	// Milk & sugar?
}
