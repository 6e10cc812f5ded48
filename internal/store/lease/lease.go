package lease

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/store"
)

// ErrLost means that another process may be the owner.
var ErrLost = errors.New("the lease is lost")

var errExpired = fmt.Errorf("%w: it was not renewed in time", ErrLost)

// releaseTime bounds the attempt to spare the next owner its wait.
const releaseTime = 3 * time.Second

// Lease renews itself until it is lost or closed. It is safe for concurrent use.
type Lease[T any] struct {
	// Claim is the number of its first entry. A later owner has a higher one.
	Claim int

	log    Log[T]
	ctx    context.Context
	end    context.CancelCauseFunc
	expiry *time.Timer
	// validity counts from sent, which is a time before the last successful write.
	validity time.Duration
	sent     atomic.Pointer[time.Time]

	// mu guards last, and is held while the next entry is written.
	mu   sync.Mutex
	last Entry[T]
}

func hold[T any](ctx context.Context, log Log[T], claim *Entry[T], sent time.Time) *Lease[T] {
	l := &Lease[T]{Claim: claim.Number, log: log, last: *claim, validity: claim.Duration * 3 / 4}
	l.ctx, l.end = context.WithCancelCause(ctx)
	l.sent.Store(&sent)
	l.expiry = time.AfterFunc(l.validity-time.Since(sent), func() { l.end(errExpired) })
	go l.renew(claim.Duration / 5)
	return l
}

func (l *Lease[T]) renew(interval time.Duration) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			_ = l.append(func(*Entry[T]) {}) // A failure ends the context.
		case <-l.ctx.Done():
			return
		}
	}
}

// Context ends with ErrLost as its cause, before another process can be the owner.
func (l *Lease[T]) Context() context.Context { return l.ctx }

// Check is for the last moment before an act that only the owner may do. After a freeze, it
// fails before any timer has had its turn.
func (l *Lease[T]) Check() error {
	sent, now := *l.sent.Load(), time.Now()
	// The monotonic clock stands still while a machine is suspended, and the other may be set back.
	if max(now.Sub(sent), now.Round(0).Sub(sent.Round(0))) >= l.validity {
		l.end(errExpired)
	}
	return context.Cause(l.ctx)
}

// Commit stores the value, unless the Lease is lost. The caller must not change it afterwards.
func (l *Lease[T]) Commit(value T) error {
	return l.append(func(e *Entry[T]) { e.Value = value })
}

func (l *Lease[T]) append(change func(*Entry[T])) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Check(); err != nil {
		return err
	}
	sent := time.Now()
	if err := l.write(l.ctx, change); err != nil {
		l.end(err)
		return context.Cause(l.ctx)
	}
	l.sent.Store(&sent)
	l.expiry.Reset(l.validity - time.Since(sent))
	return nil
}

func (l *Lease[T]) write(ctx context.Context, change func(*Entry[T])) error {
	next := l.last
	next.Number++
	next.Written = time.Now()
	change(&next)
	stored, err := store.CreateJSON(ctx, l.log.Store, l.log.name(next.Number), &next)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrLost, err)
	case stored.Owner != next.Owner:
		return fmt.Errorf("%w: another process has taken over", ErrLost)
	}
	l.last = *stored
	return nil
}

// Close lets the next owner start at once, if it can. Call it only when nothing is under way
// that needs the Lease.
func (l *Lease[T]) Close() {
	l.end(errors.New("the lease is closed"))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expiry.Stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.ctx), releaseTime)
	defer cancel()
	_ = l.write(ctx, func(e *Entry[T]) { e.Released = true }) // Otherwise the lease runs out.
}
