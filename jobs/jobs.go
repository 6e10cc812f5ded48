// Package jobs holds the built-in jobs. Each function takes the options that a
// command line starts from, and returns a job for mapreduce.Run.
package jobs

import "github.com/warcmill/warcmill/mapreduce"

// All returns every built-in job with its default options.
func All() []*mapreduce.Job {
	return []*mapreduce.Job{
		Anchors(AnchorsOptions{}),
	}
}
