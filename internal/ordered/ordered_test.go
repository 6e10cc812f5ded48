package ordered

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachStopsAtTheFirstError(t *testing.T) {
	failure := errors.New("failure")
	var calls atomic.Int64
	err := Each(t.Context(), 3, 100, func(ctx context.Context, _, i int) error {
		calls.Add(1)
		if i == 2 {
			return failure
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, failure) || calls.Load() != 3 {
		t.Errorf("%v after %d calls", err, calls.Load())
	}
}

func TestQueueKeepsOrderAndItsLimit(t *testing.T) {
	var running atomic.Int64
	q := NewQueue[int](3)
	for i := range 200 {
		q.Add(func() int {
			defer running.Add(-1)
			if running.Add(1) > 3 {
				return -1
			}
			runtime.Gosched()
			return i
		})
	}
	for want := 0; q.Len() > 0; want++ {
		if got := q.Next(); got != want {
			t.Fatalf("value %d is %d", want, got)
		}
	}
}

func TestJoinerGivesWhatOneWriterWould(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	parts := make([][][]byte, 40)
	for i := range parts {
		for range rng.IntN(6) {
			size := []int{0, 1, 300, backlogMemory + 1}[rng.IntN(4)]
			parts[i] = append(parts[i], bytes.Repeat([]byte{byte(i)}, size))
		}
	}
	var got [][]byte
	j := NewJoiner(t.TempDir(), 8, func(item []byte) error {
		got = append(got, bytes.Clone(item))
		return nil
	})
	defer j.Close()
	err := Each(t.Context(), 4, len(parts), func(ctx context.Context, _, i int) error {
		part := j.Part(i)
		for _, item := range parts[i] {
			if _, err := part.Write(item); err != nil {
				return err
			}
			runtime.Gosched()
		}
		return part.End(ctx)
	})
	if want := slices.Concat(parts...); err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("%d items for %d: %v", len(got), len(want), err)
	}
}

func TestJoinerPassesNothingOnAfterAFailure(t *testing.T) {
	full, calls := errors.New("full"), 0
	j := NewJoiner(t.TempDir(), 8, func([]byte) error {
		calls++
		return full
	})
	defer j.Close()
	first, second := j.Part(0), j.Part(1)
	if _, err := second.Write([]byte("b")); errors.Join(err, second.End(t.Context())) != nil {
		t.Fatal("a backlog is refused")
	}
	_, err := first.Write([]byte("a"))
	if ended := first.End(t.Context()); !errors.Is(err, full) || !errors.Is(ended, full) || calls != 1 {
		t.Errorf("%d calls, with %v and %v", calls, err, ended)
	}
}
