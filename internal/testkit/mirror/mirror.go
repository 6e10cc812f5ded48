// Package mirror is a stand-in for Common Crawl's data server, on loopback, for
// tests and benchmarks. It can be slowed down and made to fail.
package mirror

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Options describe a Server. The zero value is fast and empty.
type Options struct {
	// Dir is a tree that is served beside what is added to the Server.
	Dir string
	// Latency comes before the first byte of every reply.
	Latency time.Duration
	// BytesPerSecond limits each connection; zero does not.
	BytesPerSecond int64
	// RequestsPerSecond, if not zero, refuses further requests with 403.
	RequestsPerSecond int
}

// Server serves keys below URL. Its methods are safe for concurrent use.
type Server struct {
	// URL is the data URL, without a final slash. It is also the index URL, as
	// far as collinfo.json goes.
	URL string

	opts   Options
	server *http.Server

	mu                    sync.Mutex
	objects               map[string]object
	revisions             int
	crawls                []string
	faults                []*Fault
	log                   []*Request
	admitted              []time.Time
	connections           int
	inFlight, maxInFlight int
}

// object has either data or the path of a file.
type object struct {
	data     []byte
	path     string
	revision int
}

// Request is an entry of the log.
type Request struct {
	Time                      time.Time
	Method, Key               string
	Range, IfMatch, UserAgent string
	// Status is 0 if no reply was begun.
	Status int
}

// Start starts a Server on a free loopback port.
func Start(opts Options) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), opts: opts, objects: map[string]object{}}
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve), ConnState: s.countConnection}
	go s.server.Serve(listener) //nolint:errcheck // it ends with Close
	return s, nil
}

// TB is the part of testing.TB that New needs.
type TB interface {
	Helper()
	Cleanup(func())
}

// New starts a Server that ends with the test. It panics if no port is free.
func New(t TB, opts Options) *Server {
	t.Helper()
	s, err := Start(opts)
	if err != nil {
		panic(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Close stops the server and cuts its connections.
func (s *Server) Close() { _ = s.server.Close() }

// Put serves data under key, with a new ETag, and returns its URL.
func (s *Server) Put(key string, data []byte) string { return s.set(key, object{data: data}) }

// PutFile is like Put, but reads the file at path for each request.
func (s *Server) PutFile(key, path string) string { return s.set(key, object{path: path}) }

func (s *Server) set(key string, o object) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revisions++
	o.revision = s.revisions
	s.objects[key] = o
	return s.URL + "/" + key
}

// Remove makes an added key missing. Listings still name it.
func (s *Server) Remove(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.objects, key)
}

// Requests returns the log, in order of arrival, of the keys that contain part.
func (s *Server) Requests(part string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []Request
	for _, r := range s.log {
		if strings.Contains(r.Key, part) {
			found = append(found, *r)
		}
	}
	return found
}

// Connections returns how many connections have been accepted.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

// MaxInFlight returns the most requests that have been served at once.
func (s *Server) MaxInFlight() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.maxInFlight
}

func (s *Server) countConnection(_ net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateNew {
		s.connections++
	}
}

// contents is an open object.
type contents struct {
	io.ReaderAt
	size  int64
	etag  string
	close func()
}

func (s *Server) open(key string) (contents, bool) {
	s.mu.Lock()
	o, added := s.objects[key]
	s.mu.Unlock()
	if added && o.path == "" {
		return contents{bytes.NewReader(o.data), int64(len(o.data)), strconv.Itoa(o.revision), func() {}}, true
	}
	if !added {
		if s.opts.Dir == "" || !filepath.IsLocal(key) {
			return contents{}, false
		}
		o.path = filepath.Join(s.opts.Dir, key)
	}
	f, err := os.Open(o.path)
	if err != nil {
		return contents{}, false
	}
	fi, err := f.Stat()
	if err != nil || fi.IsDir() {
		_ = f.Close()
		return contents{}, false
	}
	etag := fmt.Sprintf("%d-%x", o.revision, fi.ModTime().UnixNano())
	return contents{f, fi.Size(), etag, func() { _ = f.Close() }}, true
}
