package serve

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/warcmill/warcmill/internal/command/search"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// A result is what one generation of a run has published. It is opened when it is first needed.
type result struct {
	dir *directory
	// version differs after an append or an overwrite.
	version string
	rows    int64
	// workingDir is where the run's relative input paths start, if that is known.
	workingDir string

	// gate guards the fields below.
	gate     gate
	isClosed bool
	index    *search.Index
	set      *rowset.Set
	// checked has the parts that were compared with the manifest, which reads all of one.
	checked map[string]table.Source
}

// resultOf returns nil if there is none yet.
func (d *directory) resultOf(s *rundir.Status) *result {
	generation, account := s.Plan.Generation, &s.Account
	if s.Earlier != nil {
		generation, account = s.Earlier.Generation, &s.Earlier.Account
	} else if !s.Complete {
		return nil
	}
	return &result{
		dir: d, version: fmt.Sprint(s.Plan.ID, generation, account.Timing.Finished.UnixNano()), rows: account.Counters.Rows,
		workingDir: s.Plan.Execution.Directory, gate: newGate(), checked: map[string]table.Source{},
	}
}

// result returns that of the call's directory, or else why there is none.
func (c *call) result(ctx context.Context) (*result, error) {
	s, err := c.dir.look(ctx)
	if err != nil {
		return nil, err
	}
	if s.result != nil {
		return s.result, nil
	}
	c.IsLive = s.isLive()
	if s.fault != nil {
		return nil, s.fault
	}
	done, all := tasksOf(s.report.Run)
	p := unfinished(fmt.Sprintf("This %s is not finished", c.dir.kind()), "Tasks done: %d of %d. If the run has stopped, repeat its command.", done, all)
	if len(s.report.Run.Failures) > 0 {
		p.Message = fmt.Sprintf("Tasks done: %d of %d. Some have failed, and the report says why.", done, all)
	}
	return nil, p.withWayOut("See the report", c.Link("report"))
}

func tasksOf(s *rundir.Status) (done, all int64) {
	for stage, tasks := range s.Plan.Tasks {
		done += int64(s.Done[stage])
		all += int64(tasks)
	}
	return done, all
}

func (r *result) openIndex(ctx context.Context) (_ *search.Index, err error) {
	if err := r.gate.enter(ctx); err != nil {
		return nil, err
	}
	defer r.gate.leave()
	if r.isClosed {
		return nil, fs.ErrClosed
	}
	if r.index == nil {
		r.index, err = search.Open(ctx, r.dir.finder.Store, r.dir.path)
	}
	return r.index, err
}

func (r *result) findRows(ctx context.Context) (_ *rowset.Set, err error) {
	if err := r.gate.enter(ctx); err != nil {
		return nil, err
	}
	defer r.gate.leave()
	if r.set != nil {
		return r.set, nil
	}
	set, err := r.dir.finder.Find(ctx, r.dir.path)
	if err != nil {
		return nil, err
	}
	if len(set.Runs) != 1 {
		return nil, rowset.ErrPartChanged
	}
	r.set = set
	return set, nil
}

func (r *result) openPart(ctx context.Context, part rowset.File) (_ *table.File, err error) {
	if err := r.gate.enter(ctx); err != nil {
		return nil, err
	}
	defer r.gate.leave()
	source, isChecked := r.checked[part.Name]
	if !isChecked {
		if source, err = r.dir.finder.Source(ctx, part); err != nil {
			return nil, err
		}
		r.checked[part.Name] = source
	}
	return r.dir.finder.OpenSource(ctx, part, source)
}

// close makes the searches that are under way fail with fs.ErrClosed.
func (r *result) close() {
	_ = r.gate.enter(context.Background()) // That context never ends.
	defer r.gate.leave()
	r.isClosed = true
	if r.index != nil {
		_ = r.index.Close() // Nothing was written.
	}
}
