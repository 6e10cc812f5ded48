package serve

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
	"syscall"

	"github.com/warcmill/warcmill/internal/account"
)

const loopback = "127.0.0.1"

// DefaultAddress is where the server listens unless it is told otherwise.
const DefaultAddress = loopback + ":8420"

// splitAddress takes a missing host for loopback, and not for every interface as Go would.
func splitAddress(address string) (host, port string, err error) {
	port = address
	if strings.Contains(address, ":") {
		host, port, err = net.SplitHostPort(address)
	}
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", "", account.Usagef("{listen} must be HOST:PORT or a port, such as %s, and not %q", DefaultAddress, address)
	}
	return cmp.Or(host, loopback), port, nil
}

func listen(ctx context.Context, observer account.Observer, host, port string) (net.Listener, error) {
	address := net.JoinHostPort(host, port)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, account.Errorf("%s is in use, perhaps by another 'warcmill serve'; give {listen} another port, or 0 for a free one", address)
	}
	if err != nil {
		return nil, account.Errorf("{listen}: %w", err)
	}
	if warning := exposure(listener.Addr().(*net.TCPAddr)); warning != nil {
		observer.Warn(warning)
	}
	return listener, nil
}

// exposure returns a warning if other machines can reach the address.
func exposure(address *net.TCPAddr) error {
	if address.IP.IsLoopback() {
		return nil
	}
	return account.Errorf("{listen}: other machines can reach %s, and can read all that is served, without a password or encryption", address)
}

func addressOf(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.ParseIP(loopback)
	}
	return "http://" + address.String() + "/"
}
