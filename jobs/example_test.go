package jobs_test

import (
	"context"
	"log"
	"os"

	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
)

func Example() {
	anchors := jobs.Anchors(jobs.AnchorsOptions{FoldCase: true})
	result, err := mapreduce.Run(context.Background(), anchors, mapreduce.Config{
		Inputs: []string{"../examples/sample.warc.gz"},
		Writer: os.Stdout,
		Format: "csv",
		Top:    3,
	})
	if err != nil || len(result.Damage) > 0 {
		log.Fatal(err, result.Damage)
	}
	// Output:
	// text,count
	// home,8
	// contact,5
	// read more,4
}
