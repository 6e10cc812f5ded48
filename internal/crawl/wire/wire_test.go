package wire

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

// No address here is ever dialled.
func TestClassify(t *testing.T) {
	for want, list := range map[Reach]string{
		Public:  "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 64:ff9b::808:808 ::ffff:8.8.8.8",
		Private: "127.0.0.1 127.9.9.9 ::1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::",
		Forbidden: "169.254.169.254 169.254.0.1 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe:: ::a9fe:a9fe fe80::1 fe80::1%eth0 " +
			"fd00:ec2::254 100.100.100.200 168.63.129.16 0.0.0.0 :: 224.0.0.1 255.255.255.255 ff02::1",
	} {
		for text := range strings.FieldsSeq(list) {
			addrs := []netip.Addr{netip.MustParseAddr(text)}
			_, strict := permitted(addrs, false)
			_, lenient := permitted(addrs, true)
			if got := Classify(addrs[0]); got != want || (strict == nil) != (want == Public) || (lenient == nil) != (want != Forbidden) {
				t.Errorf("%s is %d: %v; %v", text, got, strict, lenient)
			}
		}
	}
}

// serve calls reply for each request. The connection ends when that returns false.
func serve(t *testing.T, reply func(net.Conn) bool) (url string, connections *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	connections = new(atomic.Int64)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			connections.Add(1)
			go func() {
				defer conn.Close()
				for in := bufio.NewReader(conn); ; {
					if _, err := http.ReadRequest(in); err != nil || !reply(conn) {
						return
					}
				}
			}()
		}
	}()
	return "http://" + strings.Replace(listener.Addr().String(), "127.0.0.1", "a.test", 1) + "/", connections
}

func send(conn net.Conn, text string) bool {
	_, err := io.WriteString(conn, text)
	return err == nil
}

func newClient(t *testing.T) *Client {
	return &Client{UserAgent: "test", AllowPrivate: true, Timeout: time.Minute, TmpDir: t.TempDir(), Lookup: func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}}
}

func get(t *testing.T, c *Client, url string, maxBody int64) (*Exchange, error) {
	var conn Conn
	defer conn.Close()
	x, err := c.Get(t.Context(), &conn, Request{URL: url, MaxBody: maxBody})
	if err == nil {
		t.Cleanup(x.Close)
	}
	return x, err
}

const (
	okLine  = "HTTP/1.1 200 OK\r\n"
	chunked = okLine + "transfer-encoding: chunked\r\n\r\n"
)

func TestReplies(t *testing.T) {
	for _, c := range []struct{ reply, content, truncated, failure string }{
		{reply: okLine + "etag:  x\r\nContent-Length: 2\r\n\r\nhi", content: "hi"},
		{reply: "HTTP/1.0 200\nA b: c\n\nto the end", content: "to the end"},
		{reply: chunked + "1;x=y\r\nh\r\n1\r\ni\r\n0\r\nTrailer: 1\r\n\r\n", content: "hi"},
		{reply: chunked + "<p>not\nchunked", content: "<p>not\nchunked"},
		{reply: chunked + "5\r\nhi", content: "hi", truncated: "disconnect"},
		{reply: chunked + "2\r\nhi\r\nzz\r\n", content: "hi\r\nzz\r\n", truncated: "unspecified"},
		{reply: okLine + "Content-Length: 5\r\n\r\nhi", content: "hi", truncated: "disconnect"},
		{reply: "HTTP/1.1 304 No\r\nContent-Length: 5\r\n\r\n"},
		{reply: okLine + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nhi", failure: "Content-Length"},
		{reply: "SSH-2.0-x\r\n", failure: "malformed"},
		{reply: "HTTP/1.1 OK\r\n\r\n", failure: "status line"},
		{reply: okLine + "A: b", failure: "closed"},
		{reply: "", failure: "closed"},
	} {
		for _, interim := range []string{"", "HTTP/1.1 103 Early Hints\r\nLink: <a>\r\n\r\n"} {
			url, _ := serve(t, func(conn net.Conn) bool { return !send(conn, interim+c.reply) })
			x, err := get(t, newClient(t), url, 100)
			if err != nil || c.failure != "" {
				if err == nil || c.failure == "" || !strings.Contains(err.Error(), c.failure) {
					t.Errorf("%q: %v", c.reply, err)
				}
				continue
			}
			raw, _ := io.ReadAll(x.Response())
			content, err := x.Content(new(bytes.Buffer), 100)
			if string(raw) != c.reply || string(content) != c.content || x.Truncated != c.truncated || err != nil {
				t.Errorf("%q gives %q, %q, truncated %q, %v", c.reply, raw, content, x.Truncated, err)
			}
		}
	}
}

func endless(t *testing.T, start, again string, pause time.Duration) string {
	url, _ := serve(t, func(conn net.Conn) bool {
		for open := send(conn, start); open; open = send(conn, again) {
			time.Sleep(pause)
		}
		return false
	})
	return url
}

func TestEndlessRepliesEnd(t *testing.T) {
	const limit = 1 << 20
	filler := strings.Repeat("x", 4096)
	for start, again := range map[string]string{okLine + "\r\n": filler, chunked: "1000\r\n" + filler + "\r\n", chunked + "0\r\n": "A: " + filler + "\r\n"} {
		if x, err := get(t, newClient(t), endless(t, start, again, 0), limit); err != nil || x.Truncated != "length" || x.Size() != int64(len(x.Head))+limit {
			t.Errorf("%q: %+v, %v", start, x, err)
		}
	}
	for start, again := range map[string]string{okLine: "A: " + filler + "\r\n", okLine + "A: ": filler, "": "HTTP/1.1 100 Continue\r\n\r\n"} {
		if _, err := get(t, newClient(t), endless(t, start, again, 0), limit); !errors.Is(err, ErrMalformed) {
			t.Errorf("%q: %v", start, err)
		}
	}
}

func TestSlowDripsEnd(t *testing.T) {
	testenv.Slow(t)
	c := newClient(t)
	c.Timeout = 2 * time.Second
	if x, err := get(t, c, endless(t, okLine+"\r\n", "x", 20*time.Millisecond), 1<<20); err != nil || x.Truncated != "time" {
		t.Errorf("body: %+v, %v", x, err)
	}
	c.Timeout = 200 * time.Millisecond
	if _, err := get(t, c, endless(t, okLine, "x", 20*time.Millisecond), 1<<20); err == nil || !strings.Contains(err.Error(), "no answer within") {
		t.Errorf("header: %v", err)
	}
}

func TestBombIsCut(t *testing.T) {
	var bomb bytes.Buffer
	w := gzip.NewWriter(&bomb)
	_, _ = w.Write(make([]byte, 8<<20))
	_ = w.Close()
	url, _ := serve(t, func(conn net.Conn) bool { return !send(conn, okLine+"Content-Encoding: gzip\r\n\r\n"+bomb.String()) })
	x, err := get(t, newClient(t), url, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	if content, err := x.Content(new(bytes.Buffer), 1<<20); err != nil || !bytes.Equal(content, make([]byte, 1<<20)) {
		t.Errorf("%d bytes, %v", len(content), err)
	}
}

func TestPrivateNameIsNotDialled(t *testing.T) {
	url, connections := serve(t, func(conn net.Conn) bool { return !send(conn, okLine+"\r\n") })
	c := newClient(t)
	c.AllowPrivate = false
	if _, err := get(t, c, url, 1); !IsPermanent(err) || !strings.Contains(err.Error(), "--allow-private") || connections.Load() != 0 {
		t.Errorf("%v after %d connections", err, connections.Load())
	}
}

func TestConnectionAndNameAreKept(t *testing.T) {
	var requests atomic.Int64
	url, connections := serve(t, func(conn net.Conn) bool {
		return send(conn, okLine+"Content-Length: 0\r\n\r\n") && requests.Add(1) != 2
	})
	c, lookups := newClient(t), 0
	lookup := c.Lookup
	c.Lookup = func(ctx context.Context, host string) ([]netip.Addr, error) {
		lookups++
		return lookup(ctx, host)
	}
	var conn Conn
	defer conn.Close()
	for i, want := range []error{nil, nil, ErrStale, nil} {
		if _, err := c.Get(t.Context(), &conn, Request{URL: url}); !errors.Is(err, want) {
			t.Fatalf("request %d: %v", i, err)
		}
	}
	if lookups != 1 || connections.Load() != 2 {
		t.Errorf("%d lookups, %d connections", lookups, connections.Load())
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "-1": 0, "soon": 0, "99999999999999999999": (1<<30 - 1) * time.Second,
		"Mon, 05 Jan 2026 00:01:00 GMT": time.Minute, "Sun, 04 Jan 2026 00:00:00 GMT": 0,
	} {
		x := Exchange{Header: warc.ParseFields([]byte("Date: Mon, 05 Jan 2026 00:00:00 GMT\r\nRetry-After: " + value + "\r\n"))}
		if got := x.RetryAfter(); got != want {
			t.Errorf("%s gives %s", value, got)
		}
	}
}
