// Package wire makes HTTP/1.1 requests and keeps the bytes that were sent and
// received, which net/http cannot give back. It dials only addresses that it has
// judged. Behind a proxy, it judges what this machine can know of a host.
package wire

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// maxInMemory is how much of a response is held before it goes to a file.
const maxInMemory = 512 << 10

// Client is safe for concurrent use. It needs UserAgent, Lookup, Timeout and TmpDir.
type Client struct {
	UserAgent    string
	Lookup       Lookup
	AllowPrivate bool
	// Timeout caps an exchange, from the lookup to the last byte.
	Timeout time.Duration
	TmpDir  string
	// Proxy is nil for none.
	Proxy *Proxy
	// Insecure accepts any certificate of a site, and old versions of TLS. It does
	// not apply to a proxy.
	Insecure bool
	// Bandwidth caps the bytes a second of all responses together, unless it is 0.
	Bandwidth int64
	// Now gives Exchange.Date, and no deadline. It is time.Now if nil.
	Now func() time.Time
	// MayRequest, unless it is nil, is asked at the last moment before a request is sent.
	// Its error is a local one.
	MayRequest func() error

	dns         dnsCache
	patience    patience
	limiter     *rate.Limiter
	makeLimiter sync.Once
	buffers     sync.Pool
}

// Conn is a connection that outlives a request. The zero value is closed.
type Conn struct {
	conn   net.Conn
	origin string
	addr   netip.Addr
	// forwarder is the proxy at the other end, unless conn leads through to the site.
	forwarder *proxyServer
}

// IsOpen reports whether c holds a connection.
func (c *Conn) IsOpen() bool { return c.conn != nil }

// Close drops the connection, if there is one.
func (c *Conn) Close() {
	if c.conn != nil {
		drop(c.conn)
	}
	*c = Conn{}
}

// drop closes the socket below any layers of TLS, whose close_notify could block.
func drop(socket net.Conn) {
	if secure, ok := socket.(*tls.Conn); ok {
		drop(secure.NetConn())
		return
	}
	_ = socket.Close()
}

// ErrStale means that the server had closed the connection that was kept.
var ErrStale = errors.New("the server closed the connection")

// IsPermanent reports whether asking again would fail in the same way.
func IsPermanent(err error) bool {
	dns, _ := errors.AsType[*net.DNSError](err)
	_, refused := errors.AsType[*RefusedError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	answer, _ := errors.AsType[*proxyError](err)
	return dns != nil && dns.IsNotFound || answer != nil && answer.permanent || refused || untrusted || errors.Is(err, ErrMalformed)
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

// Get makes one request, on conn if that leads to the URL's origin, and leaves
// conn open if it can be used again. A response with a whole head is no error,
// however its body ends. The Exchange must be closed.
func (c *Client) Get(ctx context.Context, conn *Conn, req Request) (*Exchange, error) {
	origin, _ := weburl.Split(req.URL)
	start := time.Now()
	deadline := start.Add(c.Timeout)
	x := &Exchange{URL: req.URL, Date: start, Request: c.format(&req, asStored, nil), pool: &c.buffers}
	if c.Now != nil {
		x.Date = c.Now()
	}
	watch := stopwatch{start}
	timing := req.Timing
	if timing == nil {
		watch, timing = stopwatch{}, new(Timing)
	}
	*timing = Timing{Reused: conn.origin == origin}
	if !timing.Reused {
		conn.Close()
		if err := c.connect(ctx, conn, origin, deadline, &watch, timing); err != nil {
			return nil, connectError{c.explain(err)}
		}
	}
	x.Addr = conn.addr
	x.raw, _ = c.buffers.Get().(*disk.Spool)
	if x.raw == nil {
		x.raw = disk.NewSpool(c.TmpDir, maxInMemory)
	}
	message := x.Request
	if conn.forwarder != nil || slices.ContainsFunc(req.Fields, Field.isMasked) {
		message = c.format(&req, asSent, conn.forwarder)
	}

	if c.MayRequest != nil {
		if err := c.MayRequest(); err != nil {
			x.Close()
			return nil, localError{err}
		}
	}
	socket := conn.conn
	_ = socket.SetDeadline(deadline) // If the connection is closed, the write fails.
	stop := context.AfterFunc(ctx, func() { interrupt(socket) })
	throttled := c.throttle(ctx, socket, deadline)
	in := readers.Get().(*bufio.Reader)
	in.Reset(socket)
	if throttled != nil {
		in.Reset(throttled)
	}
	_, err := socket.Write(message)
	if err == nil {
		_, err = in.Peek(1)
	}
	timing.FirstByte = watch.lap(throttled.takeWait())
	reusable := false
	if err == nil {
		reusable, err = x.receive(in, req.MaxBody)
		timing.Body = watch.lap(throttled.takeWait())
	} else if timing.Reused && !errors.Is(err, os.ErrDeadlineExceeded) {
		err = ErrStale
	}
	if err == nil && conn.forwarder != nil {
		// Some proxies close after each response without saying so.
		reusable, err = false, conn.forwarder.ownAnswer(x)
	}
	stop()
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil || !reusable || in.Buffered() > 0 {
		conn.Close()
	}
	in.Reset(nil)
	readers.Put(in)
	if err != nil {
		x.Close()
		return nil, c.explain(err)
	}
	return x, nil
}

// interrupt ends the reads and writes of socket.
func interrupt(socket net.Conn) { _ = socket.SetDeadline(time.Unix(1, 0)) }

func (c *Client) explain(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", c.Timeout)
	}
	if isEnd(err) {
		return errors.New("the connection was closed before the end of the header")
	}
	return err
}
