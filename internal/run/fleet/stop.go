package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet/spot"
	"github.com/warcmill/warcmill/internal/store/polite"
)

// Schedulers kill 30 s after SIGTERM, and EC2 two minutes after its notice.
const (
	graceAfterSignal = 25 * time.Second
	graceAfterNotice = 100 * time.Second
)

// Stopper ends a command: at once, or after a warning if it can use the time.
type Stopper struct {
	cancel context.CancelFunc

	mu sync.Mutex
	// onWarning is nil unless work that can be kept is going on.
	onWarning func(cause string, grace time.Duration)
}

// Listen returns the command's context. Once that has ended, a signal kills.
func (s *Stopper) Listen() context.Context {
	ctx, cancel := s.Within(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		for ctx.Err() == nil {
			if <-signals == os.Interrupt {
				cancel()
			} else {
				s.warn("SIGTERM", graceAfterSignal)
			}
		}
	}()
	return ctx
}

// Within is Listen for a command inside another program, whose signals are its own.
func (s *Stopper) Within(ctx context.Context) (_ context.Context, release func()) {
	ctx, s.cancel = context.WithCancel(ctx)
	return ctx, s.cancel
}

func (s *Stopper) warn(cause string, grace time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.onWarning == nil {
		s.cancel()
	} else {
		s.onWarning(cause, grace)
	}
}

func (s *Stopper) handle(onWarning func(cause string, grace time.Duration)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onWarning = onWarning
}

// Drain says how to leave a machine that is being taken away.
type Drain struct {
	// Spot watches for the EC2 instance's interruption notice.
	Spot bool
	// Grace is how long tasks may go on after a warning. It has defaults for nil.
	Grace *time.Duration
}

func (d Drain) graceOr(fallback time.Duration) time.Duration {
	if d.Grace != nil {
		return *d.Grace
	}
	return fallback
}

// Drainer is work that can be asked to commit what it has in hand, and to stop.
type Drainer interface {
	// Resumable says that what it commits is of use afterwards.
	Resumable() bool
	Drain()
}

// Draining calls work so that a warning drains the runs. On a machine that has had its notice
// already, it returns [engine.ErrDrained] instead.
func Draining[T any](ctx context.Context, s *Stopper, observer account.Observer, d Drain, runs Drainer, work func(context.Context) (T, error)) (none T, _ error) {
	if !runs.Resumable() {
		return work(ctx) // A grace time would gain nothing.
	}
	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	var watcher *spot.Watcher
	if d.Spot {
		var err error
		watcher, err = spot.FromEnvironment(func(text string) { observer.Warn(errors.New(text)) })
		if err != nil {
			observer.Warn(account.Errorf("{spot} has no effect: %w", err))
		} else if notice := watcher.Check(ctx); notice != nil {
			// Leaving at once would let a doomed machine use up the retries of many shards.
			observer.Warn(fmt.Errorf("%s; starting nothing", describeNotice(notice)))
			_ = polite.Sleep(ctx, d.graceOr(graceAfterNotice))
			return none, engine.ErrDrained
		}
	}
	s.handle(func(cause string, grace time.Duration) {
		grace = d.graceOr(grace)
		runs.Drain()
		time.AfterFunc(grace, s.cancel)
		observer.Warn(fmt.Errorf("%s; starting nothing new, and stopping within %s", cause, account.Duration(grace.Seconds())))
	})
	defer s.handle(nil)
	if watcher != nil {
		go func() {
			if notice := watcher.Wait(ctx); notice != nil {
				s.warn(describeNotice(notice), graceAfterNotice)
			}
		}()
	}
	return work(ctx)
}

func describeNotice(n *spot.Notice) string {
	return fmt.Sprintf("spot notice: %s at %s", n.Action, n.Time.Format(time.RFC3339))
}
