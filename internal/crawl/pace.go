package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/warcmill/warcmill/internal/crawl/wire"
)

const (
	// A connection is kept across a pause of up to maxIdleTime, by up to maxIdle sites.
	maxIdleTime = 10 * time.Second
	maxIdle     = 4000
)

// request makes the request of a turn, and decides when the site gets its next.
// An error that is not the server's doing is fatal.
func (c *Crawler) request(ctx context.Context, s *site, req wire.Request) (x *wire.Exchange, err, fatal error) {
	if s.conn.IsOpen() {
		c.idle.Add(-1)
	}
	c.requests.Add(1)
	x, err = c.client.Get(ctx, &s.conn, req)
	ended := time.Now()
	if s.conn.IsOpen() {
		c.idle.Add(1)
	}
	if err != nil && ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	} else if wire.IsLocal(err) {
		return nil, nil, err
	}
	var asked time.Duration
	trouble := err
	if x != nil {
		c.received.Add(x.Size())
		if trouble = troubleOf(x); x.Status >= 300 {
			asked = x.RetryAfter()
		}
	}
	switch {
	case errors.Is(err, wire.ErrStale):
		s.oneShot = true // its connections do not last from one request to the next
	case trouble == nil:
		s.failures = 0
	default:
		s.failures++
	}

	c.Dir.Lock()
	defer c.Dir.Unlock()
	wait := max(c.delayOf(s.Host), asked)
	if s.failures > 0 && !wire.IsPermanent(err) {
		wait = max(wait, min(c.cfg.Backoff<<min(s.failures-1, 16), c.cfg.MaxDelay))
	}
	s.NotBefore = ended.Add(wait)
	c.Dir.State.Touch(s.Host)
	if asked > max(c.cfg.MaxDelay, c.cfg.Delay) {
		s.givenUp = askedToWait(asked)
	} else if s.failures >= c.cfg.MaxFailures {
		s.givenUp = fmt.Sprintf("host given up after %d failures in a row, the last: %v", s.failures, trouble)
	}
	if s.oneShot || wait > maxIdleTime || c.idle.Load() > maxIdle {
		c.hangUp(s)
	}
	return x, err, nil
}

func (c *Crawler) hangUp(s *site) {
	if s.conn.IsOpen() {
		c.idle.Add(-1)
		s.conn.Close()
	}
}

func askedToWait(wait time.Duration) string {
	return fmt.Sprintf("host given up: it asks for a pause of %s, which is over --max-delay", wait.Round(time.Second))
}

func isDistress(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

// troubleOf says how a response shows that its server is struggling.
func troubleOf(x *wire.Exchange) error {
	switch {
	case isDistress(x.Status):
		return fmt.Errorf("HTTP %d", x.Status)
	case x.Truncated == "disconnect" || x.Truncated == "time":
		return errors.New("the body was cut short (" + x.Truncated + ")")
	}
	return nil
}

// mayPass reports whether the same request may go better later.
func mayPass(x *wire.Exchange, err error) bool {
	if err != nil {
		return !wire.IsPermanent(err)
	}
	switch x.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return x.Truncated == "disconnect"
}
