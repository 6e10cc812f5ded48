// Package lease gives a value one owner at a time, on nothing but "create if absent".
//
// The value is kept in a log of numbered objects. Claiming, renewing, committing and releasing each
// create the next number, so of two rivals only one succeeds, and an owner that was replaced can never
// commit again. No entry may be removed while an owner could still wake, or its number would be free again.
//
// A rival takes over once it has itself watched the log stand still for the lease's duration. The owner
// stops after three quarters of that, counted from before its last write. So clocks need not agree on the time.
// They must only run at about the same rate, and go on while a process is frozen.
package lease

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/polite"
)

// Log is the entries in one directory.
type Log[T any] struct {
	Store store.Store
	Dir   string
}

// Entry is one step of a Log. Number counts from 1.
type Entry[T any] struct {
	Number   int           `json:"number"`
	Owner    string        `json:"owner"`
	Duration time.Duration `json:"duration"`
	// Written is by the owner's clock. It is only for showing.
	Written  time.Time `json:"written"`
	Released bool      `json:"released,omitempty"`
	Value    T         `json:"value"`
}

func (l Log[T]) name(number int) string { return store.Join(l.Dir, fmt.Sprintf("%06d", number)) }

// Last returns nil if the Log is empty.
func (l Log[T]) Last(ctx context.Context) (*Entry[T], error) {
	last := 0
	for info, err := range l.Store.List(ctx, l.Dir) {
		if err != nil {
			return nil, err
		}
		if number, err := strconv.Atoi(store.Rel(l.Dir, info.Name)); err == nil {
			last = max(last, number)
		}
	}
	if last == 0 {
		return nil, nil
	}
	return store.LoadJSON[Entry[T]](ctx, l.Store, l.name(last))
}

// Terms say what is claimed.
type Terms[T any] struct {
	Duration time.Duration
	// First is the value of an empty Log.
	First T
	// IsFinal says of a value that it needs no more owners.
	IsFinal func(*T) bool
	// OnWait is called once, if there is another owner to wait for.
	OnWait func(duration time.Duration)
}

// Acquire waits until the Log has no owner, and returns its value. The Lease is nil if that is
// final, and must otherwise be closed. Its context is made from parent, and ctx only bounds the wait.
func (l Log[T]) Acquire(ctx, parent context.Context, terms Terms[T]) (*Lease[T], T, error) {
	last, err := l.Last(ctx)
	if last == nil {
		last = &Entry[T]{Released: true, Value: terms.First}
	}
	owner, hasWaited := rand.Text(), false
	for seen := time.Now(); err == nil && !terms.IsFinal(&last.Value); {
		var next *Entry[T]
		sent := time.Now()
		if last.Released || sent.Sub(seen) >= last.Duration {
			claim := Entry[T]{Number: last.Number + 1, Owner: owner, Duration: terms.Duration, Written: sent, Value: last.Value}
			next, err = store.CreateJSON(ctx, l.Store, l.name(claim.Number), &claim)
		} else {
			if !hasWaited {
				terms.OnWait(last.Duration)
			}
			hasWaited = true
			next, err = l.poll(ctx, last)
		}
		if next != nil && next.Owner == owner {
			return hold(parent, l, next, sent), next.Value, nil
		}
		if next != nil {
			last, seen = next, time.Now()
		}
	}
	return nil, last.Value, err
}

// poll returns the entry after last, or else nil after a pause.
func (l Log[T]) poll(ctx context.Context, last *Entry[T]) (*Entry[T], error) {
	const longestPause = 2 * time.Second
	next, err := store.LoadJSON[Entry[T]](ctx, l.Store, l.name(last.Number+1))
	if next != nil || err != nil {
		return next, err
	}
	return nil, polite.Sleep(ctx, min(last.Duration/10, longestPause))
}
