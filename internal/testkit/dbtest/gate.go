//go:build unix

package dbtest

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Gate passes connections on to a server, and stops once its clients have sent a number
// of bytes. That puts a kill or a restart at the same point of the work each time.
type Gate struct {
	Address string
	// Reached is closed when the gate stops.
	Reached chan struct{}
	// Sent counts the bytes from clients.
	Sent atomic.Int64

	limit         int64
	opened        chan struct{}
	reach, reopen sync.Once
}

// NewGate returns a Gate that ends with the test.
func NewGate(t testing.TB, server string, limit int64) *Gate {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	g := &Gate{Address: listener.Addr().String(), Reached: make(chan struct{}), limit: limit, opened: make(chan struct{})}
	t.Cleanup(func() {
		_ = listener.Close() // Nothing is lost.
		g.Open()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go g.serve(client, server)
		}
	}()
	return g
}

// Open lets all further bytes pass.
func (g *Gate) Open() { g.reopen.Do(func() { close(g.opened) }) }

func (g *Gate) serve(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, io.TeeReader(client, turnstile{g})) // The client sees any fault.
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

type turnstile struct{ *Gate }

func (g turnstile) Write(p []byte) (int, error) {
	if g.Sent.Add(int64(len(p))) > g.limit {
		g.reach.Do(func() { close(g.Reached) })
		<-g.opened
	}
	return len(p), nil
}
