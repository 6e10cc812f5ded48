package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/scratch"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/page"
)

// Run is one execution of a job.
type Run struct {
	Progress Progress

	job      *Instance
	config   Config
	pipeline *Pipeline
	filter   *filter.Filter

	files    []input.File
	dir      *rundir.Dir
	stdout   *orderedOutput
	twins    twins
	result   Result
	draining atomic.Bool
}

// Result accounts for a run. After a failure it covers the committed tasks.
type Result struct {
	rundir.Account
	// Resumed is the number of tasks that an earlier command had committed.
	Resumed int
	// AlreadyComplete says that an earlier command had done everything.
	AlreadyComplete bool
	Parts           []rundir.Part
}

// Prepare checks a job and its configuration, and touches neither input nor
// output. Its errors are wrong usage.
func Prepare(ctx context.Context, job *Instance, config Config) (*Run, error) {
	r := &Run{job: job, config: config}
	if err := r.prepare(ctx); err != nil {
		return nil, misuse.Mark(err)
	}
	return r, nil
}

func (r *Run) prepare(ctx context.Context) error {
	if err := r.config.complete(); err != nil {
		return err
	}
	if err := r.loadSideFiles(ctx); err != nil {
		return err
	}
	if err := r.build(); err != nil {
		return err
	}
	if r.config.Output != "" {
		opener := *r.config.Opener
		r.dir = rundir.At(opener.Store, r.config.Output)
		opener.Outputs = append(slices.Clone(opener.Outputs), r.config.Output, r.dir.Path)
		r.config.Opener = &opener
	}
	return nil
}

// build makes the filter and the pipeline, once the options are final.
func (r *Run) build() (err error) {
	if !r.config.Filter.IsZero() {
		if r.filter, err = filter.Compile(r.config.Filter); err != nil {
			return err
		}
	}
	if r.pipeline, err = r.job.Build(); err != nil {
		return fmt.Errorf("%s: %w", r.job.Name, err)
	}
	if need, records := r.Need(); records && need&page.Language != 0 {
		return fmt.Errorf("%s reads single records, and a language belongs to a whole capture; use \"warcmill filter\" first", r.job.Name)
	}
	if _, err := table.NewWriter(io.Discard, table.JSONL, r.pipeline.Layout.Columns, table.Options{}); err != nil {
		return fmt.Errorf("%s: %w", r.job.Name, err)
	}
	if r.config.Top > 0 {
		if r.pipeline, err = withTop(r.pipeline, r.config.Top); err != nil {
			return fmt.Errorf("--top: %s %w", r.job.Name, err)
		}
	}
	return nil
}

// Need returns what the job and the filters need of a page. With records true,
// the job reads raw records instead.
func (r *Run) Need() (need page.Need, records bool) {
	if need = r.pipeline.Need; r.filter != nil {
		need |= r.filter.Need()
	}
	return need, r.pipeline.Records
}

// Opener finds inputs, and leaves out the run's own output.
func (r *Run) Opener() *input.Opener { return r.config.Opener }

// Execute does whatever is not done yet. It may be called once.
func (r *Run) Execute(ctx context.Context, inputs input.Set) (Result, error) {
	plan, err := r.planFor(inputs)
	if err != nil {
		return Result{}, err
	}
	if r.dir == nil {
		err = r.executeToStdout(ctx, plan)
	} else {
		err = r.executeToDir(ctx, plan)
	}
	return r.result, classify(ctx, err)
}

// Drain lets the tasks in hand finish, and starts no other. It may be called
// from any goroutine.
func (r *Run) Drain() { r.draining.Store(true) }

// classify tells a refusal and an interruption from other failures.
func classify(ctx context.Context, err error) error {
	if _, refused := errors.AsType[*rundir.RefusedError](err); refused {
		return misuse.Mark(err)
	} else if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (r *Run) planFor(inputs input.Set) (*rundir.Plan, error) {
	if err := r.checkInputs(inputs.Files); err != nil && (inputs.Selection == nil || len(inputs.Files) > 0) {
		return nil, err
	}
	r.files = inputs.Files
	plan, err := r.newPlan(inputs)
	if err != nil {
		return nil, misuse.Mark(err)
	}
	return plan, nil
}

// checkInputs stops at a missing file unless the work on the others can be kept.
func (r *Run) checkInputs(files []input.File) error {
	if len(files) == 0 {
		return misuse.New("no input is given")
	}
	missing := slices.IndexFunc(files, func(f input.File) bool { return f.Err != nil })
	if missing >= 0 && (r.dir == nil || !slices.ContainsFunc(files, func(f input.File) bool { return f.Err == nil })) {
		return files[missing].Err
	}
	return nil
}

func (r *Run) executeToStdout(ctx context.Context, plan *rundir.Plan) error {
	state := scratch.New(r.config.Opener.TmpDir)
	defer state.Close()
	r.dir = &rundir.Dir{Store: state, Path: "temporary"}
	if _, err := r.dir.Claim(ctx, plan, false); err != nil {
		return err
	}
	r.stdout = newOrderedOutput(r)
	defer r.stdout.release()
	_, _, err := r.runStages(ctx)
	if err != nil {
		return errors.Join(err, r.stdout.abandon(err))
	}
	return r.stdout.close()
}

func (r *Run) executeToDir(ctx context.Context, plan *rundir.Plan) error {
	manifest, err := r.dir.Claim(ctx, plan, r.config.Overwrite)
	if err != nil {
		return err
	}
	return r.finish(ctx, manifest)
}

// finish does what is left of a run, whose manifest is nil unless it is complete.
func (r *Run) finish(ctx context.Context, manifest *rundir.Manifest) (err error) {
	if manifest != nil {
		if err := r.checkComplete(ctx, manifest); err != nil {
			return err
		}
		r.result.AlreadyComplete = true
	} else if manifest, err = r.work(ctx); err != nil {
		if manifest = r.rivalsManifest(ctx); manifest == nil {
			return err
		}
	}
	return r.conclude(ctx, manifest)
}

// rivalsManifest excuses a failure if it is not nil: a rival that finished first
// has removed the data under our feet.
func (r *Run) rivalsManifest(ctx context.Context) *rundir.Manifest {
	manifest, _ := r.dir.Manifest(ctx)
	return manifest
}

func (r *Run) conclude(ctx context.Context, manifest *rundir.Manifest) error {
	r.result.Account, r.result.Parts = manifest.Account, manifest.Parts
	if err := r.checkStrict(manifest.Damage); err != nil {
		return err
	}
	return r.dir.Conclude(ctx)
}

func (r *Run) checkComplete(ctx context.Context, manifest *rundir.Manifest) error {
	if err := r.checkUnchanged(ctx, manifest.Inputs, r.files); err != nil {
		return err
	}
	return r.dir.CheckParts(ctx, manifest)
}

func (r *Run) work(ctx context.Context) (*rundir.Manifest, error) {
	first, last, err := r.runStages(ctx)
	if err != nil {
		return nil, err
	}
	return r.publish(ctx, first, last)
}

// runStages returns the commits of the first stage and the last.
func (r *Run) runStages(ctx context.Context) (first, last []*rundir.Commit, err error) {
	if n := r.dir.Plan.PassedOver; n > 0 {
		r.result.Counters.Skip("other-file", int64(n))
	}
	for index := range r.pipeline.Stages {
		s := &stageRun{run: r, index: index, before: last}
		if err := s.complete(ctx); err != nil {
			return nil, nil, err
		}
		if !s.isLast() && r.stdout == nil {
			if err := r.dir.Seal(ctx, index, s.commits); err != nil {
				return nil, nil, err
			}
		}
		if last = s.commits; index == 0 {
			first = last
		}
	}
	return first, last, nil
}

// checkStrict turns the first damage into a failure.
func (r *Run) checkStrict(damage []rundir.Damage) error {
	if !r.config.Strict || len(damage) == 0 {
		return nil
	}
	d := damage[0]
	return &haltError{fmt.Errorf("%s: offset %d: %s (--strict)", d.File, d.Offset, d.Cause)}
}
