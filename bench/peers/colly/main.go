// Colly crawls the hosts in a list of seeds with gocolly/colly, obeying
// robots.txt. It stores nothing.
//
//	colly DELAY SEEDS
package main

import (
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/gocolly/colly/v2"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: colly DELAY SEEDS")
	}
	delay, err := time.ParseDuration(os.Args[1])
	check(err)
	list, err := os.ReadFile(os.Args[2])
	check(err)
	// A collector for each host, since one collector searches its limit rules
	// for every request, and fetches robots.txt on the caller's goroutine.
	done, seeds := make(chan struct{}), strings.Fields(string(list))
	for _, seed := range seeds {
		go func() {
			crawl(seed, delay)
			done <- struct{}{}
		}()
	}
	for range seeds {
		<-done
	}
}

func crawl(seed string, delay time.Duration) {
	u, err := url.Parse(seed)
	check(err)
	c := colly.NewCollector(colly.Async(), colly.AllowedDomains(u.Hostname()))
	c.IgnoreRobotsTxt = false
	c.WithTransport(&http.Transport{})
	c.SetRequestTimeout(time.Minute)
	check(c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: 1, Delay: delay}))
	c.OnHTML("a[href]", func(e *colly.HTMLElement) { _ = e.Request.Visit(e.Attr("href")) }) // seen or disallowed
	check(c.Visit(seed))
	c.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
