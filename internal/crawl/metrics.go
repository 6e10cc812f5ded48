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

func (c *crawler) serveMetrics() (*http.Server, error) {
	listener, err := net.Listen("tcp", metricsAddress(c.cfg.Metrics))
	if err != nil {
		return nil, account.Errorf("{metrics}: %w", err)
	}
	c.observer.Warn(fmt.Errorf("metrics are at http://%s/metrics", listener.Addr()))
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(c.metrics()) // A failure shows at the scraper.
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // Serve ends when the server is closed.
	return server, nil
}

// metrics writes Prometheus's text format.
func (c *crawler) metrics() (text []byte) {
	s := c.status(StatusRequest{})
	c.dir.Lock()
	active, waiting := c.schedule.active, c.schedule.waiting.Len()+c.schedule.ready.Len()
	c.dir.Unlock()
	var name string
	beginMetric := func(suffix, kind, help string) {
		name = "warcmill_crawl_" + suffix
		text = fmt.Appendf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	}
	sample := func(labels string, value int64) { text = fmt.Appendf(text, "%s%s %d\n", name, labels, value) }

	beginMetric("urls", "gauge", "URLs by state.")
	for state, n := range s.URLs {
		sample(fmt.Sprintf("{state=%q}", frontier.State(state)), n)
	}
	beginMetric("hosts", "gauge", "Hosts that have their turn, or wait for it.")
	sample(`{state="active"}`, int64(active))
	sample(`{state="waiting"}`, int64(waiting))
	beginMetric("skipped_links_total", "counter", "Links that were not followed.")
	for _, reason := range slices.Sorted(maps.Keys(s.Skipped)) {
		sample(fmt.Sprintf("{reason=%q}", reason), s.Skipped[reason])
	}
	beginMetric("requests_total", "counter", "Requests of this run.")
	sample("", s.Requests)
	beginMetric("received_bytes_total", "counter", "Bytes of the responses of this run.")
	sample("", s.Received)
	beginMetric("warc_bytes", "gauge", "Size of the WARC files.")
	sample("", s.Bytes)
	return text
}
