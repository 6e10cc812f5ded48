package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// rusage starts the measured process. Linux counts a parent's peak towards its
// child's, so the parent has to be smaller than this program is.
var rusage = goProgram("rusage", ".", "./rusage")

// memory runs the selected cases once each and prints their peak resident size.
func (s *suite) memory(input source, cases []benchCase) error {
	if cases = s.selected(cases); len(cases) == 0 {
		return nil
	}
	d, err := input(s.session)
	if err != nil {
		return err
	}
	w := s.table(d, "one run", "peak RSS MiB")
	defer w.Flush()
	var failures []error
	for _, c := range cases {
		if peak, err := s.peakRSS(d, c); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
			fmt.Fprintf(w, "%s\tfailed\n", c.name)
		} else {
			fmt.Fprintf(w, "%s\t%.1f\n", c.name, float64(peak)/(1<<20))
		}
	}
	return errors.Join(failures...)
}

// peakRSS runs c and returns the most bytes that it held in memory.
func (s *session) peakRSS(d *dataset, c benchCase) (int64, error) {
	wrapper, err := s.path(rusage)
	if err != nil {
		return 0, err
	}
	report := filepath.Join(s.dir, "peak-rss")
	if _, err := s.runOnce(d, c, nil, wrapper, report); err != nil {
		return 0, err
	}
	f, err := os.Open(report)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return printed(f)
}
