package mirror

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// reply is the answer to one request.
type reply struct {
	*Server
	w     http.ResponseWriter
	ctx   context.Context
	entry *Request
	fault Fault
	// leave ends the request's time in flight. It comes before the last byte,
	// on which the client may send its next request.
	leave func()
}

func (s *Server) serve(w http.ResponseWriter, req *http.Request) {
	entry := &Request{
		Time: time.Now(), Method: req.Method, Key: strings.TrimPrefix(req.URL.Path, "/"),
		Range: req.Header.Get("Range"), IfMatch: req.Header.Get("If-Match"), UserAgent: req.UserAgent(),
	}
	r := reply{Server: s, w: w, ctx: req.Context(), entry: entry, fault: s.arrive(entry)}
	r.leave = sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inFlight--
	})
	defer r.leave()
	r.sleep(s.opts.Latency)
	switch {
	case r.fault.Cut != 0 && r.fault.After < 0:
		r.cut()
	case r.fault.Status != 0:
		r.refuse(r.fault.Status)
	case req.Method != http.MethodGet && req.Method != http.MethodHead:
		r.refuse(http.StatusMethodNotAllowed)
	default:
		r.file()
	}
}

func (r *reply) sleep(d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-r.ctx.Done():
	}
}

func (r *reply) begin(status int) {
	r.mu.Lock()
	r.entry.Status = status
	r.mu.Unlock()
	r.w.WriteHeader(status)
}

func (r *reply) refuse(status int) {
	if r.fault.RetryAfter != "" {
		r.w.Header().Set("Retry-After", r.fault.RetryAfter)
	}
	r.begin(status)
	const s3Error = `<?xml version="1.0" encoding="UTF-8"?>` + "\n<Error><Code>%s</Code></Error>"
	switch status {
	case http.StatusServiceUnavailable:
		fmt.Fprintf(r.w, s3Error, "SlowDown")
	case http.StatusNotFound:
		fmt.Fprintf(r.w, s3Error, "NoSuchKey")
	default:
		fmt.Fprintf(r.w, "<html><body>%s</body></html>", http.StatusText(status))
	}
}

func (r *reply) file() {
	c, ok := r.open(r.entry.Key)
	if !ok {
		r.refuse(http.StatusNotFound)
		return
	}
	defer c.close()
	if r.fault.ChangeETag {
		c.etag += "-changed"
	}
	header, etag := r.w.Header(), strconv.Quote(c.etag)
	if r.entry.IfMatch != "" && r.entry.IfMatch != etag && !r.fault.IgnoreIfMatch {
		r.refuse(http.StatusPreconditionFailed)
		return
	}
	header.Set("ETag", etag)
	header.Set("Accept-Ranges", "bytes")
	header.Set("Content-Type", "application/octet-stream")

	status, start, end := http.StatusOK, int64(0), c.size
	if from, to, ok := parseRange(r.entry.Range, c.size); ok && !r.fault.IgnoreRange {
		if from >= c.size {
			header.Set("Content-Range", fmt.Sprintf("bytes */%d", c.size))
			r.refuse(http.StatusRequestedRangeNotSatisfiable)
			return
		}
		status, start, end = http.StatusPartialContent, min(max(from+r.fault.ShiftRange, 0), to-1), to
		if r.fault.MaxRange > 0 {
			end = min(end, start+r.fault.MaxRange)
		}
		header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", start, end-1, c.size))
	}
	header.Set("Content-Length", strconv.FormatInt(end-start, 10))
	r.begin(status)
	switch {
	case r.entry.Method == http.MethodHead:
	case r.fault.Cut != 0 && r.fault.After < end-start:
		r.send(c, start, start+r.fault.After)
		_ = http.NewResponseController(r.w).Flush()
		r.cut()
	default:
		r.send(c, start, end)
	}
}

// parseRange reads one range, and returns its end as an exclusive one.
func parseRange(header string, size int64) (from, to int64, ok bool) {
	spec, ok := strings.CutPrefix(header, "bytes=")
	firstText, lastText, _ := strings.Cut(spec, "-")
	first, firstErr := strconv.ParseInt(firstText, 10, 64)
	last, lastErr := strconv.ParseInt(lastText, 10, 64)
	switch {
	case firstText == "" && lastErr == nil:
		return max(size-last, 0), size, ok
	case lastText == "" && firstErr == nil:
		return first, size, ok
	}
	return first, min(last, size-1) + 1, ok && firstErr == nil && lastErr == nil && first <= last
}

func (r *reply) send(c io.ReaderAt, start, end int64) {
	chunk, speed := int64(256<<10), r.opts.BytesPerSecond
	if speed > 0 {
		chunk = min(chunk, speed/100+1)
	}
	buf, due := make([]byte, min(chunk, end-start)), time.Now()
	for start < end {
		n, _ := c.ReadAt(buf[:min(chunk, end-start)], start)
		if speed > 0 {
			// Like a real link, it cannot make up for time that the client let pass.
			const credit = 20 * time.Millisecond
			if earliest := time.Now().Add(-credit); due.Before(earliest) {
				due = earliest
			}
			due = due.Add(time.Duration(int64(n) * int64(time.Second) / speed))
			r.sleep(time.Until(due))
		}
		if start += int64(n); start == end && r.fault.Cut != Stall {
			r.leave()
		}
		if _, err := r.w.Write(buf[:n]); err != nil || n == 0 {
			return
		}
	}
}

func (r *reply) cut() {
	if r.fault.Cut == Stall {
		<-r.ctx.Done()
	}
	r.leave()
	conn, _, err := http.NewResponseController(r.w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if tcp, ok := conn.(*net.TCPConn); ok && r.fault.Cut == Reset {
		// A reset discards what is still on its way, so that gets a moment to arrive.
		time.Sleep(5 * time.Millisecond)
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
