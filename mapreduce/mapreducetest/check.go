package mapreducetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/mapreduce"
)

// Check fails the test if a job's rows, counters or damage depend on how it is run. It compares
// one worker with four, with three partitions, with a run that is stopped halfway and resumed,
// and with tasks that are done last to first.
//
// That finds state which is carried from page to page, and rows that follow the order of a map
// or the time of day. It does not show whether a merge is associative and commutative. The pages should be several. A job that
// makes no row of them fails too, since that shows nothing.
func Check(t testing.TB, job *mapreduce.Job, pages ...Page) {
	t.Helper()
	CheckConfig(t, job, mapreduce.Config{Inputs: Write(t, pages...)})
}

// CheckConfig is [Check] for any input, filter and limits. It sets config's Output, Format,
// Workers and Partitions itself.
func CheckConfig(t testing.TB, job *mapreduce.Job, config mapreduce.Config) {
	t.Helper()
	if err := check(t.Context(), job, config, t.TempDir()); err != nil {
		t.Error(err)
	}
}

// A trial is one way to run a job.
type trial struct {
	name                string
	workers, partitions int
	// before does a part of the work.
	before func(context.Context, *mapreduce.Job, mapreduce.Config) error
}

var trials = []trial{
	{name: "one worker", workers: 1, partitions: 1},
	{name: "four workers", workers: 4, partitions: 1},
	{name: "three partitions", workers: 2, partitions: 3},
	{name: "a resumed run", workers: 1, partitions: 1, before: doHalf},
	{name: "tasks from last to first", workers: 1, partitions: 1, before: doBackwards},
}

func doHalf(ctx context.Context, job *mapreduce.Job, config mapreduce.Config) error {
	if _, err := mapreduce.Plan(ctx, job, config); err != nil {
		return err
	}
	_, err := mapreduce.Work(ctx, job, config, mapreduce.Shard{Index: 1, Count: 2})
	return err
}

func doBackwards(ctx context.Context, job *mapreduce.Job, config mapreduce.Config) error {
	status, err := mapreduce.Plan(ctx, job, config)
	if err != nil {
		return err
	}
	tasks := status.Stages[0].Tasks
	for task := tasks - 1; task >= 0 && err == nil; task-- {
		_, err = mapreduce.Work(ctx, job, config, mapreduce.Shard{Index: task, Count: tasks})
	}
	return err
}

// answer is what must not depend on the trial.
type answer struct {
	rows    []string
	account string
}

func check(ctx context.Context, job *mapreduce.Job, config mapreduce.Config, dir string) error {
	var want answer
	for i, trial := range trials {
		config.Output = filepath.Join(dir, fmt.Sprint(i))
		got, err := trial.run(ctx, job, config)
		switch {
		case err != nil:
			return fmt.Errorf("with %s: %w", trial.name, err)
		case i == 0 && len(got.rows) == 0:
			return errors.New("the job has made no row, so there is nothing to compare: " + got.account)
		case i == 0:
			want = got
		}
		if difference := got.differenceFrom(want, trial.partitions > 1); difference != "" {
			return fmt.Errorf("the answer of %s with %s is not that with %s: %s", job.Name(), trial.name, trials[0].name, difference)
		}
	}
	return nil
}

func (t trial) run(ctx context.Context, job *mapreduce.Job, config mapreduce.Config) (a answer, err error) {
	config.Format = "jsonl"
	config.Workers = t.workers
	config.Partitions = t.partitions
	if t.before != nil {
		if err := t.before(ctx, job, config); err != nil {
			return a, err
		}
	}
	result, err := mapreduce.Run(ctx, job, config)
	if err != nil {
		return a, err
	}
	for _, part := range result.Parts {
		lines, err := os.ReadFile(part)
		if err != nil {
			return a, err
		}
		a.rows = slices.AppendSeq(a.rows, strings.Lines(string(lines)))
	}
	a.account = fmt.Sprintf("%d pages, counters %v, skipped %v, steps %v, damage %v", result.Pages, result.Counters, result.Skipped, result.Funnel, result.Damage)
	return a, nil
}

// differenceFrom returns "" if there is none.
func (a answer) differenceFrom(want answer, inAnyOrder bool) string {
	if inAnyOrder {
		a.rows = slices.Sorted(slices.Values(a.rows))
		want.rows = slices.Sorted(slices.Values(want.rows))
	}
	for i := range max(len(a.rows), len(want.rows)) {
		if got, wanted := rowAt(a.rows, i), rowAt(want.rows, i); got != wanted {
			return fmt.Sprintf("row %d is\n\t%.500s\nand not\n\t%.500s", i+1, got, wanted)
		}
	}
	if a.account != want.account {
		return fmt.Sprintf("it has\n\t%s\nand not\n\t%s", a.account, want.account)
	}
	return ""
}

func rowAt(rows []string, i int) string {
	if i >= len(rows) {
		return "missing"
	}
	return strings.TrimSpace(rows[i])
}
