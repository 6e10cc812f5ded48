package mapreduce_test

import (
	"context"
	"fmt"
	"log"
	"os"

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
