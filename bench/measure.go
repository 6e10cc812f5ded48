package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// benchCase is one line of a table: a process to run.
type benchCase struct {
	name    string
	program *program
	// args is split at spaces. FILES stands for the dataset's files, and DIR,
	// at the start of an argument, for a directory that is empty on every run.
	// The environment has that as DIR too.
	args  string
	count counter // reads the output of the warm-up run; may be nil
	cores int     // GOMAXPROCS; 0 means 1
	// env holds further NAME=value pairs.
	env []string
	// checksum asks for the checksums of the warm-up run's output, which leave
	// out what varies matches in each line. That may be nil.
	checksum bool
	varies   *regexp.Regexp
}

// usage is what one run cost.
type usage struct{ cpu, wall time.Duration }

// result is what the runs of a case showed.
type result struct {
	benchCase
	counted string
	output  checksums
	runs    []usage // least CPU time first
	err     error
}

// selected returns the cases that -run asks for.
func (s *suite) selected(cases []benchCase) []benchCase {
	return slices.DeleteFunc(slices.Clone(cases), func(c benchCase) bool { return !s.wants(c.name) })
}

// measure warms every case up, then runs them in turn, round after round, so
// that a slow spell on the machine falls on all alike. A case that fails drops
// out, and the others go on.
func (s *session) measure(d *dataset, cases []benchCase) ([]result, error) {
	results := make([]result, len(cases))
	for i, c := range cases {
		results[i].benchCase = c
		results[i].err = s.warmUp(d, &results[i])
	}
	for range s.rounds {
		for i := range results {
			if r := &results[i]; r.err == nil {
				var u usage
				u, r.err = s.runOnce(d, r.benchCase, nil)
				r.runs = append(r.runs, u)
			}
		}
	}
	var failures []error
	for _, r := range results {
		slices.SortFunc(r.runs, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
		if r.err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, r.err))
		}
	}
	return results, errors.Join(failures...)
}

// warmUp runs a case unmeasured, and notes in r what its output shows.
func (s *session) warmUp(d *dataset, r *result) error {
	out, err := os.CreateTemp(s.dir, "stdout")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	defer out.Close()
	dir, err := os.MkdirTemp(s.dir, "run")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	if _, err := s.runIn(dir, d, r.benchCase, out); err != nil {
		return err
	}
	if r.checksum {
		r.output, err = checksumOutput(out.Name(), dir, r.varies)
		if err != nil {
			return err
		}
	}
	if r.count == nil {
		return nil
	}
	if _, err := out.Seek(0, io.SeekStart); err != nil {
		return err
	}
	n, err := r.count(out)
	r.counted = strconv.FormatInt(n, 10)
	return err
}

// runOnce runs c to its end, under the command wrapper if there is one. A nil
// stdout is the null device.
func (s *session) runOnce(d *dataset, c benchCase, stdout io.Writer, wrapper ...string) (usage, error) {
	dir, err := os.MkdirTemp(s.dir, "run")
	if err != nil {
		return usage{}, err
	}
	defer os.RemoveAll(dir)
	return s.runIn(dir, d, c, stdout, wrapper...)
}

// runIn is runOnce with dir for DIR, where it leaves what c wrote.
func (s *session) runIn(dir string, d *dataset, c benchCase, stdout io.Writer, wrapper ...string) (usage, error) {
	path, err := s.path(c.program)
	if err != nil {
		return usage{}, err
	}
	argv := slices.Concat(wrapper, []string{path}, expand(c.args, d.files, dir))
	var stderr bytes.Buffer
	cmd := exec.CommandContext(s.ctx, argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(max(c.cores, 1)), "DIR="+dir)
	cmd.Env = append(cmd.Env, c.env...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	err = cmd.Run()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	if cmd.ProcessState == nil {
		return usage{}, err
	}
	return usage{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), wall: time.Since(start)}, err
}

func expand(args string, files []string, dir string) []string {
	var argv []string
	for arg := range strings.FieldsSeq(args) {
		if rest, ok := strings.CutPrefix(arg, "DIR"); ok {
			argv = append(argv, filepath.Join(dir, rest))
		} else if arg == "FILES" {
			argv = append(argv, files...)
		} else {
			argv = append(argv, arg)
		}
	}
	return argv
}

// withoutDir makes a command line fit to be a case's name.
func withoutDir(args string) string { return strings.ReplaceAll(args, "DIR/", "") }
