package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// lastRelease is the default of -release.
	lastRelease = "cf219cd"
	// toleratedPercent is how much more CPU time a case may take without a mark.
	toleratedPercent = 3
)

// freshFields are the ids of derived records, and the time at which they were made.
var freshFields = regexp.MustCompile(`^(WARC-Record-ID|WARC-Date|Extracted-Date): .*`)

// The working tree beside a release: their CPU times, and whether their output is the same.
func init() { suites["release"] = compareWithRelease }

// releaseCases lack a program, since each is run with both.
func releaseCases() (cases []benchCase) {
	for _, command := range []string{
		"run anchors",
		"run anchors -o DIR/out",
		"run contacts",
		"run count --by mime",
		"run count --by tag",
		"run dedup",
		"run dedup --exact",
		"run exec --script ../examples/exec/length.py",
		"run grep -e newsletter",
		`run grep -e UA-\d+-\d+`,
		"run grep -i -e cookie --in text,headers,url,body",
		"run hostgraph",
		"run jsonld",
		"run links",
		"run links -o DIR/out",
		"run links -o DIR/out.parquet",
		"run select --css title=h1",
		"run sitemaps --any-url",
		"run text",
		"run text -o DIR/out.parquet",
		"run text --detect-language",
		"run text --main",
		"run words",
		"ls",
		"index",
		"check",
		"filter --lang en -o DIR/out.warc.gz",
		"convert -o DIR/out.warc.zst",
	} {
		cases = append(cases, releaseCase(command, nil))
	}
	return append(cases,
		releaseCase("convert --as wat --compress none", freshFields),
		releaseCase("convert --as wet --compress none", freshFields))
}

func releaseCase(command string, varies *regexp.Regexp) benchCase {
	return benchCase{name: command, args: command + " FILES --workers 1 --quiet", checksum: true, varies: varies}
}

func compareWithRelease(s *suite) error {
	selected := s.selected(releaseCases())
	if len(selected) == 0 {
		return nil
	}
	d, err := corpus(s.session)
	if err != nil {
		return err
	}
	release, err := s.revision(s.release)
	if err != nil {
		return err
	}
	for _, p := range []*program{release, warcmill} {
		// A program that does not build would be tried again for every case.
		if _, err := s.path(p); err != nil {
			return err
		}
	}
	w := s.table(d, fmt.Sprintf("CPU time side by side, in the median of %d rounds", s.rounds), s.release+" s\tworking tree s\toutput\tchange\tspeed-up")
	defer w.Flush()
	var failures []error
	for _, c := range selected {
		before, after := result{benchCase: c}, result{benchCase: c}
		before.program = release
		after.program = warcmill
		if err := s.printComparison(w, d, &before, &after); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return errors.Join(failures...)
}

// printComparison measures one row, and returns an error if the outputs differ.
func (s *session) printComparison(w io.Writer, d *dataset, before, after *result) error {
	err := errors.Join(s.warmUp(d, before), s.warmUp(d, after))
	var times pairedTimes
	if err == nil {
		times, err = s.measurePair(d, before.benchCase, after.benchCase)
	}
	if err != nil {
		fmt.Fprintf(w, "%s\tfailed\t\t\t\t\n", after.name)
		return err
	}
	output := "same"
	if names := before.output.differences(after.output); len(names) > 0 {
		output = "DIFFERS"
		err = fmt.Errorf("the programs differ in %s", strings.Join(names, ", "))
	}
	change := fmt.Sprintf("%+.1f%%", times.percentMore())
	if times.percentMore() > toleratedPercent {
		change += " SLOWER"
	}
	fmt.Fprintf(w, "%s\t%.3f\t%.3f\t%s\t%s\t%.2f\n", after.name, times.before.cpu.Seconds(), times.after.cpu.Seconds(), output, change, 100/(100+times.percentMore()))
	return err
}

// revision returns warcmill as it was at a git revision, whose source it unpacks.
func (s *session) revision(name string) (*program, error) {
	dir, err := os.MkdirTemp(s.dir, "source")
	if err != nil {
		return nil, err
	}
	archive := filepath.Join(dir, "source.tar")
	for _, argv := range [][]string{
		{"git", "-C", "..", "archive", "-o", archive, "--end-of-options", name},
		{"tar", "-x", "-f", archive, "-C", dir},
	} {
		out, err := exec.CommandContext(s.ctx, argv[0], argv[1:]...).CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("unpacking %s: %w\n%s", name, err, out)
		}
	}
	return warcmillIn(dir), nil
}
