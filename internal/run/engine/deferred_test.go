package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// moody does all that a job can with a page, and gives the second half of it to later.
func moody(later func(t *mapreduce.Task, finish func() error) error) *mapreduce.Job {
	return mapreduce.Extract(mapreduce.Spec{Name: "moody"}, mapreduce.Pages(page.Text), func(t *mapreduce.Task, p *page.Page, emit func(string)) error {
		mood := xxhash.Sum64String(p.URL()) % 16
		t.Count("begun", 1)
		switch mood {
		case 0:
			t.Skip("at-once")
			return nil
		case 1:
			return errors.New("at once")
		case 2:
			emit("at once")
			return nil
		case 3:
			emit("first half")
		}
		return later(t, func() error {
			t.Count("finished", 1)
			emit(fmt.Sprint(t.Location(), t.ItemID()))
			switch mood {
			case 4:
				t.Skip("later")
			case 5:
				return errors.New("later")
			case 6:
				panic("later")
			}
			return nil
		})
	})
}

// deferring holds most items until they are flushed, and counts those that are open.
func deferring(open *atomic.Int64) func(*mapreduce.Task, func() error) error {
	return func(t *mapreduce.Task, finish func() error) error {
		ready := make(chan struct{})
		flush := sync.OnceFunc(func() { close(ready) })
		if t.ItemID().Offset%3 == 0 {
			flush()
		}
		open.Add(1)
		t.Defer(mapreduce.Deferred{Ready: ready, Flush: flush, Cancel: func() { open.Add(-1) }, Finish: func() error {
			open.Add(-1)
			return finish()
		}})
		return nil
	}
}

func TestDeferredItemsEndAsIfEachWereAwaited(t *testing.T) {
	testenv.Slow(t)
	awaiting := moody(func(_ *mapreduce.Task, finish func() error) error { return finish() })
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 2))
		file := filepath.Join(t.TempDir(), "a.warc.gz")
		if err := os.WriteFile(file, treacherousArchive(r), 0o666); err != nil {
			t.Fatal(err)
		}
		var open atomic.Int64
		size := 1000 + r.Int64N(9000)
		want := splitEqualsWhole(t, awaiting, file, size)
		mustEqual(t, "deferred", splitEqualsWhole(t, moody(deferring(&open)), file, size), want)
		if open.Load() != 0 || want.Counters.Skipped["later"] == 0 {
			t.Fatalf("%d items are left open, of %+v", open.Load(), want.Counters)
		}
	}
}

func TestAFailedTaskCancelsItsDeferredItems(t *testing.T) {
	var open atomic.Int64
	job := mapreduce.Extract(mapreduce.Spec{Name: "failing"}, mapreduce.Pages(0), func(t *mapreduce.Task, p *page.Page, _ func(string)) error {
		url := p.URL()
		return deferring(&open)(t, func() error { return mapreduce.Fatal(errors.New("stuck at " + url)) })
	})
	tr := newTrial(t, job, "out")
	tr.inputs = tr.inputs[:1]
	_, err := tr.run(t.TempDir(), nil)
	if want := tr.inputs[0] + ": stuck at " + fixture.Site(0, 1)[0].URL; err == nil || err.Error() != want || open.Load() != 0 {
		t.Errorf("got %v with %d items open, want %s", err, open.Load(), want)
	}
}

func TestAnItemIsDeferredOnce(t *testing.T) {
	var open atomic.Int64
	later := deferring(&open)
	job := mapreduce.Extract(mapreduce.Spec{Name: "twice"}, mapreduce.Pages(0), func(t *mapreduce.Task, _ *page.Page, _ func(string)) error {
		return later(t, func() error { return later(t, nil) })
	})
	tr := newTrial(t, job, "out")
	tr.inputs = tr.inputs[:1]
	if _, err := tr.run(t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "only once") {
		t.Errorf("got %v", err)
	}
}

func TestSharedStateOutlastsFailedTasks(t *testing.T) {
	var events []string
	stateOf := mapreduce.Shared(func(workers int) (int, error) {
		events = append(events, fmt.Sprint("setup ", workers))
		return workers, nil
	}, func(int) error {
		events = append(events, "teardown")
		return nil
	})
	tr := newTrial(t, mapreduce.Extract(mapreduce.Spec{Name: "shared"}, mapreduce.Pages(0), func(t *mapreduce.Task, _ *page.Page, _ func(string)) error {
		_, err := stateOf(t)
		return mapreduce.Fatal(errors.Join(err, errors.New("no luck")))
	}), "out")
	tr.workers = 2
	if _, err := tr.run(t.TempDir(), nil); err == nil || strings.Join(events, ", ") != "setup 2, teardown" {
		t.Errorf("got %q, %v", events, err)
	}
}
