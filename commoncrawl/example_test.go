package commoncrawl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/warcmill/warcmill/commoncrawl"
)

// This searches an index of your own. Without Indexes, it would search the latest crawl.
func ExampleClient_Pages() {
	var cc commoncrawl.Client
	site := commoncrawl.Query{Patterns: []string{"bakery.example/*"}, Indexes: []string{"testdata/sample.cdxj"}}
	for p, err := range cc.Pages(context.Background(), site) {
		if err != nil {
			log.Fatal(err)
		}
		title, err := p.Title()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(title)
	}
	// Output:
	// Crust & Crumb
	// Rye bread
	// Crust & Crumb auf Deutsch
}

func ExampleClient_Query() {
	var cc commoncrawl.Client
	ctx := context.Background()
	missing := commoncrawl.Query{Patterns: []string{"*.example"}, Indexes: []string{"testdata/sample.cdxj"}}
	missing.Filter.Statuses = []string{"4xx"}
	for capture, err := range cc.Query(ctx, missing) {
		if err != nil {
			log.Fatal(err)
		}
		p, err := cc.Fetch(ctx, capture)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(capture.URL, capture.Date.Year(), p.Status())
	}
	// Output: https://mill.example/prices 2026 404
}
