package engine_test

import (
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// pagesPerText shows the order in which a reducer gets its values.
var pagesPerText = mapreduce.Group(mapreduce.Spec{Name: "order"}, mapreduce.Pages(page.Links),
	func(_ *mapreduce.Task, p *page.Page, emit func(string, string)) error {
		links, err := p.Anchors()
		for _, link := range links {
			emit(link.Text, p.URL())
		}
		return err
	},
	func(_ *mapreduce.Task, text string, urls iter.Seq[string], emit func([]string)) error {
		emit(slices.AppendSeq([]string{text}, urls))
		return nil
	})

func randomPage(r *rand.Rand) fixture.Page {
	body := fixture.Links("home", fmt.Sprint("topic ", r.IntN(20)), fmt.Sprint("item ", r.IntN(200)))
	return fixture.Page{URL: fmt.Sprintf("http://site%d.test/%d", r.IntN(5), r.Uint32()), Body: body + "<p>" + strings.Repeat("one page among others ", 20)}
}

func randomTrial(r *rand.Rand, seed uint64) trial {
	all := []*mapreduce.Job{
		jobs.Anchors(jobs.AnchorsOptions{}), jobs.Links(jobs.LinksOptions{}), jobs.Dedup(jobs.DedupOptions{AllText: true}),
		pagesPerText, hostsPerText, jobs.Words(jobs.WordsOptions{}),
	}
	tr := trial{job: all[seed%uint64(len(all))], result: []string{"out", "out", "out.jsonl"}[r.IntN(3)], workers: 1 + r.IntN(3)}
	tr.config.Append = true
	tr.config.Partitions = r.IntN(4) / 3 * 5
	if tr.job == all[0] {
		tr.config.Top = r.IntN(2) * 7
	}
	if tr.result == "out" {
		tr.config.Output.Format = []string{"jsonl", "parquet"}[r.IntN(2)]
	}
	return tr
}

// changeInputs adds files, lets others grow, and returns those that must be read.
func changeInputs(t *testing.T, r *rand.Rand, dir string, contents map[string][]byte) (changed []string) {
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		switch r.IntN(12) {
		case 0:
			contents[name] = append(contents[name], fixture.Archive(randomPage(r))...)
			changed = append(changed, name)
			write(t, name, contents[name])
		case 1:
			write(t, name+".new", contents[name]) // A copy has another time, and is the same.
			if err := os.Rename(name+".new", name); err != nil {
				t.Fatal(err)
			}
		}
	}
	for range max(r.IntN(14), 1-len(contents)) {
		name := filepath.Join(dir, fmt.Sprintf("%08x.warc.gz", r.Uint32()))
		data := fixture.Archive(randomPage(r), fixture.Site(r.IntN(3), 1)[0], randomPage(r))
		contents[name] = data[:len(data)-r.IntN(6)/5*9]
		changed = append(changed, name)
		write(t, name, contents[name])
	}
	return changed
}

func TestRandomAppendsEqualAFreshRun(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(18) {
		r := rand.New(rand.NewPCG(seed, 16))
		in, dir := t.TempDir(), t.TempDir()
		tr := randomTrial(r, seed)
		tr.inputs = []string{in}
		contents := map[string][]byte{}
		for step := range 5 {
			when := fmt.Sprintf("seed %d, step %d", seed, step)
			changeInputs(t, r, in, contents)
			if r.IntN(3) == 0 {
				_, _ = tr.run(dir, (&fault{at: r.IntN(150), lasts: true}).around)
				continue
			}
			mustEqual(t, when, tr.mustRun(t, when, dir), tr.fresh(t))
			changed := changeInputs(t, r, in, contents)
			var read opens
			result, err := tr.run(dir, read.around)
			if err != nil {
				t.Fatalf("%s: %v", when, err)
			}
			if kept := len(contents) - len(changed); !result.AlreadyComplete && result.Resumed != kept || result.AlreadyComplete != (len(changed) == 0) {
				t.Fatalf("%s: %d tasks were kept, of %d that could be", when, result.Resumed, kept)
			}
			mustEqual(t, when, outcome{result.Counters, result.Damage, result.Parts, resultIn(t, dir)}, tr.fresh(t))
			mustBeTidy(t, when, dir, len(contents))
		}
	}
}

// recordsToSelect returns the lines of a list of locations, by file.
func recordsToSelect(t *testing.T, r *rand.Rand, files int) (lines [][]string) {
	dir := t.TempDir()
	for i := range files {
		name := filepath.Join(dir, fmt.Sprintf("%02d.warc.gz", i))
		var data []byte
		var own []string
		for range 3 {
			member := fixture.Archive(randomPage(r))
			own = append(own, fmt.Sprintf("%s,%d,%d\n", name, len(data), len(member)))
			data = append(data, member...)
		}
		write(t, name, data)
		lines = append(lines, own)
	}
	return lines
}

// joined is for a job without a shuffle, whose parts end where the appends did.
func joined(o outcome) outcome {
	var rows string
	for _, name := range slices.Sorted(maps.Keys(o.Files)) {
		rows += o.Files[name]
	}
	return outcome{Counters: o.Counters, Damage: o.Damage, Files: map[string]string{"all": rows}}
}

func TestRandomAppendsOfSingleRecordsEqualAFreshRun(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 17))
		tr := randomTrial(r, seed)
		tr.config.Output.Format = ""
		tr.locations = []string{filepath.Join(t.TempDir(), "list.csv")}
		left := slices.Concat(recordsToSelect(t, r, 20)...)
		r.Shuffle(len(left), func(i, j int) { left[i], left[j] = left[j], left[i] })
		dir := t.TempDir()
		var listed []string
		for step := range 8 {
			when := fmt.Sprintf("seed %d, step %d", seed, step)
			for range 1 + r.IntN(3) {
				listed = slices.Insert(listed, r.IntN(len(listed)+1), left[len(listed)])
			}
			write(t, tr.locations[0], []byte(strings.Join(listed, "")))
			mustEqual(t, when, joined(tr.mustRun(t, when, dir)), joined(tr.fresh(t)))
		}
	}
}
