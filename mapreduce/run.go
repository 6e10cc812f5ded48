// Package mapreduce defines typed jobs over WARC, WAT and WET files or over rows,
// and runs them on all cores.
//
// A job has one of three shapes. [Extract] turns each page or record into rows.
// [Aggregate] merges the values of each key. [Group] hands over a key's values
// as a stream. [Combined] and [Grouped] chain several shuffles, and
// [WithOptions] adds flags.
//
// A run's rows and counters do not depend on the number of workers, on memory
// or on interruptions. With an output directory or file, a run that was stopped
// at any moment is resumed by running it again.
//
// [Run] writes the rows in a format. [Collect] and [Each] return them as structs, and [Read]
// does so for a stored result. [Plan], [Work] and [Finish] spread a run over machines.
// Package jobs has the built-in jobs, and package mapreducetest tests your own.
package mapreduce

import (
	"cmp"
	"context"
	"slices"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

// ErrUsage is found by [errors.Is] in an error about what was asked for: a fault in the job's
// definition or in the Config, or an Output that holds something else. Running again cannot help.
var ErrUsage = commoncrawl.ErrUsage

// Run runs a job to its end. Damage is no error unless config.Strict is set, so
// look at Result.Damage. After an error, the Result covers the finished tasks.
func Run(ctx context.Context, job *Job, config Config) (Result, error) {
	if config.Output == "" && config.Writer == nil {
		return Result{}, account.Usagef("no output is given: set Output or Writer, or call Collect")
	}
	c, err := newCall(ctx, &config)
	if err != nil {
		return Result{}, err
	}
	run, err := c.newRun(ctx, job)
	if err != nil {
		return Result{}, err
	}
	return c.execute(ctx, run)
}

// call is what one call of this package has made of its Config.
type call struct {
	config       *Config
	env          *input.Env
	listWarnings account.Warnings
}

func newCall(ctx context.Context, config *Config) (c *call, err error) {
	c = &call{config: config}
	options := input.OptionsFrom(ctx, config.callbacks())
	input.UseClient(&options, cmp.Or(config.Client, new(commoncrawl.Client)))
	options.Strict = config.Strict
	options.SkipUnreadable = config.SkipUnreadable
	options.Workers = config.Workers
	options.TmpDir = cmp.Or(config.TempDir, options.TmpDir)
	options.Lists = userlist.Options{Columns: config.ListColumn, SkipBadRows: config.SkipBadRows, Observer: &c.listWarnings}
	if q := config.Query; q != nil {
		options.Lists.Columns = slices.Concat(config.ListColumn, q.ListColumn)
		options.Lists.SkipBadRows = config.SkipBadRows || q.SkipBadRows
	}
	c.env, err = input.NewEnv(options)
	return c, err
}

func (c *call) newRun(ctx context.Context, job *Job) (*engine.Run, error) {
	instance, err := job.instantiate()
	if err != nil {
		return nil, err
	}
	request, err := c.config.request()
	if err != nil {
		return nil, err
	}
	return engine.New(ctx, c.env, instance, request, c.config.forEngine())
}

func (c *call) execute(ctx context.Context, run *engine.Run) (Result, error) {
	outcome, err := run.Execute(ctx)
	return c.conclude(run, &outcome), err
}

// conclude also tells of the damage that an earlier call has met.
func (c *call) conclude(run *engine.Run, outcome *engine.Result) Result {
	for _, d := range outcome.Damage {
		c.env.Damage(d)
	}
	result := resultOf(&outcome.Account)
	result.Resumed = outcome.Resumed
	result.AlreadyComplete = outcome.AlreadyComplete
	for _, warning := range c.listWarnings.All {
		result.ListWarnings = append(result.ListWarnings, warning.Error())
	}
	_, isOneFile := table.FormatOfName(run.Output())
	for _, part := range outcome.Parts {
		if isOneFile {
			result.Parts = append(result.Parts, run.Output())
		} else if run.Output() != "" {
			result.Parts = append(result.Parts, store.Join(run.Output(), part.Name))
		}
	}
	return result
}
