// Focused crawls the pages about a topic: go run ./examples/focused DIR CONTACT SEED WORD
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/crawl"
)

func main() {
	private := flag.Bool("private", false, "also crawl loopback and private addresses")
	flag.Parse()
	c := crawl.New(flag.Arg(0), flag.Arg(1))
	c.Depth, c.MaxPages, c.AllowPrivate = 10, 1000, *private
	mentions := func(text string) int { return strings.Count(strings.ToLower(text), strings.ToLower(flag.Arg(3))) }
	c.Visit = func(_ context.Context, p *crawl.Page) error {
		text, err := p.Text()
		fmt.Println(mentions(text), p.URL())
		return err
	}
	c.Choose = func(_ context.Context, p *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
		text, err := p.Text()
		ofPage := mentions(text)
		for _, link := range links {
			link.Priority = ofPage + 10*mentions(link.URL+" "+link.Text)
		}
		return slices.DeleteFunc(links, func(link *crawl.Link) bool { return link.Priority == 0 }), err
	}
	if _, err := c.Run(context.Background(), crawl.Seed{URL: flag.Arg(2)}); err != nil {
		log.Fatal(err)
	}
}
