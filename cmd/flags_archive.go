package cmd

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/archive"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/pass"
	"github.com/warcmill/warcmill/warc"
)

// archiveFlags are those of cat, check, filter, convert and index.
type archiveFlags struct {
	commonFlags
	recordTypes []string
}

// groups takes the help text of -o, and a command's own flags for output and resources.
func (f *archiveFlags) groups(outputHelp string, output flagSet, resources ...flagSet) []flagGroup {
	return []flagGroup{
		group("Output", f.output(outputHelp+" (default: standard output)"), output, f.overwrite(overwriteHelp), f.strict(strictHelp), f.skipUnreadable, f.quietly(quietRunHelp)),
		further("Filters", func(flags *pflag.FlagSet) {
			flags.StringArrayVar(&f.recordTypes, "record-type", nil, "only this `LIST` of record types, such as response,revisit")
		}, f.filters),
		further("Common Crawl", f.crawlFiles, f.dry("print the files and their size, and read none")),
		further("Network", f.network),
		further("Resources", append([]flagSet{f.workers, f.tmpDir}, resources...)...),
	}
}

func (f *archiveFlags) narrows() bool { return len(f.recordTypes) > 0 || !f.request.Filter.IsZero() }

var recordTypes = []warc.Type{
	warc.TypeWarcinfo, warc.TypeResponse, warc.TypeResource, warc.TypeRequest,
	warc.TypeMetadata, warc.TypeRevisit, warc.TypeConversion, warc.TypeContinuation,
}

func parseRecordTypes(lists []string) (types []warc.Type, err error) {
	for _, name := range strings.FieldsFunc(strings.ToLower(strings.Join(lists, ",")), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(recordTypes, warc.Type(name)) {
			return nil, account.Usagef("--record-type %q is none of %v; for another type use --where", name, recordTypes)
		}
		types = append(types, warc.Type(name))
	}
	if len(lists) > 0 && len(types) == 0 {
		return nil, account.Usagef("--record-type is empty")
	}
	return types, nil
}

// archiveWork is one command's part in runPass.
type archiveWork struct {
	activity string
	do       func(*pass.Pass) error
	// summary returns what follows the counts of files and records. Without
	// it there is no summary.
	summary func(*account.Counters) []string
}

func (a *app) runPass(ctx context.Context, env *input.Env, f *archiveFlags, paths []string, work archiveWork) error {
	types, err := parseRecordTypes(f.recordTypes)
	if err != nil {
		return err
	}
	f.request.Paths = paths
	set, err := f.request.Resolve(ctx, env)
	if err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRun(ctx, env, set)
	}
	started := time.Now()
	p := &pass.Pass{Env: env, Set: set, Types: types, Activity: work.activity}
	err = work.do(p)
	counters := &p.Counters
	damaged := counters.Damaged+counters.Job[archive.FaultDigest] > 0 || len(p.Unreadable) > 0
	finished := err == nil || account.IsPartial(err) && len(set.Files) > 1
	if work.summary != nil && finished && (!f.quiet || damaged) {
		a.console.Line(strings.Join(append(describeRead(counters), work.summary(counters)...), ", ") + since(started))
		for _, habit := range archive.Habits {
			if n := counters.Job[habit]; n > 0 {
				a.console.Line("allowed by the standard: " + account.Count(n, "file") + " with " + habit)
			}
		}
		if n := len(p.Unreadable); n > 0 {
			a.console.Line("passed over: " + account.Count(int64(n), "unreadable file"))
		}
		if set.PassedOver > 0 {
			a.console.Line("passed over: " + account.Count(int64(set.PassedOver), "other file"))
		}
	}
	if err == nil && damaged {
		return errDamaged
	}
	return err
}
