// Hooks crawls through package crawl, with hooks that do nothing or without any:
//
//	hooks empty|none DELAY DIR SEEDS
package main

import (
	"context"
	"log"
	"os"
	"runtime/debug"
	"time"

	"github.com/warcmill/warcmill/crawl"
)

func main() {
	debug.SetGCPercent(40) // The command line does the same.
	delay, err := time.ParseDuration(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	c := crawl.New(os.Args[3], "bench@example.com")
	c.AllowPrivate, c.Depth, c.Delay, c.SeedLists = true, 99, delay, os.Args[4:]
	if os.Args[1] == "empty" {
		c.Prepare = func(context.Context, *crawl.Request) error { return nil }
		c.Visit = func(context.Context, *crawl.Page) error { return nil }
		c.Choose = func(_ context.Context, _ *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) { return links, nil }
		c.Observe = func(context.Context, crawl.Trace) {}
	}
	if _, err := c.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
