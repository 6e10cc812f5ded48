package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// inflateAlone is the limit for anything that reads gzip.
var inflateAlone = benchCase{name: "libdeflate", program: libdeflate, args: "FILES"}

// speed measures the selected cases and prints their speeds, with ratios to
// baseline, which runs in the same rounds.
func (s *suite) speed(input source, baseline benchCase, cases []benchCase) error {
	if cases = s.selected(cases); len(cases) == 0 && !s.wants(baseline.name) {
		return nil
	}
	d, err := input(s.session)
	if err != nil {
		return err
	}
	results, err := s.measure(d, slices.Insert(cases, 0, baseline))
	if results[0].err != nil {
		return err
	}
	rate := func(t time.Duration) float64 { return float64(d.inflated) / 1e6 / t.Seconds() }
	w := s.table(d, fmt.Sprintf("CPU time over %d rounds", s.rounds), "best MB/s\tratio\tmedian MB/s\tratio\twall s\tcounted")
	defer w.Flush()
	for _, r := range results {
		if r.err != nil {
			fmt.Fprintf(w, "%s\tfailed\t\t\t\t\t\n", r.name)
			continue
		}
		fmt.Fprint(w, r.name)
		for _, i := range []int{0, s.rounds / 2} {
			mine := rate(r.runs[i].cpu)
			fmt.Fprintf(w, "\t%.0f\t%.2f", mine, mine/rate(results[0].runs[i].cpu))
		}
		fmt.Fprintf(w, "\t%.2f\t%s\n", r.runs[0].wall.Seconds(), r.counted)
	}
	return err
}

// table prints a heading, and returns a writer for rows of tab-separated cells.
func (s *suite) table(d *dataset, measured, columns string) *table {
	if d.inflated > 0 {
		measured = fmt.Sprintf("%.0f MB inflated, %s", float64(d.inflated)/1e6, measured)
	}
	t := &table{heading: measured}
	s.tables = append(s.tables, t)
	fmt.Printf("\n%s: %s\n", s.name, measured)
	fmt.Fprintf(t, "case\t%s\n", columns)
	return t
}

func printMachine() {
	fmt.Printf("%s %s/%s, %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		fmt.Printf(", %s", model[1])
	}
	fmt.Println()
}
