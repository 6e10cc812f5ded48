// Package serve is a web app for indexes, runs and crawls. It only reads, and only
// below the directories that it is given. Each of its views is a page and also JSON.
package serve

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/search"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
)

const (
	maxConnections = 256
	maxHeaderBytes = 64 << 10
	headerTimeout  = 10 * time.Second
	idleTimeout    = time.Minute
	// A request waits up to queueTimeout for its turn, and then has workTimeout.
	queueTimeout = 15 * time.Second
	workTimeout  = time.Minute
	sendTimeout  = time.Minute
)

// Options are those of the command.
type Options struct {
	Dirs []string
	// Archives are further directories or URLs below which records may be opened.
	Archives []string
	// Ranks names a list for [search.ReadRanks], unless it is empty.
	Ranks string
	// Listen is HOST:PORT, or a port on loopback.
	Listen string
	// Hosts are further names that the Host header may have.
	Hosts []string
}

type server struct {
	dirs     []*directory
	archives *archives
	ranks    *search.Ranks
	hosts    []string
	// turns holds a token for each request that is being worked on.
	turns chan struct{}
}

// Run serves until ctx ends, which is no error. It calls ready with the address to open.
func Run(ctx context.Context, env *input.Env, o Options, ready func(address string) error) error {
	host, port, err := splitAddress(o.Listen)
	if err != nil {
		return err
	}
	o.Hosts = append(slices.Clone(o.Hosts), host)
	s, err := newServer(ctx, env, o)
	if err != nil {
		return err
	}
	defer s.close()
	listener, err := listen(ctx, env, host, port)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := ready(addressOf(listener)); err != nil {
		return err
	}
	web := &http.Server{
		Handler:           s.handler(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          log.New(warningWriter{env}, "", 0),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       queueTimeout + workTimeout,
		WriteTimeout:      queueTimeout + workTimeout + sendTimeout,
		IdleTimeout:       idleTimeout,
	}
	// No request changes anything, so none is waited for.
	stop := context.AfterFunc(ctx, func() { _ = web.Close() })
	defer stop()
	err = web.Serve(netutil.LimitListener(listener, maxConnections))
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func newServer(ctx context.Context, env *input.Env, o Options) (_ *server, err error) {
	s := &server{turns: make(chan struct{}, max(2*env.Workers, 4))}
	if s.hosts, err = hostNames(o.Hosts); err != nil {
		return nil, err
	}
	for _, path := range o.Dirs {
		if slices.ContainsFunc(s.dirs, func(d *directory) bool { return isSameDirectory(d.path, path) }) {
			continue
		}
		d, err := openDirectory(ctx, env, path)
		if err != nil {
			return nil, err
		}
		d.name = freeName(path, s.dirs)
		s.dirs = append(s.dirs, d)
	}
	if s.archives, err = newArchives(ctx, env, s.dirs, o.Archives); err != nil {
		return nil, err
	}
	if o.Ranks != "" {
		s.ranks, err = search.ReadRanks(ctx, env, o.Ranks)
	}
	return s, err
}

func isSameDirectory(a, b string) bool { return store.IsWithin(a, b) && store.IsWithin(b, a) }

func (s *server) close() {
	for _, d := range s.dirs {
		d.forget()
	}
}

// warningWriter makes warnings of what net/http logs.
type warningWriter struct{ observer account.Observer }

func (w warningWriter) Write(line []byte) (int, error) {
	w.observer.Warn(errors.New(strings.TrimSpace(string(line))))
	return len(line), nil
}
