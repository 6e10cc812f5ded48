package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// hostsPerText chains two shuffles, and counts in each stage.
var hostsPerText = mapreduce.Aggregate(mapreduce.Spec{Name: "hosts"},
	mapreduce.Grouped(mapreduce.Pages(page.Links), func(t *mapreduce.Task, p *page.Page, emit func([2]string, bool)) error {
		links, err := p.Anchors()
		for _, link := range links {
			t.Count("links", 1)
			emit([2]string{link.Text, p.Host()}, true)
		}
		return err
	}),
	func(t *mapreduce.Task, group mapreduce.Pair[[2]string, iter.Seq[bool]], emit func(string, int)) error {
		t.Count("pairs", 1)
		emit(group.Key[0], 1)
		return nil
	}, mapreduce.Sum)

var pageURLs = mapreduce.Extract(mapreduce.Spec{Name: "urls"}, mapreduce.Pages(0),
	func(_ *mapreduce.Task, p *page.Page, emit func(string)) error {
		emit(p.URL())
		return nil
	})

// trial is one command, to be run against stores that misbehave.
type trial struct {
	job     *mapreduce.Job
	config  engine.Config
	workers int
	inputs  []string
	// locations are lists of records, in place of inputs.
	locations []string
	// result is the output's name in a directory of its own.
	result string
}

const inputCount = 3

func newTrial(t *testing.T, job *mapreduce.Job, result string) trial {
	tr := trial{job: job, result: result, workers: 1, config: engine.Config{Partitions: 2}}
	dir := t.TempDir()
	for i := range inputCount {
		data := fixture.Archive(append(fixture.Site(i, 3), fixture.Page{URL: "http://gone.test/", Status: 404}, fixture.Site(9, 1)[0])...)
		tr.inputs = append(tr.inputs, filepath.Join(dir, fmt.Sprintf("%d.warc.gz", i)))
		if err := os.WriteFile(tr.inputs[i], data[:len(data)-i%2*9], 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return tr
}

func (tr trial) run(dir string, around func(op, name string, do func() error) error) (engine.Result, error) {
	ctx := context.Background()
	env, err := input.NewEnv(input.Options{Workers: tr.workers})
	if err != nil {
		return engine.Result{}, err
	}
	// The faults begin once the inputs are found.
	hooked := &hookedStore{env.Store, func(_, _ string, do func() error) error { return do() }}
	env.Store = hooked
	instance, err := engine.JobOf(tr.job).Instantiate()
	if err != nil {
		return engine.Result{}, err
	}
	tr.config.Output.Name = filepath.Join(dir, tr.result)
	run, err := engine.New(ctx, env, instance, input.Request{Paths: tr.inputs, Locations: tr.locations}, tr.config)
	if err != nil {
		return engine.Result{}, err
	}
	if around != nil {
		hooked.around = around
	}
	return run.Execute(ctx)
}

// outcome is all that must not depend on what happened on the way.
type outcome struct {
	Counters account.Counters
	Damage   []account.Damage
	Parts    []rundir.Part
	// Files holds the results, and the names of any other files but commits.
	Files map[string]string
}

func outcomeOf(t *testing.T, dir string, result engine.Result, err error) outcome {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	o := outcome{result.Counters, result.Damage, result.Parts, map[string]string{}}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "/commit/") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if o.Files[name] = string(data); strings.HasSuffix(name, ".json") {
			o.Files[name] = ""
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func (tr trial) undisturbed(t *testing.T) outcome {
	dir := t.TempDir()
	result, err := tr.run(dir, nil)
	o := outcomeOf(t, dir, result, err)
	if o.Counters.Rows == 0 || o.Counters.Damaged != 1 || o.Counters.Skipped["status"] != inputCount {
		t.Fatalf("the undisturbed run counts %+v", o.Counters)
	}
	return o
}

func mustEqual(t *testing.T, when string, got, want outcome) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\ngot  %+v\nwant %+v", when, got, want)
	}
}

func TestFaultAtEveryStorageOperation(t *testing.T) {
	testenv.Slow(t)
	for name, tr := range map[string]trial{
		"anchors":        newTrial(t, jobs.Anchors(jobs.AnchorsOptions{}), "out"),
		"two shuffles":   newTrial(t, hostsPerText, "out"),
		"extract":        newTrial(t, pageURLs, "out"),
		"to single file": newTrial(t, jobs.Anchors(jobs.AnchorsOptions{}), "out.csv"),
	} {
		for mode, f := range map[string][2]bool{"death": {false, true}, "one failure": {false, false}, "lost reply": {true, false}} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				want := tr.undisturbed(t)
				for at := 1; tr.strikeAndResume(t, &fault{at: at, takesEffect: f[0], lasts: f[1]}, want); at++ {
					if at > 1000 {
						t.Fatal("the operations do not end")
					}
				}
			})
		}
	}
}

// strikeAndResume reports whether the run came as far as the fault.
func (tr trial) strikeAndResume(t *testing.T, f *fault, want outcome) bool {
	dir := t.TempDir()
	result, err := tr.run(dir, f.around)
	leftovers, _ := filepath.Glob(filepath.Join(dir, ".*", "*"))
	switch {
	case err != nil && !errors.Is(err, errInjected):
		t.Fatalf("operation %d: the error %q hides its cause", f.at, err)
	case err != nil && len(leftovers) == 0 && fileExists(filepath.Join(dir, "out.csv")):
		err = nil // it had finished, and a repeat would find the name taken
	case err != nil:
		if fileExists(filepath.Join(dir, "out", "_SUCCESS")) && !fileExists(filepath.Join(dir, "out", "_manifest.json")) {
			t.Fatalf("operation %d: _SUCCESS came before the manifest", f.at)
		}
		committed, _ := filepath.Glob(filepath.Join(dir, "*", "_run", "*", "commit", "0-*"))
		var read atomic.Int64
		tr.workers = 3
		result, err = tr.run(dir, func(op, name string, do func() error) error {
			if op == "open" && strings.HasSuffix(name, ".warc.gz") {
				read.Add(1)
			}
			return do()
		})
		if int(read.Load())+len(committed) > inputCount {
			t.Fatalf("operation %d: %d inputs were committed, yet %d were read again", f.at, len(committed), read.Load())
		}
	}
	mustEqual(t, fmt.Sprint("operation ", f.at), outcomeOf(t, dir, result, err), want)
	return f.seen >= f.at
}

func fileExists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func TestDeathAtEveryOperationOfAnOverwrite(t *testing.T) {
	testenv.Slow(t)
	old := newTrial(t, pageURLs, "out")
	tr := newTrial(t, jobs.Anchors(jobs.AnchorsOptions{}), "out")
	tr.config.Output.Overwrite = true
	want := tr.undisturbed(t)
	want.Files["out/notes.txt"] = "mine"
	for at, reached := 1, true; reached; at++ {
		dir := t.TempDir()
		if _, err := old.run(dir, nil); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "out", "notes.txt"), []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
		f := &fault{at: at, lasts: true}
		_, _ = tr.run(dir, f.around)
		reached = f.seen >= at
		result, err := tr.run(dir, nil)
		mustEqual(t, fmt.Sprint("operation ", at), outcomeOf(t, dir, result, err), want)
	}
}

// pauseAt runs meanwhile just before the given operation.
func pauseAt(at int, meanwhile func()) (around func(op, name string, do func() error) error, reached *bool) {
	var mu sync.Mutex
	reached = new(bool)
	return func(_, _ string, do func() error) error {
		mu.Lock()
		defer mu.Unlock()
		if at--; at == 0 {
			*reached = true
			meanwhile()
		}
		return do()
	}, reached
}

func TestWorkerThatWakesAfterARivalHasFinished(t *testing.T) {
	testenv.Slow(t)
	tr := newTrial(t, hostsPerText, "out")
	want := tr.undisturbed(t)
	for at, reached := 1, new(true); *reached; at++ {
		dir := t.TempDir()
		var around func(op, name string, do func() error) error
		around, reached = pauseAt(at, func() {
			if _, err := tr.run(dir, nil); err != nil {
				t.Errorf("operation %d: the rival: %v", at, err)
			}
		})
		result, err := tr.run(dir, around)
		if err != nil {
			t.Fatalf("operation %d: %v", at, err)
		}
		mustEqual(t, fmt.Sprint("operation ", at), outcomeOf(t, dir, result, err), want)
	}
}

func TestWorkerOfAnOverwrittenRunChangesNoResult(t *testing.T) {
	old := newTrial(t, pageURLs, "out")
	tr := newTrial(t, jobs.Anchors(jobs.AnchorsOptions{}), "out")
	want := tr.undisturbed(t)
	fresh := tr
	fresh.config.Output.Overwrite = true
	for at := 1; ; at++ {
		dir := t.TempDir()
		around, reached := pauseAt(at, func() {
			if _, err := fresh.run(dir, nil); err != nil {
				t.Errorf("operation %d: the new run: %v", at, err)
			}
		})
		if _, _ = old.run(dir, around); !*reached {
			return
		}
		result, err := tr.run(dir, nil)
		if !result.AlreadyComplete {
			t.Fatalf("operation %d: the new run is no longer complete: %v", at, err)
		}
		mustEqual(t, fmt.Sprint("operation ", at), outcomeOf(t, dir, result, err), want)
	}
}

func TestTwoRunsToOneFileBothSucceed(t *testing.T) {
	testenv.Slow(t)
	tr := newTrial(t, hostsPerText, "out.csv")
	want := tr.undisturbed(t)
	for at, reached := 1, new(true); *reached; at++ {
		dir := t.TempDir()
		var around func(op, name string, do func() error) error
		around, reached = pauseAt(at, func() {
			if _, err := tr.run(dir, nil); err != nil && !account.IsUsage(err) {
				t.Errorf("operation %d: the rival: %v", at, err)
			}
		})
		result, err := tr.run(dir, around)
		if account.IsUsage(err) && strings.Contains(err.Error(), "out.csv exists") {
			continue // The rival had finished before this one began.
		}
		if err != nil {
			t.Fatalf("operation %d: %v", at, err)
		}
		mustEqual(t, fmt.Sprint("operation ", at), outcomeOf(t, dir, result, err), want)
	}
}
