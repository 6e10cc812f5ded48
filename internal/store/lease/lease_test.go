package lease

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/warcmill/warcmill/internal/store"
)

const duration = time.Minute

// cutStore stops answering writes, as from behind a broken network.
type cutStore struct {
	store.Store
	isCut atomic.Bool
}

func (s *cutStore) Create(ctx context.Context, name string) (store.Writer, error) {
	if s.isCut.Load() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return s.Store.Create(ctx, name)
}

func acquire(t *testing.T, log Log[int]) (*Lease[int], int) {
	t.Helper()
	terms := Terms[int]{Duration: duration, First: 1, IsFinal: func(n *int) bool { return *n < 0 }, OnWait: func(time.Duration) {}}
	l, value, err := log.Acquire(t.Context(), t.Context(), terms)
	if err != nil {
		t.Error(err)
	}
	return l, value
}

func TestOwnersTakeTurns(t *testing.T) {
	log := Log[int]{Store: store.New(store.Options{}), Dir: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		var owners atomic.Int64
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				l, value := acquire(t, log)
				defer l.Close()
				if owners.Add(1) > 1 {
					t.Error("two owners at once")
				}
				time.Sleep(3 * duration / 2)
				if err := l.Commit(2 * value); err != nil {
					t.Error(err)
				}
				owners.Add(-1)
			})
		}
		all.Wait()
		started := time.Now()
		l, value := acquire(t, log)
		if value != 16 || time.Since(started) > 0 {
			t.Errorf("the value is %d after a wait of %v", value, time.Since(started))
		}
		if err := l.Commit(-1); err != nil {
			t.Error(err)
		}
		if late, value := acquire(t, log); late != nil || value != -1 {
			t.Errorf("a final value of %d got an owner", value)
		}
		l.Close()
	})
}

func TestAnOwnerThatCannotRenewStopsFirstAndCannotCommit(t *testing.T) {
	log := Log[int]{Store: store.New(store.Options{}), Dir: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		network := &cutStore{Store: log.Store}
		old, _ := acquire(t, Log[int]{Store: network, Dir: log.Dir})
		network.isCut.Store(true)
		stopped := make(chan time.Time, 1)
		context.AfterFunc(old.Context(), func() { stopped <- time.Now() })
		next, _ := acquire(t, log)
		defer next.Close()
		if gap := time.Since(<-stopped); gap < duration/4 || !errors.Is(old.Check(), ErrLost) {
			t.Errorf("the old owner stopped %v before the next began, with %v", gap, old.Check())
		}
		network.isCut.Store(false)
		if err := old.Commit(5); !errors.Is(err, ErrLost) {
			t.Errorf("a late commit gives %v", err)
		}
		// Even with a clock that has stood still, it cannot write the next entry.
		if err := old.write(t.Context(), func(e *Entry[int]) { e.Value = 5 }); !errors.Is(err, ErrLost) {
			t.Errorf("a late write gives %v", err)
		}
		old.Close()
		if last, err := log.Last(t.Context()); err != nil || last.Value != 1 || last.Released {
			t.Errorf("the last entry is %+v: %v", last, err)
		}
	})
}
