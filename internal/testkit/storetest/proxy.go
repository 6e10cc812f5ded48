package storetest

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Proxy passes requests on to MinIO, logs them, and makes some go wrong.
type Proxy struct {
	Endpoint
	target    string
	transport *http.Transport

	mu     sync.Mutex
	faults []*Fault
	log    []Request
}

// Request is an entry of the log.
type Request struct {
	// Op is S3's name for the operation, such as PutObject or UploadPart.
	Op string
	// Key is without the bucket.
	Key            string
	Range, IfMatch string
}

// Fault makes some requests go wrong.
type Fault struct {
	// Op picks one operation, and Key the keys that contain it. Empty picks all.
	Op, Key string
	// Skip is how many picked requests are spared first, and Times how many
	// are hit after that. Zero Times means all of them.
	Skip, Times int

	// Before is called before the request is passed on, and After once MinIO has
	// acted on it: a place to kill a process, or to let a rival in.
	Before, After func()
	// Status is sent with the error Code, and MinIO sees nothing.
	Status int
	Code   string
	// LoseRequest cuts the connection before MinIO sees the request, and
	// LoseReply after it has acted.
	LoseRequest, LoseReply bool
	// CutAfter, if not zero, cuts a longer reply after so many bytes of its body.
	CutAfter int64
}

// Proxy starts a proxy that ends with the test.
func (m *MinIO) Proxy(t testing.TB) *Proxy {
	p := &Proxy{target: strings.TrimPrefix(m.URL, "http://"), transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 64}}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		p.transport.CloseIdleConnections()
	})
	p.URL = server.URL
	return p
}

// Inject adds faults. A request meets the first that picks it and is not used up.
func (p *Proxy) Inject(faults ...Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range faults {
		p.faults = append(p.faults, &f)
	}
}

// Reset removes all faults and clears the log.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults, p.log = nil, nil
}

// Requests returns the log of one operation, or of all if op is empty.
func (p *Proxy) Requests(op string) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.log), func(r Request) bool { return op != "" && r.Op != op })
}

func (p *Proxy) arrive(req *http.Request) Fault {
	_, key, _ := strings.Cut(strings.TrimPrefix(req.URL.Path, "/"), "/")
	r := Request{Op: operation(req), Key: key, Range: req.Header.Get("Range"), IfMatch: req.Header.Get("If-Match")}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = append(p.log, r)
	for _, f := range p.faults {
		switch {
		case f.Times < 0, f.Op != "" && f.Op != r.Op, !strings.Contains(r.Key, f.Key):
			continue
		case f.Skip > 0:
			f.Skip--
			continue
		case f.Times == 1:
			f.Times = -1
		case f.Times > 1:
			f.Times--
		}
		return *f
	}
	return Fault{}
}

func operation(req *http.Request) string {
	query := req.URL.Query()
	if op := query.Get("x-id"); op != "" {
		return op
	}
	switch post := req.Method == http.MethodPost; {
	case req.Method == http.MethodHead:
		return "HeadObject"
	case query.Has("list-type"):
		return "ListObjectsV2"
	case query.Has("delete"):
		return "DeleteObjects"
	case query.Has("uploads") && post:
		return "CreateMultipartUpload"
	case query.Has("uploads"):
		return "ListMultipartUploads"
	case query.Has("uploadId") && post:
		return "CompleteMultipartUpload"
	}
	return req.Method
}

func (p *Proxy) serve(w http.ResponseWriter, req *http.Request) {
	fault := p.arrive(req)
	if fault.Before != nil {
		fault.Before()
	}
	if fault.LoseRequest {
		panic(http.ErrAbortHandler)
	}
	if fault.Status != 0 {
		_, _ = io.Copy(io.Discard, req.Body)
		w.WriteHeader(fault.Status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>Injected.</Message></Error>", fault.Code)
		return
	}
	// The Host header stays, because the signature covers it.
	out := req.Clone(req.Context())
	out.RequestURI, out.URL.Scheme, out.URL.Host = "", "http", p.target
	resp, err := p.transport.RoundTrip(out)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer resp.Body.Close()
	var body io.Reader = resp.Body
	if fault.LoseReply || fault.After != nil {
		// MinIO can still be at work when the head of its reply is out.
		whole, _ := io.ReadAll(body)
		if body = strings.NewReader(string(whole)); fault.After != nil {
			fault.After()
		}
	}
	if fault.LoseReply {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), resp.Header)
	w.WriteHeader(resp.StatusCode)
	if fault.CutAfter == 0 {
		_, err = io.Copy(w, body)
	} else if _, short := io.CopyN(w, body, fault.CutAfter); short == nil {
		_ = http.NewResponseController(w).Flush()
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		panic(http.ErrAbortHandler)
	}
}
