package serve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/command/report"
	"github.com/warcmill/warcmill/internal/command/serve/confine"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// A snapshot is where a directory stood at one time. It never changes.
type snapshot struct {
	taken time.Time
	// report is nil after a fault, and for the copy of a crawl.
	report *report.Report
	fault  error
	// result is nil unless a run has published one.
	result *result
	// fingerprint is that of a crawl's files.
	fingerprint uint64
}

// takeSnapshot keeps what it can of the previous one, which may be nil.
func (d *directory) takeSnapshot(ctx context.Context, previous *snapshot) *snapshot {
	s := &snapshot{taken: time.Now()}
	if d.isCopy {
		return s
	}
	if d.isCrawl {
		s.fingerprint, s.fault = d.fingerprint(ctx)
		if s.fault != nil {
			return s
		}
		// Reading the state of a crawl locks it, which would now and then keep the crawl from resuming.
		if previous != nil && !previous.isLive() && previous.fingerprint == s.fingerprint {
			s.report = previous.report
			return s
		}
	} else if store.IsLocal(d.path) && crawldir.IsCrawl(d.path) {
		s.fault = fmt.Errorf("%s has become a crawl; start the server again", d.path)
		return s
	}
	s.report, s.fault = report.Read(ctx, d.finder.Store, d.path)
	if s.fault != nil || s.report.Run == nil {
		return s
	}
	d.isIndex.Store(s.report.Run.Plan.Format == rowset.IndexFormat)
	s.result = d.resultOf(s.report.Run)
	if s.result != nil && previous != nil && previous.result != nil && previous.result.version == s.result.version {
		s.result = previous.result
	}
	return s
}

// fingerprint changes with the files of a crawl. It also refuses a state with a link
// that leads outside, since the state is not read through the store.
func (d *directory) fingerprint(ctx context.Context) (uint64, error) {
	hash := xxhash.New()
	for info, err := range d.finder.Store.List(ctx, store.Join(d.path, crawldir.StateDir)) {
		if errors.Is(err, confine.ErrOutside) {
			return 0, err
		}
		if filepath.Base(info.Name) != "LOCK" { // Every reader touches that.
			_, _ = fmt.Fprintln(hash, info.Name, info.Size, info.Version) // A hash does not fail.
		}
	}
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			_, _ = fmt.Fprintln(hash, info.Name(), info.Size(), info.ModTime())
		}
	}
	return hash.Sum64(), err
}

// state is what the command status says, or else "copy" or "unreadable".
func (s *snapshot) state() string {
	switch {
	case s.fault != nil:
		return "unreadable"
	case s.report == nil:
		return "copy"
	case s.report.Crawl != nil:
		return s.report.Crawl.State()
	}
	return s.report.Run.State()
}

// isLive reports whether the work may be going on. A fault may pass, as during an overwrite.
func (s *snapshot) isLive() bool {
	switch {
	case s.report == nil:
		return s.fault != nil
	case s.report.Crawl != nil:
		return s.report.Crawl.Running
	}
	return !s.report.Run.Complete && !hasGivenUp(s.report.Run)
}

// hasGivenUp reports whether every task that could run has failed.
func hasGivenUp(s *rundir.Status) bool {
	left := 0
	if s.Stage < len(s.Done) {
		left = s.Plan.Tasks[s.Stage] - s.Done[s.Stage]
	}
	return len(s.Failures) > 0 && len(s.Failures) >= left
}
