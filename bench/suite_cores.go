package main

import (
	"errors"
	"fmt"
	"slices"
)

// What a second core adds, over several files and over a single large one.
func init() {
	suites["cores"] = func(s *suite) error {
		var cases []benchCase
		for _, cores := range []int{1, 2} {
			cases = append(cases, benchCase{name: fmt.Sprint("anchors, workers ", cores), program: warcmill, args: "run anchors FILES --quiet", cores: cores})
		}
		oneFile := func(s *session) (*dataset, error) { return s.largeFile(500e6) }
		return errors.Join(s.wallTimes(corpus, "several files", cases), s.wallTimes(oneFile, "one file", cases))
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
