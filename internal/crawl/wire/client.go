// Package wire makes HTTP/1.1 requests and keeps the bytes that were sent and
// received, which net/http cannot give back. It dials only addresses that it has
// judged, and uses no proxy.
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
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// maxInMemory is how much of a response is held before it goes to a file.
const maxInMemory = 512 << 10

// Client is safe for concurrent use. Only AllowPrivate is optional.
type Client struct {
	UserAgent    string
	Lookup       Lookup
	AllowPrivate bool
	// Timeout caps an exchange, from the lookup to the last byte.
	Timeout time.Duration
	TmpDir  string

	dns     dnsCache
	buffers sync.Pool
}

// Request is a GET.
type Request struct {
	// URL is in the form of weburl.Canonical.
	URL string
	// MaxBody caps the body, counted as it is on the wire.
	MaxBody int64
	// ETag and LastModified make the request conditional.
	ETag, LastModified string
}

// Conn is a connection that outlives a request. The zero value is closed.
type Conn struct {
	conn   net.Conn
	origin string
	addr   netip.Addr
}

// IsOpen reports whether c holds a connection.
func (c *Conn) IsOpen() bool { return c.conn != nil }

// Close drops the connection, if there is one.
func (c *Conn) Close() {
	if secure, ok := c.conn.(*tls.Conn); ok {
		c.conn = secure.NetConn() // Sending TLS's close_notify could block.
	}
	if c.conn != nil {
		_ = c.conn.Close()
	}
	*c = Conn{}
}

// ErrStale means that the server had closed the connection that was kept.
var ErrStale = errors.New("the server closed the connection")

// IsPermanent reports whether asking again would fail in the same way.
func IsPermanent(err error) bool {
	dns, _ := errors.AsType[*net.DNSError](err)
	_, refused := errors.AsType[*RefusedError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return dns != nil && dns.IsNotFound || refused || untrusted || errors.Is(err, ErrMalformed)
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

// Get makes one request, on conn if that leads to the URL's origin, and leaves
// conn open if it can be used again. A response with a whole head is no error,
// however its body ends. The Exchange must be closed.
func (c *Client) Get(ctx context.Context, conn *Conn, req Request) (*Exchange, error) {
	origin, target := weburl.Split(req.URL)
	x := &Exchange{URL: req.URL, Date: time.Now(), Request: c.format(origin, target, &req), pool: &c.buffers}
	deadline := x.Date.Add(c.Timeout)
	reused := conn.origin == origin
	if !reused {
		conn.Close()
		if err := c.connect(ctx, conn, origin, deadline); err != nil {
			return nil, c.explain(err)
		}
	}
	x.Addr = conn.addr
	x.raw, _ = c.buffers.Get().(*disk.Spool)
	if x.raw == nil {
		x.raw = disk.NewSpool(c.TmpDir, maxInMemory)
	}
	socket := conn.conn
	_ = socket.SetDeadline(deadline) // If the connection is closed, the write fails.
	stop := context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Unix(1, 0)) })
	in := readers.Get().(*bufio.Reader)
	in.Reset(socket)
	_, err := socket.Write(x.Request)
	if err == nil {
		_, err = in.Peek(1)
	}
	reusable := false
	if err == nil {
		reusable, err = x.receive(in, req.MaxBody)
	} else if reused && !errors.Is(err, os.ErrDeadlineExceeded) {
		err = ErrStale
	}
	if !stop() {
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

func (c *Client) explain(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", c.Timeout)
	}
	if isEnd(err) {
		return errors.New("the connection was closed before the end of the header")
	}
	return err
}

func (c *Client) format(origin, target string, req *Request) []byte {
	_, authority, _ := strings.Cut(origin, "://")
	out := make([]byte, 0, 256+len(req.URL)+len(c.UserAgent))
	for _, line := range [...][3]string{
		{"GET ", target, " HTTP/1.1"}, {"Host: ", authority}, {"User-Agent: ", c.UserAgent},
		{"Accept: ", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}, {"Accept-Encoding: ", "gzip"},
		{"If-None-Match: ", req.ETag}, {"If-Modified-Since: ", req.LastModified},
	} {
		if line[1] != "" && !strings.ContainsAny(line[1], "\r\n\x00") {
			out = append(append(append(append(out, line[0]...), line[1]...), line[2]...), "\r\n"...)
		}
	}
	return append(out, "\r\n"...)
}

// connect is the only place that dials. It dials the very address that it has
// judged, so a name cannot change its meaning in between.
func (c *Client) connect(ctx context.Context, conn *Conn, origin string, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	host := weburl.Host(origin)
	addrs, err := c.dns.find(ctx, host, c.Lookup)
	if err == nil {
		addrs, err = permitted(addrs, c.AllowPrivate)
	}
	if err != nil {
		return err
	}
	socket, addr, err := dial(ctx, addrs, portOf(origin), deadline)
	if err != nil {
		return err
	}
	if strings.HasPrefix(origin, "https:") {
		secure := tls.Client(socket, &tls.Config{ServerName: host, NextProtos: []string{"http/1.1"}})
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = socket.Close()
			return err
		}
		socket = secure
	}
	*conn = Conn{socket, origin, addr}
	return nil
}

// dial tries a few addresses in turn, each for a share of the time.
func dial(ctx context.Context, addrs []netip.Addr, port uint16, deadline time.Time) (socket net.Conn, addr netip.Addr, err error) {
	const maxTried = 4
	if len(addrs) > maxTried {
		addrs = append(addrs[:maxTried/2:maxTried/2], addrs[len(addrs)-maxTried/2:]...) // Both ends, to have IPv4 and IPv6.
	}
	for i, addr := range addrs {
		dialer := net.Dialer{Timeout: max(time.Until(deadline)/time.Duration(len(addrs)-i), 1), KeepAlive: -1}
		socket, err = dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(addr, port).String())
		if err == nil {
			return socket, addr, nil
		}
	}
	return nil, addr, err
}

func portOf(origin string) uint16 {
	if port, err := strconv.ParseUint(origin[strings.LastIndexByte(origin, ':')+1:], 10, 16); err == nil {
		return uint16(port)
	}
	if strings.HasPrefix(origin, "https:") {
		return 443
	}
	return 80
}
