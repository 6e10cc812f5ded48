package engine_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func (tr trial) mustPlan(t *testing.T, dir string) {
	t.Helper()
	env, envErr := input.NewEnv(input.Options{})
	instance, err := engine.JobOf(tr.job).Instantiate()
	if err := errors.Join(envErr, err); err != nil {
		t.Fatal(err)
	}
	tr.config.Output.Name = filepath.Join(dir, tr.result)
	run, err := engine.New(t.Context(), env, instance, input.Request{Paths: tr.inputs}, tr.config)
	if err == nil {
		_, err = engine.Group{run}.Plan(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

// work does a stage as a worker of a fleet. The one after the last is finish.
func (tr trial) work(t *testing.T, dir string, stage int, around func(op, name string, do func() error) error) error {
	t.Helper()
	env, err := input.NewEnv(input.Options{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	hooked := &hookedStore{env.Store, func(_, _ string, do func() error) error { return do() }}
	env.Store = hooked
	planned := rundir.At(hooked, filepath.Join(dir, tr.result))
	if err := planned.Join(t.Context()); err != nil {
		t.Fatal(err)
	}
	run, err := engine.Restore(t.Context(), env, planned, []*engine.Job{engine.JobOf(tr.job)}, 0)
	if err != nil {
		t.Fatal(err)
	}
	if around != nil {
		hooked.around = around
	}
	if stage == len(planned.Plan.Tasks) {
		return engine.Group{run}.Finish(t.Context())[0].Err
	}
	return engine.Group{run}.Work(t.Context(), stage, rundir.Shard{Count: 1})[0].Err
}

func TestAWorkerThatWakesAfterTheNextAppend(t *testing.T) {
	testenv.Slow(t)
	steps := growing(t, hostsPerText, "out", 1, 2, 3)
	want := steps[2].fresh(t)
	start := t.TempDir()
	steps[0].mustRun(t, "at first", start)
	steps[1].mustPlan(t, start)
	const finish = 3
	for stage := range finish + 1 {
		for at, reached := 1, new(true); *reached; at++ {
			when := fmt.Sprintf("stage %d, operation %d", stage, at)
			dir := copyOf(t, start)
			var around func(op, name string, do func() error) error
			around, reached = pauseAt(at, func() { steps[2].mustRun(t, when, dir) })
			if err := steps[1].work(t, dir, stage, around); err != nil && !errors.Is(err, rundir.ErrSuperseded) {
				t.Fatalf("%s: %v", when, err)
			}
			if !*reached {
				break
			}
			checkNoMix(t, when, dir, want)
			isIntact := fileExists(filepath.Join(dir, "out", "_SUCCESS")) && maps.Equal(resultIn(t, dir), want.Files)
			if !isIntact && stage != finish {
				t.Fatalf("%s: the result was disturbed", when)
			}
			mustEqual(t, when, steps[2].mustRun(t, when, dir), want)
			mustBeTidy(t, when, dir, len(steps[2].inputs))
		}
		if err := steps[1].work(t, start, stage, nil); err != nil {
			t.Fatal(err)
		}
	}
}
