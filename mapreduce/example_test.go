package mapreduce_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

func Example() {
	servers := mapreduce.Aggregate(
		mapreduce.Spec{Name: "servers", Doc: "Count Server headers."},
		mapreduce.Pages(page.Headers),
		func(_ *mapreduce.Task, p *page.Page, emit func(string, int64)) error {
			emit(p.Header().Get("Server"), 1)
			return nil
		},
		mapreduce.Sum)

	result, err := mapreduce.Run(context.Background(), servers, mapreduce.Config{
		Inputs: []string{"../examples/sample.warc.gz"},
		Writer: os.Stdout,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Pages, "pages,", len(result.Damage), "damaged")
	// Output:
	// {"key":"Apache","value":3}
	// {"key":"Caddy","value":2}
	// {"key":"nginx","value":4}
	// 9 pages, 0 damaged
}

func ExampleWithOptions() {
	type options struct {
		Word string `doc:"what a title must contain"`
	}
	type row struct {
		Title string `doc:"the title of the page"`
	}
	titles := mapreduce.WithOptions(mapreduce.Spec{Name: "titles"}, options{Word: "Rye"},
		func(spec mapreduce.Spec, o options) (*mapreduce.Job, error) {
			return mapreduce.Extract(spec, mapreduce.Pages(page.Title), func(t *mapreduce.Task, p *page.Page, emit func(row)) error {
				title, err := p.Title()
				if strings.Contains(title, o.Word) {
					emit(row{title})
				} else {
					t.Skip("other-title")
				}
				return err
			}), nil
		})

	result, err := mapreduce.Run(context.Background(), titles, mapreduce.Config{
		Inputs: []string{"../examples/sample.warc.gz"},
		Writer: io.Discard,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Rows, "found,", result.Skipped["other-title"], "passed over")
	// Output: 1 found, 8 passed over
}

func ExampleCollect() {
	pagesByHost := mapreduce.Aggregate(mapreduce.Spec{Name: "hosts"}, mapreduce.Pages(0),
		func(_ *mapreduce.Task, p *page.Page, emit func(string, int)) error {
			emit(p.Host(), 1)
			return nil
		},
		mapreduce.Sum)
	config := mapreduce.Config{Inputs: []string{"../examples/sample.warc.gz"}, Top: 2, Strict: true}
	rows, _, err := mapreduce.Collect[mapreduce.Pair[string, int]](context.Background(), pagesByHost, config)
	fmt.Println(rows, err)
	// Output: [{mill.example 4} {bakery.example 3}] <nil>
}
