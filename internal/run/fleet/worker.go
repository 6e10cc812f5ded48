package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/polite"
)

// MaxShards is far more than any plan has tasks.
const MaxShards = 1_000_000

const batchIndex = "AWS_BATCH_JOB_ARRAY_INDEX"

var indexVariables = []string{batchIndex, "JOB_COMPLETION_INDEX", "SLURM_ARRAY_TASK_ID"}

// FindShard returns the shard that --shard spells, or else the one of count that
// a scheduler's environment names. With neither, it is the only one.
func FindShard(spelled string, count int, getenv func(string) string) (rundir.Shard, error) {
	if spelled != "" {
		if count != 0 {
			return rundir.Shard{}, account.Errorf("give either {shard} or {shards}, not both")
		}
		return parseShard(account.Errorf("{shard} %s", spelled), spelled)
	}
	var source, index string
	for _, name := range indexVariables {
		if value := getenv(name); value != "" && source != "" && value != index {
			return rundir.Shard{}, account.Errorf("%s and %s name different shards; give {shard} I/N", source, name)
		} else if value != "" {
			source, index = name, value
		}
	}
	// Slurm has a count too, but after "sbatch --array=3,17" that is 2.
	if count == 0 && source == batchIndex {
		count, _ = strconv.Atoi(getenv("AWS_BATCH_JOB_ARRAY_SIZE"))
	}
	switch {
	case source == "" && (count == 0 || count == 1):
		return rundir.Shard{Count: 1}, nil
	case source == "":
		return rundir.Shard{}, account.Errorf("{shards} needs an index in one of %s; elsewhere give {shard} I/N", strings.Join(indexVariables, ", "))
	case count == 0:
		return rundir.Shard{}, account.Errorf("%s is set; give the size of the whole array with {shards} N", source)
	}
	return parseShard(fmt.Errorf("%s=%s with %d shards", source, index, count), fmt.Sprint(index, "/", count))
}

func parseShard(source error, text string) (rundir.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > MaxShards {
		return rundir.Shard{}, fmt.Errorf("%w: a shard is I/N, with I from 0 to N-1 and N at most %d", source, MaxShards)
	}
	return rundir.Shard{Index: index, Count: count}, nil
}

// Stagger waits, so that all shards start evenly within spread. That is 20 ms for
// each, up to 10 s, if it is nil.
func Stagger(ctx context.Context, shard rundir.Shard, spread *time.Duration) error {
	return polite.Sleep(ctx, startDelay(shard, spread))
}

func startDelay(shard rundir.Shard, spread *time.Duration) time.Duration {
	total := min(time.Duration(shard.Count)*20*time.Millisecond, 10*time.Second)
	if spread != nil {
		total = *spread
	}
	return total / time.Duration(shard.Count) * time.Duration(shard.Index)
}

// Worker is a process that does one shard of planned runs.
type Worker struct {
	// Env has the Rate of all shards together, or 0 for the planned one.
	Env    *input.Env
	Shard  rundir.Shard
	Jobs   []*engine.Job
	Memory int64
}

// Join returns the runs that are planned in outputs.
func (w Worker) Join(ctx context.Context, outputs []string) (runs engine.Group, err error) {
	for _, output := range outputs {
		if runs.Has(output) {
			return nil, account.Usagef("%s is named twice", store.Redact(output))
		}
		run, err := w.join(ctx, output)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// WithCompanions appends the runs that were planned along with these, so that the
// input is read once for all.
func (w Worker) WithCompanions(ctx context.Context, runs engine.Group) engine.Group {
	all := slices.Clone(runs)
	for _, run := range runs {
		for _, output := range run.Plan().Execution.Companions {
			if all.Has(output) {
				continue
			}
			companion, err := w.join(ctx, output)
			if err != nil {
				w.Env.Advise(fmt.Errorf("going on without a job that was planned along with this one: %w", err))
			} else if companion.SharesTasks(run) {
				all = append(all, companion)
			}
		}
	}
	return all
}

func (w Worker) join(ctx context.Context, output string) (*engine.Run, error) {
	env := w.Env
	// The run directory stays out of the request budget, since a shard's part of
	// that is too small for a shuffle.
	unlimited, err := input.NewEnv(input.Options{Policy: env.Policy})
	if err != nil {
		return nil, err
	}
	dir := rundir.At(unlimited.Store, output)
	if dir.File != "" || store.IsHTTP(output) {
		return nil, account.Usagef("%s is not a run directory", dir.Output())
	}
	if err := dir.Join(ctx); rundir.IsRefused(err) {
		return nil, account.Usage(err) // No scheduler is to try again.
	} else if err != nil {
		return nil, err
	}
	options := env.Options
	options.Rate = Rate(dir.Plan, cmp.Or(env.Rate, dir.Plan.Execution.Rate), w.Shard.Count)
	env, err = input.NewEnv(options)
	if err != nil {
		return nil, err
	}
	return engine.Restore(ctx, env, dir, w.Jobs, w.Memory)
}

// Rate returns one shard's requests per second for input. Zero leaves the
// limits of a single process. Without a total, the shards together are still
// polite to Common Crawl.
func Rate(plan *rundir.Plan, total float64, shards int) float64 {
	names := make([]string, len(plan.Inputs))
	for i, in := range plan.Inputs {
		names[i] = in.Name
	}
	return RateFor(names, total, shards)
}

// The requests per second that all shards together may make to Common Crawl.
const overHTTPS, overS3, overS3Alone = 10, 1000, 100

// RateFor is Rate for any input.
func RateFor(inputs []string, total float64, shards int) float64 {
	switch {
	case total > 0:
		return total / float64(shards)
	case hasPrefix(inputs, commoncrawl.DefaultDataURL+"/"):
		return overHTTPS / float64(shards)
	case hasPrefix(inputs, "s3://commoncrawl/"):
		return min(overS3/float64(shards), overS3Alone)
	}
	return 0
}

func hasPrefix(names []string, prefix string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// WarnOfHTTPS is for a fleet that is about to read inputs.
func WarnOfHTTPS(observer account.Observer, inputs []string) {
	if hasPrefix(inputs, commoncrawl.DefaultDataURL+"/") {
		observer.Warn(account.Errorf("the workers would read Common Crawl over HTTPS, which takes about %d requests a second from all of them together, "+
			"and blocks clients that make more; in us-east-1, plan with {data-url} s3://commoncrawl", overHTTPS))
	}
}
