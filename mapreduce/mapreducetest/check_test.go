package mapreducetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

type numbered struct{ N int }

func sum() *mapreduce.Job {
	return mapreduce.Aggregate(mapreduce.Spec{Name: "sum"}, mapreduce.Pages(0), func(_ *mapreduce.Task, p *page.Page, emit func(string, int)) error {
		emit("all", len(p.URL()))
		return nil
	}, mapreduce.Sum)
}

func extract(fn func(*mapreduce.Task, func(numbered)) error) *mapreduce.Job {
	return mapreduce.Extract(mapreduce.Spec{Name: "extract"}, mapreduce.Pages(0),
		func(t *mapreduce.Task, _ *page.Page, emit func(numbered)) error { return fn(t, emit) })
}

func TestCheckFindsWhatDependsOnTheRun(t *testing.T) {
	testenv.Slow(t)
	var pages []Page
	for i := range 12 {
		pages = append(pages, Page{URL: fmt.Sprint("https://a.test/", strings.Repeat("x", i))})
	}
	config := mapreduce.Config{Inputs: Write(t, pages...)}
	counter := mapreduce.PerWorker(func() (*int, error) { return new(int), nil }, nil)
	for name, c := range map[string]struct {
		job  *mapreduce.Job
		want string
	}{
		"a sound job": {sum(), ""},
		"no rows":     {extract(func(*mapreduce.Task, func(numbered)) error { return nil }), "no row"},
		"state in rows": {extract(func(t *mapreduce.Task, emit func(numbered)) error {
			n, err := counter(t)
			*n++
			emit(numbered{*n})
			return err
		}), "row "},
		"state in counters": {extract(func(t *mapreduce.Task, emit func(numbered)) error {
			n, err := counter(t)
			*n++
			t.Count("seen", int64(*n))
			emit(numbered{})
			return err
		}), "counters"},
	} {
		err := check(t.Context(), c.job, config, t.TempDir())
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
