package fleet

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/store/lease"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
)

func TestANewOwnerKeepsThePauseThatAHostAskedOfTheLast(t *testing.T) {
	const pause = 3 * time.Second
	for name, answer := range map[string]http.HandlerFunc{
		"Crawl-delay": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "User-agent: *\nCrawl-delay: 3")
		},
		"Retry-After": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, site := onDisk(t, 0), &web{Web: crawltest.NewWeb(answer)}
			t.Cleanup(site.Close)
			url, err := site.Listen("127.0.0.1", nil)
			must(t, err)
			w.run(0, "plan crawl "+url+local+"--delay 0s --partitions 1 --lease 1s -o out")
			p := w.start("work out --phase crawl")
			eventually(t, "the pause in the lease", func() bool {
				last, _ := lease.Log[map[string]json.RawMessage]{Store: w.store, Dir: w.at("out/_crawl/round/0001/lease/p0000")}.Last(t.Context())
				return last != nil && last.Value["longest_pause"] != nil
			})
			must(t, p.Process.Kill())
			w.start("work out --phase crawl").says("waiting 3s")
			site.await(t, 1)
			if early := crawltest.TooEarly(site.Hits(), pause); len(early) > 0 {
				t.Errorf("too early: %+v", early)
			}
		})
	}
}

func TestWhatIsRemovedFromACrawlIsMissed(t *testing.T) {
	t.Parallel()
	w, site := onDisk(t, 0), serve(t, chain(3))
	plan := "plan crawl " + site.url("h0.test/") + local + "--delay 0s -o out --partitions 1 --rounds 6 "
	without := func(pattern string, check func(name string)) {
		t.Helper()
		names, _ := filepath.Glob(w.Path("out/" + pattern))
		must(t, os.Rename(names[0], w.Path("aside")))
		check(filepath.Base(names[0]))
		must(t, os.RemoveAll(names[0]))
		must(t, os.Rename(w.Path("aside"), names[0]))
	}
	refuse := func(lines ...string) func(string) {
		return func(name string) {
			for _, line := range lines {
				w.run(1, line).Says(name)
			}
		}
	}
	w.run(0, plan)
	w.run(0, "work out --phase crawl")
	w.run(2, "serve out").Says("--phase finish")
	without("*.warc.gz", refuse("status out"))
	without("_crawl/round/0001", func(string) { w.run(1, "work out --phase crawl").Says("lease/p0000 is missing") })

	w.run(0, plan+site.url("h1.test/"))
	without("_crawl/plan/000002", refuse("status out", "work out --phase crawl --round 2", "work out --phase finish"))
	w.run(0, "work out --phase crawl --round 2")
	without("*-r1c*.warc.gz", refuse("ls out", "run links out"))
	w.rounds("out", 3, 6)
	without("_crawl/plan/000002", refuse("status out", "work out --phase finish"))
	without("_crawl/round/0004/opening", refuse("status out", "work out --phase finish", plan+"--rounds 3"))

	lines, _ := filepath.Glob(w.Path("out/_crawl/p0000/index/*"))
	text, err := os.ReadFile(lines[1])
	must(t, err)
	text[len(text)-1]++
	must(t, os.WriteFile(lines[1], text, 0o600))
	w.run(1, "work out --phase finish").Says(filepath.Base(lines[1]), "checksum")
}

func TestNothingThatAPlanAsksForIsDropped(t *testing.T) {
	t.Parallel()
	var tries atomic.Int64
	site := crawltest.NewWeb(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/down" {
			tries.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	t.Cleanup(site.Close)
	url, err := site.Listen("127.0.0.1", nil)
	must(t, err)
	w := onDisk(t, 0)
	plan := "plan crawl " + url + "/ " + url + "/down" + local + "--delay 0s --retries 0 -o out --partitions 1 "
	for round, plans := range [][]string{{"--rounds 9"}, {"--retry-failed"}, {"--retry-failed"}, {"--retry-failed", "--rounds 5"}} {
		for _, flags := range plans {
			w.run(0, plan+flags)
		}
		if w.run(0, fmt.Sprint("work out --phase crawl --round ", round+1)); tries.Load() != int64(round+1) {
			t.Fatalf("%d tries after round %d", tries.Load(), round+1)
		}
	}
	w.run(0, plan+url+"/more --exclude x --delay 2ms")
	w.run(2, plan+"--rounds 4 --exclude x --delay 2ms").Says("--rounds above 4")
	w.run(0, plan).Says(`the last plan had --exclude "x", --delay 2ms`)
	if w.rounds("out", 5, 5); tries.Load() != 4 || !strings.Contains(w.fates("out"), "/more,fetched") {
		t.Errorf("%d tries, and\n%s", tries.Load(), w.fates("out"))
	}
}
