// Package columnar searches Common Crawl's Parquet index by range reads. It
// passes over the row groups whose keys cannot match, and reads a row group's
// large columns only if its small ones leave a row.
package columnar

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/content/keyrange"
	"github.com/warcmill/warcmill/internal/input/lookup/rangecache"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/store"
)

// Table is the files of an index, in any order and with rows in any order.
type Table struct {
	Store store.Store
	Files []string
	// Cache keeps the key ranges of remote files. If they are Immutable, a file
	// that those rule out costs no request.
	Cache     *rangecache.Cache
	Immutable bool
	// NewJudge, if set, returns a test for one goroutine. That is given captures
	// with only Status, MediaType and Languages.
	NewJudge func() func(*cdxindex.Capture) (bool, error)
	// Slots has room for as many row groups as may be read at once.
	Slots chan struct{}
	// Memory is what rows may take while they are sorted, before they go to TmpDir.
	Memory int64
	TmpDir string
}

// maxFailures in one step end a search, where each further one would take minutes.
const maxFailures = 3

// Search is like [cdxindex.Index.Search], but a failure of the temporary
// directory is an error too, and holes may come before rows that precede them.
func (t Table) Search(ctx context.Context, patterns ...cdxindex.Pattern) iter.Seq2[cdxindex.Capture, error] {
	return func(yield func(cdxindex.Capture, error) bool) {
		s := &search{Table: t, wanted: keyrange.Of(patterns), sorter: shuffle.NewLines(t.Memory, t.TmpDir), yield: yield}
		defer s.sorter.Close()
		if err := s.run(ctx); err != nil && !errors.Is(err, errEnded) {
			yield(cdxindex.Capture{}, err)
		}
	}
}

// errEnded means that the caller has had enough, or has been told the reason.
var errEnded = errors.New("the search has ended")

type search struct {
	Table
	wanted keyrange.Set
	sorter *shuffle.Lines
	yield  func(cdxindex.Capture, error) bool
}

// run reads the row groups in waves, by their first keys. After each wave, the
// rows below the next one's first key are final. Waves double, so that a reader
// of a few rows causes little work, and no row is sorted more than log n times.
func (s *search) run(ctx context.Context) error {
	groups, err := s.plan(ctx)
	for size := cap(s.Slots); err == nil && len(groups) > 0; size *= 2 {
		wave := groups[:min(size, len(groups))]
		groups = groups[len(wave):]
		err = s.each(ctx, len(wave), s.Slots, func(i int) error { return s.readGroup(ctx, wave[i]) })
		if final := keyrange.AfterAll; err == nil {
			if len(groups) > 0 {
				final = groups[0].First
			}
			err = s.emit(ctx, final)
		}
	}
	return err
}

// parallelFooters hides latency; the store has the limit for each host.
const parallelFooters = 16

func (s *search) plan(ctx context.Context) ([]rowGroup, error) {
	perFile := make([][]rowGroup, len(s.Files))
	err := s.each(ctx, len(s.Files), make(chan struct{}, parallelFooters), func(i int) (err error) {
		if perFile[i], err = s.groupsOf(ctx, s.Files[i]); err != nil {
			return &cdxindex.HoleError{Part: store.Redact(s.Files[i]), Err: err}
		}
		return nil
	})
	groups := slices.Concat(perFile...)
	slices.SortStableFunc(groups, func(a, b rowGroup) int { return strings.Compare(a.First, b.First) })
	return groups, err
}

// each does n pieces of work in parallel, and yields their holes.
func (s *search) each(ctx context.Context, n int, slots chan struct{}, do func(i int) error) error {
	var running sync.WaitGroup
	var mu sync.Mutex
	var failures []error
	started := 0
	for ; started < n && ctx.Err() == nil; started++ {
		slots <- struct{}{}
		mu.Lock()
		hopeless := len(failures) >= maxFailures
		mu.Unlock()
		if hopeless {
			<-slots
			break
		}
		i := started
		running.Go(func() {
			defer func() { <-slots }()
			if err := do(i); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failures = append(failures, err)
			}
		})
	}
	if running.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}
	if started < n {
		failures = append(failures, &cdxindex.HoleError{Part: "the rest of the columnar index", Err: fmt.Errorf("not tried, after %d failures", len(failures))})
	}
	for _, err := range failures {
		if _, isHole := errors.AsType[*cdxindex.HoleError](err); !isHole {
			return err
		} else if !s.yield(cdxindex.Capture{}, err) {
			return errEnded
		}
	}
	if started < n {
		return errEnded
	}
	return nil
}

// emit yields the rows below the key final, and keeps the others.
func (s *search) emit(ctx context.Context, final string) error {
	for line, err := range s.sorter.Drain(ctx) {
		switch {
		case err != nil:
		case string(line) >= final:
			err = s.sorter.Add(line)
		case !s.yield(cdxindex.ParseLine(string(line))):
			err = errEnded
		}
		if err != nil {
			return err
		}
	}
	return nil
}
