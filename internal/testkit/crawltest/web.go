// Package crawltest is a small web on loopback, for tests and benchmarks of the
// crawler. Its log shows how the crawler behaved.
package crawltest

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Hit is one request.
type Hit struct {
	// Host is as the request names it, without the port.
	Host, Target string
	Header       http.Header
	// End is when the response began, which no client can have seen earlier.
	Start, End time.Time
	// Peer tells connections apart.
	Peer string
}

// Web serves any number of addresses with one handler.
type Web struct {
	server *http.Server
	mu     sync.Mutex
	hits   []*Hit
}

// NewWeb returns a Web that listens nowhere yet. It must be closed.
func NewWeb(handler http.HandlerFunc) *Web {
	w := new(Web)
	w.server = &http.Server{ErrorLog: log.New(io.Discard, "", 0), Handler: http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		hit := &Hit{Host: r.Host, Target: r.RequestURI, Header: r.Header, Start: time.Now(), Peer: r.RemoteAddr}
		if host, _, err := net.SplitHostPort(r.Host); err == nil {
			hit.Host = host
		}
		w.mu.Lock()
		w.hits = append(w.hits, hit)
		w.mu.Unlock()
		handler(&timed{out, w, hit}, r)
	})}
	return w
}

// timed notes when a response begins.
type timed struct {
	http.ResponseWriter
	web *Web
	hit *Hit
}

func (t *timed) Unwrap() http.ResponseWriter { return t.ResponseWriter }

func (t *timed) Write(p []byte) (int, error) {
	t.web.mu.Lock()
	if t.hit.End.IsZero() {
		t.hit.End = time.Now()
	}
	t.web.mu.Unlock()
	return t.ResponseWriter.Write(p)
}

// Address returns the nth loopback address of a farm.
func Address(n int) string { return fmt.Sprintf("127.0.%d.%d", 1+n/250, 1+n%250) }

// Listen serves a free port of a loopback address, and returns its URL without a
// final slash. config is nil for plain HTTP.
func (w *Web) Listen(address string, config *tls.Config) (string, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(address, "0"))
	if err != nil {
		return "", err
	}
	url := "http://" + listener.Addr().String()
	if config != nil {
		url, listener = "https://"+listener.Addr().String(), tls.NewListener(listener, config)
	}
	go func() { _ = w.server.Serve(listener) }() // it ends with Close
	return url, nil
}

// Close stops every listener.
func (w *Web) Close() { _ = w.server.Close() }

// Count returns the length of the log.
func (w *Web) Count() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.hits)
}

// Hits returns the log, in order of arrival.
func (w *Web) Hits() []Hit {
	w.mu.Lock()
	defer w.mu.Unlock()
	hits := make([]Hit, len(w.hits))
	for i, hit := range w.hits {
		hits[i] = *hit
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return a.Start.Compare(b.Start) })
	return hits
}

// TooEarly returns the hits that came less than delay after their host's last response.
func TooEarly(hits []Hit, delay time.Duration) (early []Hit) {
	free := map[string]time.Time{}
	for _, hit := range hits {
		if hit.Start.Before(free[hit.Host]) {
			early = append(early, hit)
		}
		if hit.End.IsZero() {
			hit.End = hit.Start
		}
		free[hit.Host] = hit.End.Add(delay)
	}
	return early
}
