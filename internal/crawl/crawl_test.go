package crawl

import (
	"context"
	"net/netip"
	"runtime"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
)

// More hosts than turns, small files and a reader of the status: work for the
// race detector. e2e/crawl tests the rules.
func TestFarm(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has all of 127/8 on loopback")
	}
	farm := &crawltest.Farm{Hosts: 30, Pages: 10, Fanout: 2, PageSize: 2000}
	if err := farm.Start(); err != nil {
		t.Fatal(err)
	}
	defer farm.Close()
	cfg := Defaults()
	cfg.Dir, cfg.Contact, cfg.AllowPrivate, cfg.Delay, cfg.Hosts, cfg.FileSize = t.TempDir(), "me@example.com", true, 5*time.Millisecond, 8, 100_000
	cfg.Lookup = func(_ context.Context, host string) ([]netip.Addr, error) {
		t.Errorf("%s was looked up", host)
		return nil, nil
	}
	c, err := Open(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, seed := range farm.Seeds {
		if err := c.Seed(seed); err != nil {
			t.Fatal(err)
		}
	}
	done := make(chan error, 1)
	go func() { done <- c.Run(t.Context()) }()
	for ; len(done) == 0; time.Sleep(10 * time.Millisecond) {
		if s, err := Ask(cfg.Dir, Question{Hosts: -1}); err != nil || !s.Running || len(s.Hosts) != farm.Hosts {
			t.Errorf("status is %+v: %v", s, err)
		}
	}
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	want := frontier.Counts{frontier.Fetched: 300, frontier.Denied: 90}
	if did, got := farm.Judge(cfg.Delay), c.Status(Question{}).URLs; did != (crawltest.Conduct{Pages: 300}) || got != want {
		t.Errorf("the log shows %+v, and the state %v", did, got)
	}
	if err := c.Dir.Finish(true); err != nil {
		t.Fatal(err)
	}
}

func TestMetricsStayOnLoopback(t *testing.T) {
	for given, want := range map[string]string{"9090": "127.0.0.1:9090", ":9090": "127.0.0.1:9090", "0.0.0.0:9090": "0.0.0.0:9090"} {
		if got := metricsAddress(given); got != want {
			t.Errorf("%s gives %s", given, got)
		}
	}
}
