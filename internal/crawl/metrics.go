package crawl

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// metricsAddress puts a bare port on loopback.
func metricsAddress(given string) string {
	if !strings.Contains(given, ":") {
		given = ":" + given
	}
	host, port, err := net.SplitHostPort(given)
	if err != nil {
		return given
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
}

func (c *Crawler) serveMetrics() error {
	if c.cfg.Metrics == "" {
		return nil
	}
	listener, err := net.Listen("tcp", metricsAddress(c.cfg.Metrics))
	if err != nil {
		return account.Errorf("{metrics}: %w", err)
	}
	c.cfg.Observer.Warn(fmt.Errorf("metrics are at http://%s/metrics", listener.Addr()))
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(c.metrics()) // the scraper sees a failure
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	c.closers = append(c.closers, func() { _ = server.Close() })
	return nil
}

// metrics writes Prometheus's text format.
func (c *Crawler) metrics() (text []byte) {
	s := c.Status(Question{})
	c.Dir.Lock()
	active, waiting := c.plan.active, c.plan.waiting.Len()+c.plan.ready.Len()
	c.Dir.Unlock()
	var name string
	family := func(suffix, kind, help string) {
		name = "warcmill_crawl_" + suffix
		text = fmt.Appendf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	}
	sample := func(labels string, value int64) { text = fmt.Appendf(text, "%s%s %d\n", name, labels, value) }

	family("urls", "gauge", "URLs by state.")
	for state, n := range s.URLs {
		sample(fmt.Sprintf("{state=%q}", frontier.State(state)), n)
	}
	family("hosts", "gauge", "Hosts that have their turn, or wait for it.")
	sample(`{state="active"}`, int64(active))
	sample(`{state="waiting"}`, int64(waiting))
	family("skipped_links_total", "counter", "Links that were not followed.")
	for _, reason := range slices.Sorted(maps.Keys(s.Skipped)) {
		sample(fmt.Sprintf("{reason=%q}", reason), s.Skipped[reason])
	}
	family("requests_total", "counter", "Requests of this run.")
	sample("", s.Requests)
	family("received_bytes_total", "counter", "Bytes of the responses of this run.")
	sample("", s.Received)
	family("warc_bytes", "gauge", "Size of the WARC files.")
	sample("", s.Bytes)
	return text
}
