package compat

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

const storedSharded = "plan crawl http://" + storedSite + "/ -o site --partitions 4 --scope any --contact me@example.com --allow-private --delay 0s"

// The other hosts lie in other partitions.
var shardedLinks = map[string]string{"/": "a private /other.test:18431/b /third.test:18431/c", "/a": "deep", "/b": "/" + storedSite + "/back"}

// makeSharded leaves a state, a file and links that are on their way.
func makeSharded(t *testing.T, sh *clitest.Shell) {
	sh.Run(0, strings.Fields(storedSharded+" --rounds 1 --depth 1 --resolve *="+serveSite(t, shardedLinks, func(*http.Request) {}))...)
	sh.Run(0, "work", "site", "--phase", "crawl")
	sh.Run(0, "work", "site", "--phase", "finish").Says("2 links on the way")
}

func TestAStoredCrawlOnManyMachinesGoesOn(t *testing.T) {
	storeIfAsked(t, storedName("crawl-sharded", crawldir.ShardedFormat), makeSharded)
	sh := restore(t, "crawl-sharded", crawldir.ShardedFormat)
	mustPrint(t, sh, "status site", "incomplete", "2 fetched, 1 robots-denied", "1 of 1 round done")
	var mu sync.Mutex
	var asked []string
	address := serveSite(t, shardedLinks, func(r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path != "/robots.txt" {
			asked = append(asked, r.URL.Path)
		}
	})
	sh.Run(0, strings.Fields(storedSharded+" --rounds 3 --depth 2 --resolve *="+address)...)
	for _, step := range []string{"crawl --round 2", "crawl --round 3", "finish"} {
		sh.Run(0, strings.Fields("work site --phase "+step)...)
	}
	mustPrint(t, sh, "status site", ": complete", "6 fetched")
	mu.Lock()
	defer mu.Unlock()
	if slices.Sort(asked); strings.Join(asked, " ") != "/b /back /c /deep" {
		t.Errorf("asked for %s", asked)
	}

	sh.Write("site/_crawl/format", fmt.Appendln(nil, crawldir.ShardedFormat+1))
	sh.Run(2, "work", "site", "--phase", "finish").Says("use a newer warcmill")
}
