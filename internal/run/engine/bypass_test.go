package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
)

// withHeldRows holds values, sends replies and keeps a funnel. The files of a trial share a page.
func withHeldRows() jobs.CurateOptions {
	return jobs.CurateOptions{Steps: []string{"dedup"}, KeepRejected: true}
}

func TestDeathAtEveryOperationWithHeldValues(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	tr := newTrial(t, jobs.Curate(withHeldRows()), "out")
	want := tr.undisturbed(t)
	if len(want.Counters.Funnel.Drops) != 1 {
		t.Fatalf("no duplicate is dropped: %+v", want.Counters.Funnel)
	}
	for at := 1; tr.strikeAndResume(t, &fault{at: at, lasts: true}, want); at++ {
		if at > 1000 {
			t.Fatal("the operations do not end")
		}
	}
}

func TestHeldValuesThatAreLostAreMadeAgain(t *testing.T) {
	tr := newTrial(t, jobs.Curate(withHeldRows()), "out")
	want := tr.undisturbed(t)
	dir := t.TempDir()
	tr.mustPlan(t, dir)
	for stage := range 3 {
		if err := tr.work(t, dir, stage, nil); err != nil {
			t.Fatal(err)
		}
	}
	names, _ := filepath.Glob(filepath.Join(dir, "out", "_run", "*", "data", "0-00002-*"))
	data, err := os.ReadFile(names[0])
	data[12] ^= 1
	if err := errors.Join(err, os.WriteFile(names[0], data, 0o666)); err != nil {
		t.Fatal(err)
	}
	if err := tr.work(t, dir, 3, nil); err == nil {
		t.Fatal("a worker has read damaged values")
	}
	result, err := tr.run(dir, nil)
	mustEqual(t, "after the damage", outcomeOf(t, dir, result, err), want)
}
