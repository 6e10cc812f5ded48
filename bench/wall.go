package main

import (
	"cmp"
	"fmt"
	"slices"
)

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
	w := s.table(d, what, "best wall s\tspeed ratio\tpeak RSS MiB")
	defer w.Flush()
	for _, r := range results {
		peak, err := s.peakRSS(d, r.benchCase)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\t%.3f\t%.2f\t%.0f\n", r.name, r.bestWall(), results[0].bestWall()/r.bestWall(), float64(peak)/(1<<20))
	}
	return nil
}

// bestWall returns the least elapsed time, in seconds.
func (r result) bestWall() float64 {
	return slices.MinFunc(r.runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) }).wall.Seconds()
}
