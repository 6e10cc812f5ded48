package main

import (
	"errors"
	"fmt"
	"slices"
)

// What a second core adds, over several files and over a single large one.
func init() {
	suites["cores"] = func(s *suite) error {
		oneFile := func(s *session) (*dataset, error) { return s.largeFile(500e6) }
		var failures []error
		for _, job := range []string{"anchors", "links", "links -o DIR/out.parquet"} {
			var cases []benchCase
			for _, cores := range []int{1, 2} {
				cases = append(cases, benchCase{name: fmt.Sprint(job, ", workers ", cores), program: warcmill, args: "run " + job + " FILES --quiet", cores: cores})
			}
			failures = append(failures, s.wallTimes(corpus, "several files", cases), s.wallTimes(oneFile, "one file", cases))
		}
		return errors.Join(failures...)
	}
}

// wallTimes prints each case's best elapsed time, its speed beside the first
// case's, and its peak memory.
func (s *suite) wallTimes(input source, what string, cases []benchCase) error {
	if cases = s.selected(cases); len(cases) == 0 {
		return nil
	}
	d, err := input(s.session)
	if err != nil {
		return err
	}
	results, err := s.measure(d, cases)
	if err != nil {
		return err
	}
	best := func(r result) float64 {
		return slices.MinFunc(r.runs, func(a, b usage) int { return int(a.wall - b.wall) }).wall.Seconds()
	}
	w := s.table(d, what, "best wall s\tspeed ratio\tpeak RSS MiB")
	defer w.Flush()
	for _, r := range results {
		peak, err := s.peakRSS(d, r.benchCase)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\t%.3f\t%.2f\t%.0f\n", r.name, best(r), best(results[0])/best(r), float64(peak)/(1<<20))
	}
	return nil
}
