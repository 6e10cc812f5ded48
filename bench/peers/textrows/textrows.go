// Package textrows runs another library's main-text extractor over archives.
package textrows

import (
	"bufio"
	"encoding/json"
	"io"
	"log"
	"net/url"
	"os"
	"strings"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// An Extractor returns "" for a page that it gives up on.
type Extractor func(html io.Reader, address *url.URL) string

// Main prints a JSON line with the URL and text of each HTML page in the files
// on the command line. It reads them with warcmill, so only extraction differs.
func Main(extract Extractor) {
	out := bufio.NewWriter(os.Stdout)
	for _, name := range os.Args[1:] {
		if err := printRows(json.NewEncoder(out), name, extract); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

func printRows(out *json.Encoder, name string, extract Extractor) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	for p, err := range page.NewReader(warc.NewReader(f, nil), nil).All() {
		if err != nil {
			return err
		} else if !p.IsHTML() {
			continue
		}
		html, err := p.HTML()
		if err != nil {
			return err
		}
		address, _ := url.Parse(p.URL()) // the extractors can do without
		if err := out.Encode(struct{ URL, Text string }{p.URL(), extract(strings.NewReader(html), address)}); err != nil {
			return err
		}
	}
	return nil
}
