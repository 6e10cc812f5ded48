package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
)

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(name, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

// growing returns the commands of a run that takes so many inputs in turn. Each has new
// ones in the middle and at the end.
func growing(t *testing.T, job *mapreduce.Job, result string, sizes ...int) (steps []trial) {
	dir := t.TempDir()
	tr := trial{job: job, result: result, workers: 1}
	tr.config.Append = true
	for _, size := range sizes {
		tr.inputs = slices.Clone(tr.inputs)
		for n := len(tr.inputs); n < size; n++ {
			name := filepath.Join(dir, fmt.Sprintf("%d.warc.gz", n))
			write(t, name, fixture.Archive(fixture.Site(n, 2)...))
			tr.inputs = slices.Insert(tr.inputs, n-n%2*(n+1)/2, name)
		}
		steps = append(steps, tr)
	}
	return steps
}

// resultIn returns the files that readers take the rows from.
func resultIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	parts, _ := filepath.Glob(filepath.Join(dir, "out", "part-*"))
	files, _ := filepath.Glob(filepath.Join(dir, "out.*"))
	result := map[string]string{}
	for _, name := range append(parts, files...) {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Error(err)
		}
		result[filepath.Base(name)] = string(data)
	}
	return result
}

func (tr trial) mustRun(t *testing.T, when, dir string) outcome {
	t.Helper()
	result, err := tr.run(dir, nil)
	if err != nil {
		t.Fatalf("%s: %v", when, err)
	}
	return outcome{result.Counters, result.Damage, result.Parts, resultIn(t, dir)}
}

// fresh returns what the same inputs give in one run that keeps nothing.
func (tr trial) fresh(t *testing.T) outcome {
	t.Helper()
	tr.config.Append = false
	return tr.mustRun(t, "a fresh run", t.TempDir())
}

func stateIn(dir, pattern string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*out*", "_run", "*", pattern))
	return names
}

// mustBeTidy requires that only the map output is kept, with one plan and its commits.
func mustBeTidy(t *testing.T, when, dir string, tasks int) {
	t.Helper()
	all := stateIn(dir, "*/*")
	data, commits, plans := stateIn(dir, "data/0-*"), stateIn(dir, "commit/0-*"), stateIn(dir, "plan/*")
	generations := map[string]bool{}
	reducers := stateIn(dir, "commit/g*")
	for _, name := range reducers {
		generation, _, _ := strings.Cut(filepath.Base(name), "-")
		generations[generation] = true
	}
	if len(data) != tasks || len(commits) != tasks || len(plans) > 1 || len(generations) > 1 || len(all) != 2*tasks+len(plans)+len(reducers) {
		t.Fatalf("%s: for %d tasks the state is\n%s", when, tasks, strings.Join(all, "\n"))
	}
}

// checkNoMix requires that a result which says that it is complete is one of these.
func checkNoMix(t *testing.T, when, dir string, results ...outcome) {
	t.Helper()
	out := filepath.Join(dir, "out")
	if fileExists(out) && !fileExists(filepath.Join(out, "_SUCCESS")) {
		return
	}
	got := resultIn(t, dir)
	at := slices.IndexFunc(results, func(o outcome) bool { return maps.Equal(o.Files, got) })
	if at < 0 {
		t.Errorf("%s: readers see %v", when, got)
		return
	}
	if !fileExists(out) {
		return
	}
	var m rundir.Manifest
	data, _ := os.ReadFile(filepath.Join(out, "_manifest.json"))
	if err := json.Unmarshal(data, &m); err != nil || !slices.Equal(m.Parts, results[at].Parts) {
		t.Errorf("%s: the manifest has %v, and not %v: %v", when, m.Parts, results[at].Parts, err)
	}
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return copied
}

// opens notes which inputs a run reads.
type opens struct {
	mu    sync.Mutex
	names []string
}

func (o *opens) around(op, name string, do func() error) error {
	if op == "open" && strings.HasSuffix(name, ".warc.gz") {
		o.mu.Lock()
		o.names = append(o.names, name)
		o.mu.Unlock()
	}
	return do()
}

func growingRuns(t *testing.T) map[string][]trial {
	return map[string][]trial{
		"more partitions": growing(t, jobs.Anchors(jobs.AnchorsOptions{}), "out", 8, 9, 10),
		"two shuffles":    growing(t, hostsPerText, "out", 1, 2, 3),
		"extract":         growing(t, pageURLs, "out", 3, 5, 6),
		"to single file":  growing(t, jobs.Anchors(jobs.AnchorsOptions{}), "out.csv", 1, 2, 3),
	}
}

func TestFaultAtEveryStorageOperationOfAnAppend(t *testing.T) {
	testenv.Slow(t)
	for name, steps := range growingRuns(t) {
		for mode, f := range map[string][2]bool{"death": {false, true}, "one failure": {false, false}, "lost reply": {true, false}} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				start := t.TempDir()
				wants := []outcome{steps[0].mustRun(t, "at first", start), steps[1].fresh(t), steps[2].fresh(t)}
				mustEqual(t, "at first", wants[0], steps[0].fresh(t))
				for at := 1; strikeAnAppend(t, copyOf(t, start), &fault{at: at, takesEffect: f[0], lasts: f[1]}, steps, wants); at++ {
					if at > 1000 {
						t.Fatal("the operations do not end")
					}
				}
			})
		}
	}
}

// strikeAnAppend reports whether the append came as far as the fault. It is followed by
// the same command, and a death also by one with yet more inputs.
func strikeAnAppend(t *testing.T, dir string, f *fault, steps []trial, wants []outcome) bool {
	when := fmt.Sprint("operation ", f.at)
	_, err := steps[1].run(dir, f.around)
	if err != nil && !errors.Is(err, errInjected) {
		t.Fatalf("%s: the error %q hides its cause", when, err)
	}
	checkNoMix(t, when, dir, wants[:2]...)
	committed := len(stateIn(dir, "commit/0-*"))
	next := map[int]string{1: dir}
	if f.lasts {
		next[2] = copyOf(t, dir)
	}
	for step, dir := range next {
		tr := steps[step]
		tr.workers = 3
		var read opens
		result, err := tr.run(dir, read.around)
		if err != nil || len(read.names) != len(tr.inputs)-committed {
			t.Fatalf("%s: %v; %d of %d inputs were committed, and these were read: %v", when, err, committed, len(tr.inputs), read.names)
		}
		mustEqual(t, when, outcome{result.Counters, result.Damage, result.Parts, resultIn(t, dir)}, wants[step])
		if tr.result == "out" && !fileExists(filepath.Join(dir, "out", "_SUCCESS")) {
			t.Fatalf("%s: there is no _SUCCESS", when)
		}
		checkNoMix(t, when, dir, wants[step])
		mustBeTidy(t, when, dir, len(tr.inputs))
	}
	return f.seen >= f.at
}

// One command pauses at each operation in turn, while another runs from start to end.
func TestTwoAppendsAtOnce(t *testing.T) {
	testenv.Slow(t)
	for name, steps := range growingRuns(t) {
		for rivalry, c := range map[string]struct{ done, slow, quick int }{
			"the same":             {0, 1, 1},
			"a later one":          {0, 1, 2},
			"during the first run": {-1, 0, 1},
			"the same first run":   {-1, 0, 0},
			"during a mere repeat": {0, 0, 1},
		} {
			if c.done < 0 && len(steps[0].inputs) > 3 {
				continue // The smaller runs have the same steps.
			}
			t.Run(name+"/"+rivalry, func(t *testing.T) {
				t.Parallel()
				start := t.TempDir()
				if c.done == 0 {
					steps[0].mustRun(t, "at first", start)
				}
				want := steps[c.quick].fresh(t)
				for at := 1; overtake(t, copyOf(t, start), at, steps[c.slow], steps[c.quick], want); at++ {
					if at > 1000 {
						t.Fatal("the operations do not end")
					}
				}
			})
		}
	}
}

func overtake(t *testing.T, dir string, at int, slow, quick trial, want outcome) (reached bool) {
	when := fmt.Sprint("operation ", at)
	pause, paused := pauseAt(at, func() {
		if _, err := quick.run(dir, nil); err != nil {
			t.Errorf("%s: the quick one: %v", when, err)
		}
	})
	var mu sync.Mutex
	_, err := slow.run(dir, func(op, name string, do func() error) error {
		mu.Lock()
		defer mu.Unlock()
		err := pause(op, name, do)
		// What was about to be removed or replaced when the pause began cannot be saved.
		if *paused && op == "link" && filepath.Base(name) == "_SUCCESS" && err == nil {
			checkNoMix(t, when, dir, want)
		}
		return err
	})
	if !*paused {
		return false
	}
	isOvertaken := len(slow.inputs) < len(quick.inputs)
	if err != nil && (!isOvertaken || !errors.Is(err, rundir.ErrSuperseded) && !isLeftOut(err)) {
		t.Fatalf("%s: the slow one: %v", when, err)
	}
	if !isOvertaken || slow.result == "out" {
		checkNoMix(t, when, dir, want)
	}
	if !isOvertaken && slow.result == "out" && !fileExists(filepath.Join(dir, "out", "_SUCCESS")) {
		t.Fatalf("%s: both have succeeded, and there is no _SUCCESS", when)
	}
	var read opens
	result, err := quick.run(dir, read.around)
	if err != nil || len(read.names) > 0 {
		t.Fatalf("%s: the repeat has read %v: %v", when, read.names, err)
	}
	mustEqual(t, when, outcome{result.Counters, result.Damage, result.Parts, resultIn(t, dir)}, want)
	mustBeTidy(t, when, dir, len(quick.inputs))
	return true
}

func isLeftOut(err error) bool {
	return account.IsUsage(err) && strings.Contains(err.Error(), "is now left out")
}

func TestTheSameAppendInSeveralProcessesInStep(t *testing.T) {
	testenv.Slow(t)
	for name, steps := range growingRuns(t) {
		start := t.TempDir()
		steps[0].mustRun(t, "at first", start)
		want := steps[1].fresh(t)
		for round := range 10 {
			when := fmt.Sprint(name, ", round ", round)
			dir := copyOf(t, start)
			var all sync.WaitGroup
			for range 3 {
				all.Go(func() {
					if _, err := steps[1].run(dir, nil); err != nil {
						t.Errorf("%s: %v", when, err)
					}
				})
			}
			all.Wait()
			if !maps.Equal(resultIn(t, dir), want.Files) || steps[1].result == "out" && !fileExists(filepath.Join(dir, "out", "_SUCCESS")) {
				t.Fatalf("%s: the result is not complete", when)
			}
			checkNoMix(t, when, dir, want)
		}
	}
}

func TestAppendWithNothingNewWritesNothing(t *testing.T) {
	for name, steps := range growingRuns(t) {
		dir := t.TempDir()
		steps[0].mustRun(t, name, dir)
		tr := steps[1]
		tr.mustRun(t, name, dir)
		for _, tr.config.Append = range []bool{true, false} {
			result, err := tr.run(dir, func(op, file string, do func() error) error {
				if op != "open" && op != "stat" && op != "list" || op == "open" && slices.Contains(tr.inputs, file) {
					t.Errorf("%s: %s %s", name, op, file)
				}
				return do()
			})
			if err != nil || !result.AlreadyComplete {
				t.Fatalf("%s: not already complete: %v", name, err)
			}
		}
	}
}

func TestAppendLeavesTheSamePartsAloneAndReadsNoneWhileTheResultIsWithdrawn(t *testing.T) {
	steps := growing(t, pageURLs, "out", 2, 3)
	dir := t.TempDir()
	steps[0].mustRun(t, "at first", dir)
	_, err := steps[1].run(dir, func(op, name string, do func() error) error {
		isWithdrawn := !fileExists(filepath.Join(dir, "out", "_SUCCESS"))
		holdsRows := strings.Contains(name, "part-") || strings.Contains(filepath.ToSlash(name), "/data/")
		isOldPart := strings.Contains(name, "part-00000") || strings.Contains(name, "part-00001")
		if op == "open" && isWithdrawn && holdsRows || isOldPart && op != "open" && op != "stat" {
			t.Errorf("%s %s", op, name)
		}
		return do()
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAppendOfLargeFilesOfRowsHasThePartitionsOfAFreshRun(t *testing.T) {
	tr := trial{job: jobs.Words(jobs.WordsOptions{}), result: "out", workers: 2, config: engine.Config{PieceSize: 300, Append: true}}
	dir := t.TempDir()
	for files := 1; files <= 2; files++ {
		tr.inputs = append(tr.inputs, writeRows(t, "rows.jsonl", withBadLines(textRows(t, table.JSONL, 500, 20))))
		want := tr.fresh(t)
		if len(want.Parts) != files {
			t.Fatalf("a fresh run over %d files has %d parts", files, len(want.Parts))
		}
		mustEqual(t, "appended", tr.mustRun(t, "appended", dir), want)
	}
}

func TestDeathAtEveryOperationOfOverwritingAnAppendedRun(t *testing.T) {
	testenv.Slow(t)
	steps := growing(t, pageURLs, "out", 2, 3, 4)
	start := t.TempDir()
	for _, tr := range steps {
		tr.mustRun(t, "at first", start)
	}
	tr := steps[0]
	tr.config.Output.Overwrite = true
	wants := []outcome{tr.fresh(t), steps[2].fresh(t)}
	for at, reached := 1, true; reached; at++ {
		when := fmt.Sprint("operation ", at)
		dir := copyOf(t, start)
		f := &fault{at: at, lasts: true}
		_, _ = tr.run(dir, f.around)
		reached = f.seen >= at
		checkNoMix(t, when, dir, wants...)
		mustEqual(t, when, steps[2].mustRun(t, when, copyOf(t, dir)), wants[1])
		mustEqual(t, when, tr.mustRun(t, when, dir), wants[0])
		mustBeTidy(t, when, dir, len(tr.inputs))
	}
}
