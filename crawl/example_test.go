package crawl_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"

	"github.com/warcmill/warcmill/crawl"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>%s</title><a href="/jobs">Careers</a><a href="/team">About us</a><a href="/login">Log in</a>`, r.URL.Path)
	}))
	defer site.Close()
	dir, err := os.MkdirTemp("", "crawl")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	c := crawl.New(dir, "me@example.com")
	c.AllowPrivate, c.Proxy, c.Delay = true, "none", 0 // The site is our own.
	c.Choose = func(_ context.Context, _ *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
		for _, link := range links {
			if link.Text == "About us" {
				link.Priority = 10
			}
		}
		return slices.DeleteFunc(links, func(link *crawl.Link) bool { return link.Text == "Log in" }), nil
	}
	c.Visit = func(_ context.Context, p *crawl.Page) error {
		title, err := p.Title()
		fmt.Println(p.Data, title)
		return err
	}
	status, err := c.Run(context.Background(), crawl.Seed{URL: site.URL, Data: "company 7"})
	fmt.Println(status.Fetched, status.Complete, err)
	// Output:
	// company 7 /
	// company 7 /team
	// company 7 /jobs
	// 3 true <nil>
}
