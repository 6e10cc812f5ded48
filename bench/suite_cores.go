package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
)

// What a second core adds, and how much of the work only one core can do.
func init() {
	suites["cores"] = func(s *suite) error {
		several, err := s.largeFiles(4, 12e6*int64(s.repeat))
		if err != nil {
			return err
		}
		one, err := s.largeFile(48e6 * int64(s.repeat))
		if err != nil {
			return err
		}
		plain, plainErr := s.rewritten(one, "convert --compress none", "plain.warc")
		zstd, zstdErr := s.rewritten(one, "convert --compress zstd", "large.warc.zst")
		if err := errors.Join(plainErr, zstdErr); err != nil {
			return err
		}
		w := s.table(one, fmt.Sprintf("elapsed time, best of %d rounds", s.rounds), "two workers against one\ttwo separate processes\tserial share\testimate for 64 cores")
		defer w.Flush()
		for _, row := range []struct {
			name, job string
			input     *dataset
		}{
			{"anchors, four files", "anchors", several},
			{"links to standard output, four files", "links", several},
			{"links to one Parquet file, four files", "links -o DIR/out.parquet", several},
			{"anchors, one gzip file", "anchors", one},
			{"anchors, one zstd file", "anchors", zstd},
			{"anchors, one plain file", "anchors", plain},
			{"links to standard output, one gzip file", "links", one},
			{"links to one Parquet file, one gzip file", "links -o DIR/out.parquet", one},
		} {
			if !s.wants(row.name) {
				continue
			}
			if err := s.printScaling(w, row.name, "run "+row.job+" FILES --quiet", row.input); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *suite) printScaling(w *table, name, args string, d *dataset) error {
	alone := benchCase{program: warcmill, args: args, cores: 1}
	both := benchCase{program: warcmill, args: args, cores: 2}
	results, err := s.measure(d, []benchCase{alone, both})
	if err != nil {
		return err
	}
	pair, err := s.twoAtOnce(d, alone)
	if err != nil {
		return err
	}
	serial, err := s.serialShare(d, both)
	if err != nil {
		return err
	}
	const cores = 64
	one := results[0].bestWall()
	estimate := 1 / (serial + (1-serial)/cores)
	fmt.Fprintf(w, "%s\t%.2f\t%.2f\t%.1f%%\t%.0f\n", name, one/results[1].bestWall(), 2*one/pair.Seconds(), 100*serial, estimate)
	return nil
}

// twoAtOnce returns the best time of two copies of c side by side, which shows what the machine's second core is worth.
func (s *session) twoAtOnce(d *dataset, c benchCase) (time.Duration, error) {
	var times []time.Duration
	for range s.rounds {
		var failures [2]error
		var running sync.WaitGroup
		start := time.Now()
		for i := range failures {
			running.Go(func() { _, failures[i] = s.runOnce(d, c, nil) })
		}
		running.Wait()
		if err := errors.Join(failures[:]...); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	return slices.Min(times), nil
}

// serialWork matches the functions that one goroutine runs for all: those that print, that join the
// result, and that take in the pieces of a shared file and hash it.
const serialWork = `streamSink\)\.print|Sink\)?\.Publish|itemReader\)\.adopt|passOver`

var sharePrinted = regexp.MustCompile(`Showing nodes accounting for \S+, ([\d.]+)% of`)

// serialShare returns the part of a CPU profile that is serialWork.
func (s *session) serialShare(d *dataset, c benchCase) (float64, error) {
	profile := filepath.Join(s.dir, "cpu.profile")
	c.args += " --cpuprofile " + profile
	if _, err := s.runOnce(d, c, nil); err != nil {
		return 0, err
	}
	report, err := exec.CommandContext(s.ctx, "go", "tool", "pprof", "-top", "-nodefraction=0", "-focus="+serialWork, profile).CombinedOutput()
	match := sharePrinted.FindSubmatch(report)
	if match == nil {
		return 0, fmt.Errorf("go tool pprof printed %s: %w", report, err)
	}
	percent, err := strconv.ParseFloat(string(match[1]), 64)
	return percent / 100, err
}

func (s *session) largeFiles(count int, size int64) (*dataset, error) {
	all := new(dataset)
	for range count {
		d, err := s.largeFile(size)
		if err != nil {
			return nil, err
		}
		all.files, all.inflated = append(all.files, d.files...), all.inflated+d.inflated
	}
	return all, nil
}
