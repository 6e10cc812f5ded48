// Bench runs warcmill and its peers on the same files and compares them.
// README.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// suites holds every suite by name. Each adds itself from its own file.
var suites = map[string]func(*suite) error{}

// options are the command's flags.
type options struct {
	files  []string
	repeat int
	rounds int
	filter *regexp.Regexp
	// release is the git revision that the suite of that name compares with.
	release string
	// page is a Markdown file that takes the tables.
	page string
}

// session is what the suites of one run share.
type session struct {
	options
	ctx      context.Context
	dir      string // scratch space, removed at the end
	programs map[*program]string
	corpus   *dataset
}

// suite is a session, as one suite sees it.
type suite struct {
	*session
	name   string
	tables []*table
}

// wants reports whether -run selects one of the suite's cases.
func (s *suite) wants(name string) bool { return s.filter.MatchString(s.name + "/" + name) }

func main() {
	o := options{filter: regexp.MustCompile("")}
	all, names := strings.Join(slices.Sorted(maps.Keys(suites)), ","), ""
	flag.StringVar(&names, "suite", "inflate,read,plain,anchors", "the suites to run, or all: "+all)
	flag.IntVar(&o.repeat, "repeat", 5, "how many times over each file is read")
	flag.IntVar(&o.rounds, "rounds", 5, "measured runs of each case")
	flag.StringVar(&o.release, "release", lastRelease, "the git `revision` that the release suite compares with")
	flag.StringVar(&o.page, "write", "", "also put each suite's tables in their place in this Markdown `file`")
	flag.Func("run", "only the cases whose suite/name matches this `regexp`", func(expr string) (err error) {
		o.filter, err = regexp.Compile(expr)
		return err
	})
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: go run . [flags] [FILE.warc.gz ...]\nThe files default to %s.\n", defaultFiles)
		flag.PrintDefaults()
	}
	flag.Parse()
	if o.files = flag.Args(); names == "all" {
		names = all
	}
	if err := run(o, strings.Split(names, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options, names []string) error {
	if o.repeat < 1 || o.rounds < 1 {
		return errors.New("-repeat and -rounds must be at least 1")
	}
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("no suite is called %q; -h lists them", name)
		}
	}
	dir, err := os.MkdirTemp("", "warcmill-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// A closed output must not end the process before it has removed dir.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	printMachine()
	s := &session{options: o, ctx: ctx, dir: dir, programs: map[*program]string{}}
	var failures []error
	for _, name := range names {
		if err := s.runSuite(name); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	if len(failures) == 0 && len(s.programs) == 0 {
		return fmt.Errorf("no case matches %q", o.filter)
	}
	return errors.Join(failures...)
}

func (s *session) runSuite(name string) error {
	one := &suite{session: s, name: name}
	if err := suites[name](one); err != nil || s.page == "" {
		return err
	}
	return writeTables(s.page, name, one.tables)
}
