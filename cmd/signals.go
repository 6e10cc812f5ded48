package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/spot"
)

// Schedulers kill 30 s after SIGTERM, and EC2 two minutes after its notice.
const (
	graceAfterSignal = 25 * time.Second
	graceAfterNotice = 100 * time.Second
)

// stopper ends a command: at once, or after a warning if it can use the time.
type stopper struct {
	cancel context.CancelFunc

	mu sync.Mutex
	// onWarning is nil unless work that can be kept is going on.
	onWarning func(cause string, grace time.Duration)
}

// listen returns the command's context. Once that has ended, a signal kills.
func (s *stopper) listen() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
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

func (s *stopper) warn(cause string, grace time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.onWarning == nil {
		s.cancel()
	} else {
		s.onWarning(cause, grace)
	}
}

func (s *stopper) handle(onWarning func(cause string, grace time.Duration)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onWarning = onWarning
}

// optionalDuration is a flag whose default is not a fixed time.
type optionalDuration struct {
	value time.Duration
	given bool
}

func (d *optionalDuration) Type() string { return "duration" }

func (d *optionalDuration) String() string {
	if !d.given {
		return ""
	}
	return d.value.String()
}

func (d *optionalDuration) Set(text string) (err error) {
	if d.value, err = time.ParseDuration(text); err != nil || d.value < 0 {
		return errors.New("expected a duration such as 30s")
	}
	d.given = true
	return nil
}

func (d *optionalDuration) or(fallback time.Duration) time.Duration {
	if d.given {
		return d.value
	}
	return fallback
}

// drainFlags say how to leave a machine that is being taken away.
type drainFlags struct {
	spot  bool
	grace optionalDuration
}

func (f *drainFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.spot, "spot", false, "watch for the EC2 instance's interruption notice, and take it like SIGTERM")
	flags.Var(&f.grace, "grace", "let the tasks in hand finish for this `TIME` (default: 25s after SIGTERM, 100s after a notice)")
}

// draining calls work so that a warning lets run commit what it has in hand.
func (a *app) draining(ctx context.Context, run *engine.Run, f *drainFlags, work func() (engine.Result, error)) (engine.Result, error) {
	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	var watcher *spot.Watcher
	if f.spot {
		var err error
		if watcher, err = spot.FromEnvironment(a.console.Notice); err != nil {
			a.console.Notice("--spot has no effect: " + err.Error())
		} else if notice := watcher.Check(ctx); notice != nil {
			// Leaving at once would let a doomed machine use up the retries of many shards.
			a.console.Notice(describeNotice(notice) + "; starting nothing")
			_ = sleep(ctx, f.grace.or(graceAfterNotice))
			a.stopper.cancel()
			return engine.Result{}, engine.ErrDrained
		}
	}
	a.stopper.handle(func(cause string, grace time.Duration) {
		grace = f.grace.or(grace)
		run.Drain()
		time.AfterFunc(grace, a.stopper.cancel)
		a.console.Notice(fmt.Sprintf("%s; starting nothing new, and stopping within %s", cause, console.Duration(grace.Seconds())))
	})
	defer a.stopper.handle(nil)
	if watcher != nil {
		go func() {
			if notice := watcher.Wait(ctx); notice != nil {
				a.stopper.warn(describeNotice(notice), graceAfterNotice)
			}
		}()
	}
	result, err := work()
	if errors.Is(err, engine.ErrDrained) {
		a.stopper.cancel()
	}
	return result, err
}

func describeNotice(n *spot.Notice) string {
	return fmt.Sprintf("spot notice: %s at %s", n.Action, n.Time.Format(time.RFC3339))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
