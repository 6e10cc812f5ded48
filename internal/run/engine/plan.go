package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

const (
	// maxMapTasks times maxAutoPartitions bounds the requests of a shuffle. A
	// crawl of 90,000 files gets 22 in a task, which take a core some minutes.
	maxMapTasks       = 4096
	maxAutoPartitions = 1000
	filesPerPartition = 8
)

// readerVersion rises when some malformed pages are read differently. That reaches every
// job, users' own too, and refusing all their runs would make no upgrade possible midway.
const readerVersion = 2

func (r *Run) newPlan() (*rundir.Plan, error) {
	// A missing file stops the run here, unless the work on others can be kept.
	anyFound := slices.ContainsFunc(r.Inputs.Files, func(f input.File) bool { return f.Err == nil })
	keepsWork := anyFound && (r.sink.Durable() || r.env.SkipUnreadable)
	if err := input.FirstMissing(r.Inputs.Files); err != nil && !keepsWork {
		return nil, err
	}
	plan := &rundir.Plan{
		Recipe:           rundir.Recipe{Job: r.job.Name, JobVersion: r.job.Version, Shape: r.pipeline.shape(), Format: r.format},
		PassedOver:       r.Inputs.PassedOver,
		ReaderVersion:    readerVersion,
		ExtractorVersion: extractorVersion,
		KeepFinished:     r.job.KeepFinished,
	}
	plan.Inputs = r.plannedInputs()
	for _, record := range []func(*rundir.Plan) error{r.source.Plan, r.planLimit, r.planOwnParts, r.planSections, r.recordOptions, r.recordSideRows, r.recordSettings, r.recordExecution} {
		if err := record(plan); err != nil {
			return nil, account.Usage(err)
		}
	}
	plan.Tasks = []int{max(divideUp(len(plan.Inputs), plan.FilesPerTask), 1)}
	for stage := 1; stage < len(r.pipeline.Stages); stage++ {
		plan.Tasks = append(plan.Tasks, r.partitions(stage))
	}
	if r.config.Append {
		return plan, r.planAppending(plan)
	}
	return plan, nil
}

func (r *Run) plannedInputs() (inputs []rundir.Input) {
	for _, f := range r.Inputs.Files {
		inputs = append(inputs, plannedInput(f))
	}
	return inputs
}

func divideUp(n, by int) int { return (n + by - 1) / by }

func (r *Run) partitions(stage int) int {
	switch {
	case r.pipeline.Stages[stage-1].keep > 0, r.pipeline.Stages[stage-1].ToOneTask, r.config.Limit > 0 && stage == len(r.pipeline.Stages)-1:
		return 1
	case r.config.Partitions > 0:
		return r.config.Partitions
	case !r.sink.Partitioned() && stage == len(r.pipeline.Stages)-1:
		return 1 // This puts all rows in key order.
	case r.pipeline.OwnParts != nil && stage == len(r.pipeline.Stages)-1:
		return r.ownPartitions()
	}
	return min(divideUp(r.source.Weight(), filesPerPartition), maxAutoPartitions)
}

func (r *Run) recordExecution(plan *rundir.Plan) (err error) {
	e := &plan.Execution
	e.Strict = r.env.Strict
	e.SkipUnreadable = r.env.SkipUnreadable
	e.Rate = r.env.Rate
	// JSON would store other text than was given.
	if !r.optionsAreUTF8() {
		e.WhyLocal = "a plan cannot hold an option that is not UTF-8"
	}
	for _, f := range r.allFiles() {
		switch {
		case f.Stream:
			e.WhyLocal = fmt.Sprintf("workers cannot read standard input or a pipe (%s); save it to a file", f.Label())
		case f.Label() != f.Name:
			e.WhyLocal = fmt.Sprintf("a plan holds no password or signature, so workers cannot read %s; use s3:// with credentials", f.Label())
		case !utf8.ValidString(f.Name):
			e.WhyLocal = fmt.Sprintf("a plan cannot hold the name %q, which is not UTF-8", f.Name)
		case e.Directory == "" && isRelative(f.Name):
			e.Directory, err = os.Getwd()
		}
	}
	return err
}

// checkUnchanged refuses to build on what was read from inputs that are no
// longer the same.
func (r *Run) checkUnchanged(ctx context.Context, read []rundir.Input, now []input.File) error {
	for i, was := range read {
		f := now[i]
		if was.PassedOver != "" {
			continue
		}
		if r.gone[f.Name] {
			return r.dir.Refuse(fmt.Errorf("its input %s is now left out", f.Label()))
		}
		if f.Stream {
			return r.dir.Refuse(fmt.Errorf("it has read %s already, and a pipe may hold something else each time", f.Describe()))
		}
		changed, err := r.hasChanged(ctx, was, f)
		switch {
		case err != nil:
			return err
		case changed && r.dir.Plan != nil && r.dir.Plan.KeepsMapOutput():
			return account.Usagef("%s has changed since %s read it; add {append} to read it again", f.Label(), r.dir.Output())
		case changed:
			return r.dir.Refuse(fmt.Errorf("%s has changed since it was read", f.Label()))
		}
	}
	return nil
}

// hasChanged lets a file that was only copied or touched pass by its checksum.
func (r *Run) hasChanged(ctx context.Context, was rundir.Input, f input.File) (bool, error) {
	if f.Version == "" || f.Version == was.Version && f.Size == was.Size {
		return false, nil
	}
	if f.Size != was.Size || was.CRC32C == "" || !store.IsLocal(f.Name) {
		return true, nil
	}
	sum, err := rundir.ChecksumOf(ctx, r.env.Store, f.Name)
	return sum.CRC32C() != was.CRC32C, err
}

// plan is [Group.Plan] for one run, whose map phase is to serve companions too.
func (r *Run) plan(ctx context.Context, companions []string) error {
	manifest, plan, err := r.claim(ctx, func(plan *rundir.Plan) error {
		if why := plan.Execution.WhyLocal; why != "" {
			return account.Usagef("%s", why)
		}
		plan.Execution.Companions = companions
		return nil
	})
	if err != nil || manifest != nil {
		return classify(ctx, err)
	}
	// No worker sees all inputs, so this is the place to notice one that changed.
	err = r.mending(ctx, func() error { return (&stageRun{run: r}).load(ctx) })
	if err == nil {
		err = r.dir.SetExecution(ctx, plan.Execution)
	}
	return classify(ctx, err)
}

// Outcome returns the result of a planned run, if it is complete.
func (r *Run) Outcome(ctx context.Context) (result Result, complete bool, err error) {
	manifest, err := r.dir.Manifest(ctx)
	if manifest == nil || err != nil {
		return Result{}, false, err
	}
	err = r.settle(ctx, r.conclude(ctx, manifest))
	return r.result, true, err
}
