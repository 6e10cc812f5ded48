package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/warcmill/warcmill/internal/crawl/session"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

const (
	// A connection is kept across a pause of up to maxIdleTime, by up to maxIdle sites.
	maxIdleTime = 10 * time.Second
	maxIdle     = 4000
)

// outgoing is a request, and what the crawl knows of it.
type outgoing struct {
	wire.Request
	added session.Added
	// via is where its URL was found, and data is that of its entry.
	via, data string
}

// send makes one request with the site's session, and logs it.
func (c *crawler) send(ctx context.Context, s *site, req outgoing) (*wire.Exchange, error) {
	req.Fields = req.added.To(append(req.Fields, c.cfg.session.Fields(req.URL, s.domain.jar)...))
	if c.log != nil || c.cfg.Hooks.Observe != nil {
		req.Timing = new(wire.Timing)
	}
	if s.conn.IsOpen() {
		c.idleConns.Add(-1)
	}
	c.requests.Add(1)
	started := c.cfg.clock.Now()
	x, err := c.client.Get(ctx, &s.conn, req.Request)
	if s.conn.IsOpen() {
		c.idleConns.Add(1)
	}
	if req.Timing == nil {
		return x, err
	}
	trace := newTrace(&req, started, x, err)
	c.observe(ctx, &trace)
	if c.log == nil {
		return x, err
	}
	failure := c.log.write(newLogLine(&trace))
	if failure == nil {
		return x, err
	}
	if x != nil {
		x.Close()
	}
	return nil, failure
}

// request sends one, takes the cookies of its answer, and decides when the site gets its next.
func (c *crawler) request(ctx context.Context, s *site, req outgoing) (_ *wire.Exchange, hasNewCookies bool, _ error) {
	started := time.Now()
	x, err := c.send(ctx, s, req)
	ended := time.Now()
	if isFatal(ctx, err) {
		return nil, false, err
	}
	hasNewCookies = x != nil && c.cfg.session.Receive(x, s.domain.jar)
	var asked time.Duration
	fault := err
	if x != nil {
		c.received.Add(x.Size())
		fault = serverFault(x)
		if x.Status >= 300 {
			asked = x.RetryAfter()
		}
	}
	switch {
	case errors.Is(err, wire.ErrStale):
		s.noKeepAlive = true // Its connections do not last from one request to the next.
	case fault == nil:
		s.failures = 0
	default:
		s.failures++
	}

	c.dir.Lock()
	defer c.dir.Unlock()
	c.answers.count(x, ended.Sub(started))
	if hasNewCookies {
		c.saveJar(s.domain)
	}
	s.server.notBefore = ended.Add(c.cfg.Delay)
	c.notePause(asked)
	wait := max(c.delayOf(s.Host), asked)
	if s.failures > 0 && !wire.IsPermanent(err) {
		wait = max(wait, min(c.cfg.Backoff<<min(s.failures-1, 16), c.cfg.MaxDelay))
	}
	s.NotBefore = ended.Add(wait)
	c.dir.State.Touch(s.Host)
	if asked > max(c.cfg.MaxDelay, c.cfg.Delay) {
		s.givenUp = askedToWait(asked)
	} else if s.failures >= c.cfg.MaxFailures {
		s.givenUp = fmt.Sprintf("host given up after %d failures in a row, the last: %v", s.failures, fault)
	}
	if s.noKeepAlive || wait > maxIdleTime || c.idleConns.Load() > maxIdle {
		c.disconnect(s)
	}
	return x, hasNewCookies, err
}

// isFatal reports whether the error of a request ends the run, since it is not the server's doing.
func isFatal(ctx context.Context, err error) bool {
	_, ofLog := errors.AsType[logError](err)
	return err != nil && ctx.Err() != nil || wire.IsLocal(err) || ofLog
}

func (c *crawler) disconnect(s *site) {
	if s.conn.IsOpen() {
		c.idleConns.Add(-1)
		s.conn.Close()
	}
}

func askedToWait(wait time.Duration) string {
	return fmt.Sprintf("host given up: it asks for a pause of %s, which is over --max-delay", wait.Round(time.Second))
}

func isServerFault(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

// mayPass reports whether a status says nothing of the page itself: its server is struggling, or shuts us out.
func mayPass(status int) bool {
	return isServerFault(status) || status == http.StatusUnauthorized || status == http.StatusForbidden
}

// serverFault says how a response shows that its server is struggling.
func serverFault(x *wire.Exchange) error {
	switch {
	case isServerFault(x.Status):
		return fmt.Errorf("HTTP %d", x.Status)
	case x.Truncated == "disconnect" || x.Truncated == "time":
		return errors.New("the body was cut short (" + x.Truncated + ")")
	}
	return nil
}

// isRetryable reports whether the same request may go better later.
func isRetryable(x *wire.Exchange, err error) bool {
	if err != nil {
		return !wire.IsPermanent(err)
	}
	switch x.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return x.Truncated == "disconnect"
}
