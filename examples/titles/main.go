// Titles prints a site's titles in the latest crawl: go run ./examples/titles '*.example.com'
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/warcmill/warcmill/commoncrawl"
)

func main() {
	var cc commoncrawl.Client
	site := commoncrawl.Query{Patterns: os.Args[1:], Latest: true}
	site.Filter.Statuses = []string{"200"}
	for p, err := range cc.Pages(context.Background(), site) {
		if err != nil {
			log.Fatal(err)
		}
		title, err := p.Title()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %q\n", p.URL(), title)
	}
}
