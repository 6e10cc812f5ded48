package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/warc"
)

// archiveFlags are those of cat, check, filter and convert.
type archiveFlags struct {
	selection selectionFlags
	network   networkFlags
	filters   filterFlags

	recordTypes                      []string
	output, tmpDir                   string
	workers                          int
	overwrite, strict, quiet, dryRun bool
}

// groups takes the help text of -o, and further output flags.
func (f *archiveFlags) groups(outputHelp string, moreOutput func(*pflag.FlagSet)) []flagGroup {
	return []flagGroup{
		{"Output", func(flags *pflag.FlagSet) {
			flags.StringVarP(&f.output, "output", "o", "", outputHelp+" (default: standard output)")
			moreOutput(flags)
			flags.BoolVar(&f.overwrite, "overwrite", false, "replace an output that exists")
			flags.BoolVar(&f.strict, "strict", false, "fail at the first damaged record")
			flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress, and no summary of a clean run")
		}},
		{"Filters", func(flags *pflag.FlagSet) {
			flags.StringArrayVar(&f.recordTypes, "record-type", nil, "only this `LIST` of record types, such as response,revisit")
			f.filters.register(flags)
		}},
		{"Common Crawl", func(flags *pflag.FlagSet) {
			f.selection.register(flags)
			flags.BoolVar(&f.dryRun, "dry-run", false, "print the files and their size, and read none")
		}},
		{"Network", f.network.register},
		{"Resources", func(flags *pflag.FlagSet) {
			flags.IntVar(&f.workers, "workers", 0, "use `N` cores (default: all)")
			flags.StringVar(&f.tmpDir, "tmp-dir", "", "put temporary files in `DIR` (default: the system's)")
		}},
	}
}

func (f *archiveFlags) narrows() bool { return len(f.recordTypes) > 0 || !f.filters.given.IsZero() }

func (f *archiveFlags) destination(a *app) archive.Output {
	if isStdout(f.output) {
		return archive.Output{Stdout: a.stdout}
	}
	return archive.Output{Name: f.output, Overwrite: f.overwrite}
}

// pass checks the flags, and returns a Pass that lacks only its files.
func (f *archiveFlags) pass(ctx context.Context, a *app) (p *archive.Pass, err error) {
	if f.workers < 0 || max(f.workers, f.network.connections) > engine.MaxWorkers {
		return nil, usage(fmt.Errorf("--workers and --connections must be from 1 to %d", engine.MaxWorkers))
	}
	p = &archive.Pass{
		Workers: cmp.Or(f.workers, runtime.GOMAXPROCS(0)), Connections: f.network.connections, Strict: f.strict,
		OnNotice:  a.console.Notice,
		OnFailure: func(err error) { a.console.Notice(oneLine(err)) },
		OnDamage: func(file string, offset int64, cause string) {
			a.console.Notice(describeDamage(rundir.Damage{File: file, Offset: offset, Cause: cause}))
		},
	}
	if p.Types, err = parseRecordTypes(f.recordTypes); err != nil {
		return nil, usage(err)
	}
	if err := checkTmpDir(f.tmpDir); err != nil {
		return nil, err
	}
	if p.Opener, err = f.network.opener(a, f.tmpDir); err != nil {
		return nil, err
	}
	spec, err := f.filters.spec(ctx, p.Opener.Store)
	if err != nil || spec.IsZero() {
		return p, err
	}
	p.Filter, err = filter.Compile(spec)
	return p, usage(err)
}

var recordTypes = []warc.Type{
	warc.TypeWarcinfo, warc.TypeResponse, warc.TypeResource, warc.TypeRequest,
	warc.TypeMetadata, warc.TypeRevisit, warc.TypeConversion, warc.TypeContinuation,
}

func parseRecordTypes(lists []string) (types []warc.Type, err error) {
	for _, name := range strings.FieldsFunc(strings.ToLower(strings.Join(lists, ",")), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(recordTypes, warc.Type(name)) {
			return nil, fmt.Errorf("--record-type %q is none of %v; for another type use --where", name, recordTypes)
		}
		types = append(types, warc.Type(name))
	}
	if len(lists) > 0 && len(types) == 0 {
		return nil, errors.New("--record-type is empty")
	}
	return types, nil
}

// archiveWork is one command's part in runPass.
type archiveWork struct {
	// outputs are left out of directories and globs.
	outputs []string
	// activity names the progress bar; there is none without it.
	activity string
	do       func(*archive.Pass) error
	// summary returns what follows the counts of files and records. Without
	// it there is no summary.
	summary func(*archive.Counts) []string
}

func (a *app) runPass(ctx context.Context, f *archiveFlags, args []string, work archiveWork) error {
	p, err := f.pass(ctx, a)
	if err != nil {
		return err
	}
	p.Opener.Outputs = work.outputs
	set, err := f.selection.inputs(ctx, p.Opener, args)
	if err != nil {
		return err
	}
	if p.Files = set.Files; f.dryRun {
		return a.dryRun(ctx, p.Opener, set)
	}
	started, stopProgress := time.Now(), func() {}
	if !f.quiet {
		stopProgress = a.console.Track(passProgress(work.activity, &p.Counts, set.Files))
	}
	err = work.do(p)
	stopProgress()
	counts := &p.Counts
	damaged := counts.Damaged.Load()+counts.Digests.Load() > 0
	if work.summary != nil && (!f.quiet || damaged) && (err == nil || counts.Failed.Load() > 0) {
		parts := []string{console.Count(counts.Files.Load(), "file") + " (" + console.Bytes(counts.Bytes.Load()) + ")", console.Count(counts.Records.Load(), "record")}
		a.console.Line(strings.Join(append(parts, work.summary(counts)...), ", ") + " in " + console.Duration(time.Since(started).Seconds()))
		for i, habit := range archive.Habits {
			if n := counts.Habits[i].Load(); n > 0 {
				a.console.Line("allowed by the standard: " + console.Count(n, "file") + " with " + habit)
			}
		}
		if set.PassedOver > 0 {
			a.console.Line("passed over: " + console.Count(int64(set.PassedOver), "other file"))
		}
	}
	if err == nil && damaged {
		return errDamaged
	}
	return err
}

func passProgress(activity string, counts *archive.Counts, files []input.File) func() console.Progress {
	var total int64
	for _, f := range files {
		if total += f.Size; f.Size < 0 {
			total = 0
			break
		}
	}
	return func() console.Progress {
		done := counts.Files.Load() + counts.Skipped.Load() + counts.Failed.Load()
		p := console.Progress{Activity: activity, Done: counts.Bytes.Load(), Bytes: true, Detail: fmt.Sprintf("%d/%d files", done, len(files))}
		if counts.Skipped.Load() == 0 {
			p.Total = total
		}
		return p
	}
}

func damageSummary(c *archive.Counts) string {
	if n := c.Damaged.Load(); n > 0 {
		return "damage in " + console.Count(n, "place")
	}
	return "no damage"
}
