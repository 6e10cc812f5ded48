package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

// Restore rebuilds the run that is planned in dir, which must be joined. Its errors
// are wrong usage, unless something beside the plan cannot be read.
func Restore(ctx context.Context, env *input.Env, dir *rundir.Dir, jobs []*Job, memory int64) (*Run, error) {
	planned := *env
	planned.Store = rootedStore{env.Store, dir.Plan.Execution.Directory}
	planned.Strict = env.Strict || dir.Plan.Execution.Strict
	planned.SkipUnreadable = env.SkipUnreadable || dir.Plan.Execution.SkipUnreadable
	r := &Run{env: &planned, dir: dir, restored: true, config: Config{Memory: memory}}
	err := r.restore(ctx, jobs)
	if isSideError(err) && r.storedManifest(ctx) != nil {
		// The end of a run removes what is beside its plan, and leaves nothing for the job to do.
		r.pipeline, err = nil, nil
	}
	if isSideError(err) {
		return nil, account.Errorf("cannot work on %s: %w", dir.Output(), err)
	}
	if err != nil {
		return nil, account.Usagef("cannot work on %s: %w", dir.Output(), err)
	}
	r.skipper = r.env.NewSkipper(r.Inputs.Files)
	r.source = newSource(r)
	r.sink = newSink(r)
	return r, nil
}

const useThePlanner = "use the program that made the plan"

func blameProgram(err error) error {
	if isSideError(err) {
		return err
	}
	return fmt.Errorf("%w; %s", err, useThePlanner)
}

func (r *Run) restore(ctx context.Context, jobs []*Job) (err error) {
	plan := r.dir.Plan
	if plan.Execution.WhyLocal != "" {
		return errors.New(plan.Execution.WhyLocal)
	}
	at := slices.IndexFunc(jobs, func(j *Job) bool { return j.description.Name == plan.Job })
	if at < 0 {
		return fmt.Errorf("this program has no job %q; %s", plan.Job, useThePlanner)
	}
	r.job, err = jobs[at].Instantiate()
	if err != nil {
		return err
	}
	if r.job.KeepFinished && plan.JobVersion < r.job.Version && r.storedManifest(ctx) != nil {
		return nil // Nothing is left for the job to do.
	}
	if r.job.Version != plan.JobVersion {
		return fmt.Errorf("the plan is for version %d of the job %s, and this program has version %d; %s", plan.JobVersion, plan.Job, r.job.Version, useThePlanner)
	}
	if err := r.restoreOptions(ctx, plan); err != nil {
		return blameProgram(err)
	}
	if plan.Rows != nil && plan.RowInput == nil && r.storedManifest(ctx) != nil {
		return nil // Its manifest stands in for the plan, and does not describe the rows.
	}
	spec, err := r.restoreSettings(ctx, plan)
	if err != nil {
		return blameProgram(err)
	}
	if err := r.rebuild(plan, spec); err != nil {
		return err
	}
	if shape := r.pipeline.shape(); shape != plan.Shape {
		return fmt.Errorf("the job's data has the shape %q in the plan and %q in this program; %s", plan.Shape, shape, useThePlanner)
	}
	return r.restoreInputs(ctx, plan)
}

// rebuild makes the pipeline and the filter, both of which depend on the columns of rows.
func (r *Run) rebuild(plan *rundir.Plan, spec filter.Spec) error {
	columns, err := plannedColumns(plan)
	if err != nil {
		return fmt.Errorf("%w; %s", err, useThePlanner)
	}
	r.setRowInput(columns)
	if err := r.build(); err != nil {
		return err
	}
	r.Inputs.Filter, err = input.CompileFilter(spec, input.FilterColumns(columns, r.pipeline.findsLanguages()))
	if err != nil {
		return fmt.Errorf("%w; %s", err, useThePlanner)
	}
	return nil
}

func (r *Run) restoreInputs(ctx context.Context, plan *rundir.Plan) error {
	if r.readsRows() {
		return r.restoreRowFiles(plan)
	}
	selected, err := r.fromSide(ctx, selectionSide, plan.Records)
	if err != nil {
		return err
	}
	// A complete run whose manifest stands in for its plan has no Records, and needs none.
	if plan.Selection == nil || selected == nil {
		for _, in := range plan.Inputs {
			r.Inputs.Files = append(r.Inputs.Files, input.File{Name: in.Name, Size: -1})
		}
		if plan.Selection != nil && r.storedManifest(ctx) == nil {
			return errors.New("the plan selects records, but does not list them")
		}
		return nil
	}
	selection, err := records.Decode(selected, *plan.Selection)
	if err != nil {
		return err
	}
	r.Inputs.Selection = selection
	r.Inputs.Files = r.env.FilesOf(ctx, selection)
	return nil
}

func isRelative(name string) bool { return store.IsLocal(name) && !filepath.IsAbs(name) }

// rootedStore reads relative paths from the directory in which they were
// planned, so that rows and messages keep the user's spelling.
type rootedStore struct {
	store.Store
	directory string
}

func (s rootedStore) locate(name string) string {
	if isRelative(name) && s.directory != "" {
		return s.directory + string(filepath.Separator) + name // Join would resolve ".." without regard to links.
	}
	return name
}

func (s rootedStore) Open(ctx context.Context, name string, offset, length int64) (store.Reader, error) {
	return s.Store.Open(ctx, s.locate(name), offset, length)
}

func (s rootedStore) Stat(ctx context.Context, name string) (store.Info, error) {
	return s.Store.Stat(ctx, s.locate(name))
}
