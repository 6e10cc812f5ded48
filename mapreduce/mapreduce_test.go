package mapreduce_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

var (
	spec     = mapreduce.Spec{Name: "test"}
	allPages = mapreduce.Pages(0)
)

func writeArchives(t *testing.T, archives ...[]byte) (names []string) {
	t.Helper()
	dir := t.TempDir()
	for i, data := range archives {
		names = append(names, filepath.Join(dir, fmt.Sprintf("%d.warc.gz", i)))
		if err := os.WriteFile(names[i], data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return names
}

func sites(t *testing.T, files, pages int) []string {
	var archives [][]byte
	for i := range files {
		archives = append(archives, fixture.Archive(fixture.Site(i, pages)...))
	}
	return writeArchives(t, archives...)
}

func run(t *testing.T, job *mapreduce.Job, config mapreduce.Config) (string, mapreduce.Result, error) {
	var out bytes.Buffer
	config.Writer, config.Format = &out, cmp.Or(config.Format, "csv")
	result, err := mapreduce.Run(t.Context(), job, config)
	return strings.ReplaceAll(out.String(), "\r\n", "\n"), result, err
}

func mustRun(t *testing.T, job *mapreduce.Job, config mapreduce.Config) (string, mapreduce.Result) {
	t.Helper()
	out, result, err := run(t, job, config)
	if err != nil {
		t.Fatal(err)
	}
	return out, result
}

func TestRowsHaveTheirFieldsAsColumnsAndALocation(t *testing.T) {
	type inner struct{ TargetURL string }
	type row struct {
		Named int `col:"n"`
		Inner inner
		Cells mapreduce.Cells
		Ratio float64
		OK    bool
		Seen  time.Time
		Tags  []string
		Raw   json.RawMessage
	}
	withCells := mapreduce.Spec{Name: "test", Columns: []mapreduce.Column{
		{}, {}, {Name: "a"}, {Name: "b", Type: mapreduce.Int}, {Name: "c"}, {}, {Name: "ok"}, {}, {}, {},
	}}
	job := mapreduce.Extract(withCells, allPages, func(_ *mapreduce.Task, p *page.Page, emit func(row)) error {
		emit(row{-3, inner{p.URL()}, mapreduce.Cells{"x\x00", "7"}, 0.5, true, p.Date(), []string{"p", ""}, json.RawMessage(`{"k":1}`)})
		return nil
	})
	archive := fixture.Archive(fixture.Site(0, 1)...)
	inputs := writeArchives(t, archive)
	got, _ := mustRun(t, job, mapreduce.Config{Inputs: inputs, Format: "jsonl"})
	want := fmt.Sprintf(`{"n":-3,"target_url":"http://site0.test/0","a":"x\u0000","b":7,"c":null,"ratio":0.5,"ok":true,`+
		`"seen":"2026-01-05T00:00:00Z","tags":["p",""],"raw":{"k":1},"file":%q,"offset":0,"length":%d}`+"\n", inputs[0], len(archive))
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestExtractedRowsComeInInputOrder(t *testing.T) {
	testenv.Slow(t)
	type row struct{ File string }
	padding := strings.Repeat("x", 50000) // enough to move held-back rows to disk
	job := mapreduce.Extract(spec, allPages, func(_ *mapreduce.Task, p *page.Page, emit func(row)) error {
		if p.URL() == "http://site0.test/0" {
			time.Sleep(50 * time.Millisecond)
		}
		emit(row{p.URL() + padding})
		return nil
	})
	want := "file\n"
	for i := range 20 {
		for _, p := range fixture.Site(i, 50) {
			want += p.URL + "\n"
		}
	}
	got, _ := mustRun(t, job, mapreduce.Config{Inputs: sites(t, 20, 50), Workers: 3})
	if got = strings.ReplaceAll(got, padding, ""); got != want {
		t.Errorf("got %.300s", got)
	}
}

func TestGroupStreamsValuesInInputOrderThroughSpills(t *testing.T) {
	const perPage = 40_000
	type numbered struct{ Site, Page, N int }
	job := mapreduce.Group(spec, allPages, func(_ *mapreduce.Task, p *page.Page, emit func(bool, numbered)) error {
		var v numbered
		_, err := fmt.Sscanf(p.URL(), "http://site%d.test/%d", &v.Site, &v.Page)
		for v.N = range perPage {
			emit(true, v)
		}
		return err
	}, func(_ *mapreduce.Task, _ bool, values iter.Seq[numbered], emit func(int)) error {
		n := 0
		for v := range values {
			if want := (numbered{n / perPage / 5, n / perPage % 5, n % perPage}); v != want {
				return fmt.Errorf("value %d is %v, want %v", n, v, want)
			}
			n++
		}
		emit(n)
		return nil
	})
	got, _ := mustRun(t, job, mapreduce.Config{Inputs: sites(t, 3, 5), Workers: 3, Memory: 16 << 20})
	if got != "value\n600000\n" {
		t.Errorf("got %q", got)
	}
}

func TestTopIsLargestFirstWithTiesByRow(t *testing.T) {
	type count = mapreduce.Pair[string, int64]
	r := rand.New(rand.NewPCG(3, 4))
	var counts []count
	for i := range 3000 {
		counts = append(counts, count{Key: fmt.Sprint("k", i), Value: r.Int64N(400) - 100})
	}
	job := mapreduce.Aggregate(spec, allPages, func(_ *mapreduce.Task, _ *page.Page, emit func(string, int64)) error {
		for _, c := range counts {
			emit(c.Key, c.Value)
		}
		return nil
	}, mapreduce.Sum)
	sorted := slices.SortedFunc(slices.Values(counts), func(a, b count) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Key, b.Key))
	})
	for _, top := range []int{1, 7, 100, 2999, 5000} {
		want := "key,value\n"
		for _, c := range sorted[:min(top, len(sorted))] {
			want += fmt.Sprintf("%s,%d\n", c.Key, 2*c.Value)
		}
		if got, _ := mustRun(t, job, mapreduce.Config{Inputs: sites(t, 2, 1), Top: top, Partitions: 3}); got != want {
			t.Errorf("top %d: got %.200s\nwant %.200s", top, got, want)
		}
	}
}

func TestFaultOnOneRecordIsDamageAndKeepsNothingOfIt(t *testing.T) {
	job := mapreduce.Aggregate(spec, allPages, func(t *mapreduce.Task, p *page.Page, emit func(string, int)) error {
		t.Count("calls", 1)
		for range 200_000 { // more than is held in memory
			emit("n", 1)
		}
		switch p.URL() {
		case "http://site0.test/1":
			return errors.New("no good")
		case "http://site0.test/2":
			panic("worse")
		}
		return nil
	}, mapreduce.Sum)
	pages := fixture.Site(0, 4)
	inputs := writeArchives(t, fixture.Archive(pages...))
	got, result := mustRun(t, job, mapreduce.Config{Inputs: inputs})
	if got != "key,value\nn,400000\n" || result.Counters["calls"] != 2 || result.Pages != 2 || len(result.Damage) != 2 {
		t.Fatalf("got %q, %+v", got, result)
	}
	for i, cause := range []string{"no good", "panic: worse (mapreduce_test.go:"} {
		d := result.Damage[i]
		if d.File != inputs[0] || d.Offset != int64(len(fixture.Archive(pages[:i+1]...))) || !strings.HasPrefix(d.Cause, cause) {
			t.Errorf("got %+v", d)
		}
	}
	if _, _, err := run(t, job, mapreduce.Config{Inputs: inputs, Strict: true}); err == nil || !strings.Contains(err.Error(), "no good") {
		t.Errorf("strict: %v", err)
	}
}

// A record this large is streamed, so the job runs before its checksum is known.
func TestEmitsOfALargeRecordWaitForItsChecksum(t *testing.T) {
	job := mapreduce.Aggregate(spec, mapreduce.Records(), func(_ *mapreduce.Task, rec *warc.Record, emit func(string, int)) error {
		emit(rec.URL(), 1)
		return nil
	}, mapreduce.Sum)
	large := fixture.Archive(fixture.Page{URL: "http://large.test/", Body: strings.Repeat("x", 9<<20)})
	large[len(large)-6] ^= 1
	got, result := mustRun(t, job, mapreduce.Config{Inputs: writeArchives(t, append(large, fixture.Archive(fixture.Site(0, 1)...)...))})
	if got != "key,value\nhttp://site0.test/0,1\n" || len(result.Damage) != 1 {
		t.Errorf("got %q, %+v", got, result)
	}
}

func TestACutIsNeverComplete(t *testing.T) {
	testenv.Slow(t)
	job := mapreduce.Extract(spec, allPages, func(_ *mapreduce.Task, p *page.Page, emit func(string)) error {
		emit(p.URL())
		return nil
	})
	pages := fixture.Site(0, 2)
	whole := fixture.Archive(pages...)
	boundary := len(fixture.Archive(pages[0]))
	for cut := range len(whole) {
		_, result, err := run(t, job, mapreduce.Config{Inputs: writeArchives(t, whole[:cut])})
		if complete := err == nil && len(result.Damage) == 0; complete != (cut == boundary) || result.Rows != int64(min(cut/boundary, 1)) {
			t.Fatalf("cut at %d of %d: %+v, %v", cut, len(whole), result, err)
		}
	}
}

func TestPerWorkerStateIsSetUpOnceAndTornDown(t *testing.T) {
	var made, closed atomic.Int64
	state := mapreduce.PerWorker(func() (*int, error) {
		made.Add(1)
		return new(int), nil
	}, func(uses *int) error {
		closed.Add(int64(*uses))
		return nil
	})
	job := mapreduce.Extract(spec, allPages, func(t *mapreduce.Task, _ *page.Page, _ func(int)) error {
		uses, err := state(t)
		*uses++
		return err
	})
	mustRun(t, job, mapreduce.Config{Inputs: sites(t, 9, 4), Workers: 2})
	if made.Load() > 2 || closed.Load() != 36 {
		t.Errorf("%d states were made, and those closed had %d uses", made.Load(), closed.Load())
	}
}

func failing[R any](fault func(emit func(R)) error) *mapreduce.Job {
	return mapreduce.Extract(spec, allPages, func(_ *mapreduce.Task, _ *page.Page, emit func(R)) error { return fault(emit) })
}

func grouping(reduce func(iter.Seq[int]) error) *mapreduce.Job {
	return mapreduce.Group(spec, allPages, func(_ *mapreduce.Task, _ *page.Page, emit func(int, int)) error {
		emit(1, 1)
		return nil
	}, func(_ *mapreduce.Task, _ int, values iter.Seq[int], _ func(int)) error { return reduce(values) })
}

func TestFaultsOfTheJobFailTheRun(t *testing.T) {
	for want, job := range map[string]*mapreduce.Job{
		"gave up":          failing(func(func(int)) error { return mapreduce.Fatal(errors.New("gave up")) }),
		"cannot be stored": failing[map[string]int](nil),
		"cannot have type": failing[struct{ N []int }](nil),
		"two columns":      failing[struct{ Offset int }](nil),
		"more cells": failing(func(emit func(mapreduce.Cells)) error {
			emit(mapreduce.Cells{"surplus"})
			return nil
		}),
		"in the reducer": grouping(func(iter.Seq[int]) error { panic("in the reducer") }),
		"only once": grouping(func(values iter.Seq[int]) error {
			return fmt.Errorf("%v %v", slices.Collect(values), slices.Collect(values))
		}),
		"bad option": mapreduce.WithOptions(spec, struct{}{}, func(mapreduce.Spec, struct{}) (*mapreduce.Job, error) {
			return nil, errors.New("bad option")
		}),
	} {
		if _, _, err := run(t, job, mapreduce.Config{Inputs: sites(t, 1, 1)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestManyFilesShareTasks(t *testing.T) {
	job := mapreduce.Aggregate(spec, allPages, func(_ *mapreduce.Task, _ *page.Page, emit func(string, int)) error {
		emit("pages", 1)
		return nil
	}, mapreduce.Sum)
	got, result := mustRun(t, job, mapreduce.Config{Inputs: slices.Repeat(sites(t, 1, 2), 4099)})
	if got != "key,value\npages,8198\n" || result.Files != 4099 {
		t.Errorf("got %q, %+v", got, result)
	}
}

// Users may rely on each of these, and apidiff does not compare constraints.
var _, _, _, _, _, _ = mapreduce.Sum[int], mapreduce.Sum[int32], mapreduce.Sum[time.Duration], mapreduce.Sum[uint], mapreduce.Sum[uint32], mapreduce.Sum[uint64]

func TestSortedGivesAllPairsToOneTask(t *testing.T) {
	type row struct{ Pairs string }
	for want, isWanted := range map[string]func(url string) bool{
		"[0:site0 0:site1 0:site2 1:site0 1:site1 1:site2]": func(string) bool { return true },
		"[]": func(string) bool { return false },
	} {
		pairs := mapreduce.Sorted(allPages, func(_ *mapreduce.Task, p *page.Page, emit func(string, string)) error {
			if isWanted(p.URL()) {
				emit(p.URL()[len(p.URL())-1:], strings.TrimSuffix(p.Host(), ".test"))
			}
			return nil
		})
		job := mapreduce.Extract(spec, pairs, func(_ *mapreduce.Task, pairs iter.Seq2[string, string], emit func(row)) error {
			var all []string
			for key, value := range pairs {
				all = append(all, key+":"+value)
			}
			emit(row{fmt.Sprint(all)})
			return nil
		})
		if got, _ := mustRun(t, job, mapreduce.Config{Inputs: sites(t, 3, 2), Partitions: 4, Workers: 3}); got != "pairs\n"+want+"\n" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
