package mapreduce_test

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

type hostItems = mapreduce.Pair[string, iter.Seq[mapreduce.ItemID]]

// placeInHost tells every page but the first of a host which it is, twice.
func placeInHost(put func(*mapreduce.Hold[string], *mapreduce.Task, string)) *mapreduce.Job {
	hold := mapreduce.NewHold[string]()
	hosts := mapreduce.Grouped(allPages, func(t *mapreduce.Task, p *page.Page, emit func(string, mapreduce.ItemID)) error {
		put(hold, t, p.URL())
		emit(p.Host(), t.ItemID())
		return nil
	})
	placed := mapreduce.Rejoined(hold, hosts, func(t *mapreduce.Task, host hostItems, reply func(mapreduce.ItemID, int)) error {
		place := 0
		for id := range host.Value {
			if place > 0 {
				reply(id, place)
				reply(id, t.InputNumber(id))
			}
			place++
		}
		return nil
	})
	return mapreduce.Extract(spec, placed, func(_ *mapreduce.Task, p mapreduce.Held[string, int], emit func(string)) error {
		emit(fmt.Sprint(p.Value, p.Replies))
		return nil
	})
}

func TestHeldValuesComeBackInInputOrderWithTheirReplies(t *testing.T) {
	var archives [][]byte
	want, seen := "", map[int]int{}
	for file := range 5 {
		var pages []fixture.Page
		for i := range file * 3 {
			url, replies := fmt.Sprintf("http://host%d.test/%d-%d", i%4, file, i), "[]"
			if seen[i%4] > 0 {
				replies = fmt.Sprint([]int{seen[i%4], file})
			}
			seen[i%4]++
			pages = append(pages, fixture.Page{URL: url})
			if i != 2 { // Nothing is held for that one.
				want += url + replies + "\n"
			}
		}
		archives = append(archives, fixture.Archive(append(pages, fixture.Page{URL: "http://gone.test/", Status: 404})...))
	}
	job := placeInHost(func(h *mapreduce.Hold[string], t *mapreduce.Task, url string) {
		if !strings.HasSuffix(url, "-2") {
			h.Put(t, url)
		}
	})
	inputs := writeArchives(t, archives...)
	for _, partitions := range []int{0, 2, 5, 9} {
		out, _ := mustRun(t, job, mapreduce.Config{Inputs: inputs, Partitions: partitions, Workers: 3})
		if _, rows, _ := strings.Cut(out, "\n"); rows != want {
			t.Errorf("%d partitions:\n%s\nwant\n%s", partitions, rows, want)
		}
	}
	if out, result := mustRun(t, job, mapreduce.Config{Inputs: inputs, Partitions: 3, Limit: 2}); !result.Limited || !strings.HasSuffix(out, "/1-1[]\n") {
		t.Errorf("with a limit: %s", out)
	}
}

func TestAMisusedHoldFailsTheRun(t *testing.T) {
	hold := mapreduce.NewHold[string]()
	noReplies := func(*mapreduce.Task, *page.Page, func(mapreduce.ItemID, int)) error { return nil }
	for want, job := range map[string]*mapreduce.Job{
		"more than one value": placeInHost(func(h *mapreduce.Hold[string], t *mapreduce.Task, url string) {
			h.Put(t, url)
			h.Put(t, url)
		}),
		"only after a shuffle": placeInHost(func(_ *mapreduce.Hold[string], t *mapreduce.Task, _ string) { t.InputNumber(t.ItemID()) }),
		"has no Rejoined": mapreduce.Extract(spec, allPages, func(t *mapreduce.Task, _ *page.Page, _ func(string)) error {
			hold.Put(t, "")
			return nil
		}),
		"must come from a shuffle": mapreduce.Extract(spec, mapreduce.Rejoined(hold, allPages, noReplies),
			func(*mapreduce.Task, mapreduce.Held[string, int], func(string)) error { return nil }),
	} {
		if _, _, err := run(t, job, mapreduce.Config{Inputs: sites(t, 1, 2)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

func TestSideRowsJoinAShuffle(t *testing.T) {
	type options struct{ Notes mapreduce.SideRows }
	type note struct{ Host, Note string }
	type group = mapreduce.Pair[string, iter.Seq[string]]
	dir := t.TempDir()
	for name, text := range map[string]string{"a.csv": "host,note\na.test,first\n", "b.jsonl": `{"host":"b.test"}` + "\n", "c.csv": "note,host\nthird,c.test\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	job := mapreduce.WithOptions(spec, options{mapreduce.SideRows{Names: []string{dir}}}, func(spec mapreduce.Spec, o options) (*mapreduce.Job, error) {
		if fmt.Sprint(o.Notes.Columns) != "[host]" {
			t.Errorf("all files have the columns %v", o.Notes.Columns)
		}
		hosts := mapreduce.Combined(allPages, func(_ *mapreduce.Task, p *page.Page, emit func(string, int)) error {
			emit(p.Host(), 1)
			return nil
		}, mapreduce.Sum)
		joined := mapreduce.GroupedWithRows(hosts, func(_ *mapreduce.Task, host mapreduce.Pair[string, int], emit func(string, string)) error {
			emit(host.Key, "page")
			return nil
		}, o.Notes, func(_ *mapreduce.Task, n note, emit func(string, string)) error {
			emit(n.Host, n.Note)
			return nil
		})
		return mapreduce.Aggregate(spec, joined, func(_ *mapreduce.Task, g group, emit func(string, int)) error {
			for value := range g.Value {
				emit(g.Key, len(value))
			}
			return nil
		}, mapreduce.Sum), nil
	})
	inputs := writeArchives(t, fixture.Archive(fixture.Page{URL: "http://a.test/"}))
	for _, partitions := range []int{1, 2, 7} {
		out, result := mustRun(t, job, mapreduce.Config{Inputs: inputs, Partitions: partitions})
		for _, want := range []string{"a.test,9\n", "b.test,0\n", "c.test,5\n"} {
			if !strings.Contains(out, want) || result.Rows != 3 {
				t.Errorf("%d partitions: %s", partitions, out)
			}
		}
	}
}
