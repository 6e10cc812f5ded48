package jobs_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"

	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
)

// A step of your own takes its place among the built-in ones, and in the funnel.
func ExampleCurate() {
	aboutMills := jobs.CurateStep{Name: "topic", After: "text", Do: func(_ *mapreduce.Task, d *jobs.CurateDocument) (string, error) {
		if !bytes.Contains(d.Text, []byte("wheel")) {
			return "no-wheel", nil
		}
		return "", nil
	}}
	job := jobs.Curate(jobs.CurateOptions{Steps: []string{"text", "topic", "dedup"}}, aboutMills)
	result, err := mapreduce.Run(context.Background(), job, mapreduce.Config{Inputs: []string{"../examples/sample.warc.gz"}, Writer: io.Discard})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Funnel {
		fmt.Println(step.Step, step.Documents, step.Dropped)
	}
	// Output:
	// input 9 map[]
	// text 9 map[]
	// topic 2 map[no-wheel:7]
	// dedup 2 map[]
}
