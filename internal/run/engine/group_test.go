package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// together is several jobs in one command. Each has a directory named by its place.
type together struct {
	trial
	jobs []*mapreduce.Job
}

func placeIn(dir string, job int) string { return filepath.Join(dir, fmt.Sprint(job)) }

// execute also returns how often an input was opened.
func (g together) execute(dir string, around func(op, name string, do func() error) error) (_ []engine.Outcome, opened int, err error) {
	ctx := context.Background()
	env, err := input.NewEnv(input.Options{Workers: g.workers})
	if err != nil {
		return nil, 0, err
	}
	hooked := &hookedStore{env.Store, func(_, _ string, do func() error) error { return do() }}
	env.Store = hooked
	var members []engine.Member
	for i, job := range g.jobs {
		instance, err := engine.JobOf(job).Instantiate()
		if err != nil {
			return nil, 0, err
		}
		m := engine.Member{Job: instance, Request: input.Request{Paths: g.inputs}, Config: g.config}
		m.Config.Output.Name = filepath.Join(placeIn(dir, i), g.result)
		members = append(members, m)
	}
	runs, err := engine.NewGroup(ctx, env, members)
	if err != nil {
		return nil, 0, err
	}
	var opens atomic.Int64
	hooked.around = func(op, name string, do func() error) error {
		if op == "open" && slices.Contains(g.inputs, name) {
			opens.Add(1)
		}
		if around == nil {
			return do()
		}
		return around(op, name, do)
	}
	outcomes, err := runs.Execute(ctx)
	return outcomes, int(opens.Load()), err
}

// apart returns what each job gives by itself.
func (g together) apart(t *testing.T) (wants []outcome) {
	t.Helper()
	for _, job := range g.jobs {
		alone, dir := g.trial, t.TempDir()
		alone.job, alone.workers = job, 1
		result, err := alone.run(dir, nil)
		wants = append(wants, outcomeOf(t, dir, result, err))
	}
	return wants
}

func (g together) mustGive(t *testing.T, when, dir string, wants []outcome) (opened int) {
	t.Helper()
	outcomes, opened, err := g.execute(dir, nil)
	if err != nil {
		t.Fatalf("%s: %v", when, err)
	}
	for i, o := range outcomes {
		mustEqual(t, fmt.Sprintf("%s, job %d", when, i), outcomeOf(t, placeIn(dir, i), o.Result, o.Err), wants[i])
	}
	return opened
}

func fiveJobs() []*mapreduce.Job {
	return []*mapreduce.Job{
		jobs.Anchors(jobs.AnchorsOptions{}), jobs.Links(jobs.LinksOptions{}), jobs.Text(jobs.TextOptions{}),
		jobs.Contacts(jobs.ContactsOptions{}), jobs.Hostgraph(jobs.HostgraphOptions{}),
	}
}

func TestSeveralJobsDieAtEveryStorageOperation(t *testing.T) {
	testenv.Slow(t)
	first := together{newTrial(t, nil, "out"), fiveJobs()}
	first.config.Partitions = 1
	more := together{first.trial, append(fiveJobs(), hostsPerText)}
	more.workers = 3
	wants := more.apart(t)
	if opened := first.mustGive(t, "undisturbed", t.TempDir(), wants); opened != inputCount {
		t.Fatalf("%d inputs were opened %d times", inputCount, opened)
	}
	count := &fault{at: 1 << 30}
	if _, _, err := first.execute(t.TempDir(), count.around); err != nil {
		t.Fatal(err)
	}
	const lanes = 4
	for lane := range lanes {
		t.Run(fmt.Sprint(lane), func(t *testing.T) {
			t.Parallel()
			for at := 1 + lane; at <= count.seen; at += lanes {
				// The death leaves the same state for the same command, and for one with a job added.
				dir, copied := t.TempDir(), t.TempDir()
				outcomes, _, err := first.execute(dir, (&fault{at: at, lasts: true}).around)
				for _, o := range outcomes {
					err = errors.Join(err, o.Err)
				}
				if err != nil && !errors.Is(err, errInjected) {
					t.Fatalf("operation %d: the error %q hides its cause", at, err)
				}
				if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
					t.Fatal(err)
				}
				same := first.mustGive(t, fmt.Sprint("operation ", at), dir, wants)
				added := more.mustGive(t, fmt.Sprint("one job more after operation ", at), copied, wants)
				if same > inputCount || added != inputCount {
					t.Fatalf("operation %d: the inputs were opened %d times, and %d times with a job added", at, same, added)
				}
			}
		})
	}
}

// failing emits each page's URL, but ends as it is told on the second page of site 1.
func failing(end func() error) *mapreduce.Job {
	return mapreduce.Extract(mapreduce.Spec{Name: "failing"}, mapreduce.Pages(page.Text), func(_ *mapreduce.Task, p *page.Page, emit func(string)) error {
		emit(p.URL())
		if p.URL() == fixture.Site(1, 2)[1].URL {
			return end()
		}
		return nil
	})
}

func TestOneJobsErrorIsNotAnothersDamage(t *testing.T) {
	g := together{newTrial(t, nil, "out"), []*mapreduce.Job{
		failing(func() error { return errors.New("no good") }), pageURLs, failing(func() error { panic("worse") }), hostsPerText,
	}}
	wants := g.apart(t)
	if wants[0].Counters.Damaged != wants[1].Counters.Damaged+1 {
		t.Fatalf("the job does not fail: %+v", wants[0].Counters)
	}
	g.mustGive(t, "together", t.TempDir(), wants)
}

func TestAJobThatFailsLeavesTheOthersToFinish(t *testing.T) {
	errFatal := errors.New("the model is gone")
	for place := range 3 {
		good := together{newTrial(t, nil, "out"), []*mapreduce.Job{pageURLs, hostsPerText, jobs.Text(jobs.TextOptions{})}}
		good.jobs[place] = failing(func() error { return nil })
		bad := together{good.trial, slices.Clone(good.jobs)}
		bad.jobs[place] = failing(func() error { return mapreduce.Fatal(errFatal) })
		wants, dir := good.apart(t), t.TempDir()
		outcomes, opened, err := bad.execute(dir, nil)
		if err != nil || opened != inputCount {
			t.Fatalf("%v after %d opens", err, opened)
		}
		for i, o := range outcomes {
			if i != place {
				mustEqual(t, fmt.Sprint("beside a failure, job ", i), outcomeOf(t, placeIn(dir, i), o.Result, o.Err), wants[i])
			} else if !errors.Is(o.Err, errFatal) || strings.Count(o.Err.Error(), good.inputs[1]) != 1 {
				t.Fatalf("job %d ends with %v", i, o.Err)
			}
		}
		if opened := good.mustGive(t, "mended", dir, wants); opened != 1 {
			t.Fatalf("%d inputs were read for one task", opened)
		}
	}
}

// unlabelled asks for languages without the need for them, so it sees no label.
var unlabelled = mapreduce.Extract(mapreduce.Spec{Name: "unlabelled"}, mapreduce.Pages(0), func(_ *mapreduce.Task, p *page.Page, emit func([]string)) error {
	languages, err := p.Languages()
	emit(languages)
	return err
})

var linkRemover = mapreduce.Extract(mapreduce.Spec{Name: "remover"}, mapreduce.Pages(page.HTML), func(_ *mapreduce.Task, p *page.Page, emit func(int)) error {
	doc, err := p.Document()
	if err == nil {
		emit(doc.Find("a").Remove().Length())
	}
	return err
})

func writeInput(t *testing.T, data []byte) []string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "a.warc.gz")
	if err := os.WriteFile(file, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return []string{file}
}

func TestJobsOnASplitFileSeeNothingOfEachOther(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 2))
		tr := trial{inputs: writeInput(t, treacherousArchive(r)), result: "out", workers: 3, config: engine.Config{PieceSize: 300 + r.Int64N(5000)}}
		g := together{tr, append(fiveJobs(), unlabelled, pageLanguages, linkRemover, linkRemover, recordTypes, failing(func() error { return errors.New("no good") }))}
		r.Shuffle(len(g.jobs), reflect.Swapper(g.jobs))
		if opened := g.mustGive(t, fmt.Sprint("seed ", seed), t.TempDir(), g.apart(t)); opened < 8 {
			t.Fatal("the file was not split")
		}
	}
}

func TestEachJobCanConsumeALargeRecord(t *testing.T) {
	testenv.Slow(t)
	streamer := mapreduce.Extract(mapreduce.Spec{Name: "streamer"}, mapreduce.Pages(page.Body), func(_ *mapreduce.Task, p *page.Page, emit func(int64)) error {
		n, err := p.WriteBody(io.Discard)
		emit(n)
		return err
	})
	locator := mapreduce.Extract(mapreduce.Spec{Name: "locator"}, mapreduce.Pages(0), func(t *mapreduce.Task, _ *page.Page, emit func(mapreduce.Location)) error {
		emit(t.Location())
		return nil
	})
	large := fixture.Page{URL: "http://large.test/", Body: "<!--" + strings.Repeat("x", 9<<20) + "-->" + fixture.Links("end")}
	whole := fixture.Archive(large, fixture.Site(1, 1)[0])
	for name, data := range map[string][]byte{"whole": whole, "cut": append(whole, whole[:len(whole)/2]...)} {
		for _, order := range [][]*mapreduce.Job{
			{streamer, locator, streamer, jobs.Text(jobs.TextOptions{})},
			{locator, jobs.Links(jobs.LinksOptions{}), streamer},
			{jobs.Text(jobs.TextOptions{}), locator, streamer},
		} {
			g := together{trial{inputs: writeInput(t, data), result: "out", workers: 1}, order}
			g.mustGive(t, name, t.TempDir(), g.apart(t))
		}
	}
}
