package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/spark"
)

// runOnEngine does the whole run, here or on Spark, and shows its progress.
func (a *app) runOnEngine(ctx context.Context, run *engine.Run, inputs input.Set, f *runFlags) (engine.Result, error) {
	defer a.trackRun(run, f.quiet)()
	switch {
	case f.fleet.engine == "spark":
		return a.runOnSpark(ctx, run, inputs, f)
	case isStdout(f.config.Output) || slices.ContainsFunc(inputs.Files, func(f input.File) bool { return f.Stream }):
		return run.Execute(ctx, inputs) // this cannot be resumed, so a grace time would gain nothing
	}
	return a.draining(ctx, run, &f.fleet.drain, func() (engine.Result, error) { return run.Execute(ctx, inputs) })
}

func (a *app) trackRun(run *engine.Run, quiet bool) (stop func()) {
	if quiet {
		return func() {}
	}
	return a.console.Track(func() console.Progress {
		s := run.Progress.Snapshot()
		progress := progressOf(s)
		if s.Watched { // only tasks are known, and no bytes
			progress.Done, progress.Resumed, progress.Total, progress.Bytes = int64(s.TasksDone), int64(s.TasksResumed), int64(s.Tasks), false
		}
		return progress
	})
}

func (a *app) runOnSpark(ctx context.Context, run *engine.Run, inputs input.Set, f *runFlags) (none engine.Result, err error) {
	const pollInterval = 3 * time.Second
	workers, err := f.newFleet()
	if err != nil {
		return none, err
	}
	options := f.fleet.spark
	options.TmpDir, options.Notice = f.tmpDir, a.console.Notice
	for _, property := range f.fleet.sparkConf {
		options.Args = append(options.Args, "--conf", property)
	}
	if options.Submit, err = spark.FindSubmit(); err != nil {
		return none, usage(err)
	}
	dir, err := run.Plan(ctx, inputs)
	if err != nil {
		return none, err
	}
	if result, complete, err := run.Outcome(ctx); complete || err != nil {
		return result, err
	}
	workers.Plan = dir.Plan
	watching, stopWatching := context.WithCancel(ctx)
	if !f.quiet {
		go run.Watch(watching, pollInterval)
	}
	sparkErr := spark.Run(ctx, workers, options)
	stopWatching()
	// The run directory has the last word: spark-submit may not wait for its driver.
	if result, complete, err := run.Outcome(ctx); complete || err != nil && sparkErr == nil {
		return result, err
	}
	if sparkErr == nil {
		return none, fmt.Errorf(`spark-submit has returned, but the run is not complete; "warcmill status %s" follows it`, dir.Output())
	}
	if ended, ok := errors.AsType[*spark.Error](sparkErr); ok && ended.WorkerCode == exitUsage {
		return none, usage(sparkErr)
	} else if ok && ended.WorkerCode == exitInterrupted {
		a.console.Notice(sparkErr.Error())
		a.stopper.cancel()
	}
	return none, sparkErr
}
