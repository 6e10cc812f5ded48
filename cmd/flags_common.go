package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/table/output"
)

// commonFlags mean the same in every command. Each command registers those that it has.
type commonFlags struct {
	env           input.Options
	request       input.Request
	target        output.Target
	quiet, dryRun bool
}

// action makes a command's RunE, which gets the environment that the flags describe.
func (a *app) action(f *commonFlags, do func(ctx context.Context, env *input.Env, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		if err := refuseDatabase(c); err != nil {
			return actionError{err}
		}
		if f.target.Name == "-" || f.target.Name == "/dev/stdout" {
			f.target.Name = ""
		}
		f.target.Stdout = a.stdout
		f.target.Width = a.width
		f.target.Advise = a.console.Advise
		f.request.OrStdin = true
		f.env.Stdin = a.stdin
		a.console.Quiet = f.quiet
		f.env.Observer = a.console
		f.env.OnListLoaded = allowForLists
		env, err := input.NewEnv(f.env)
		if err == nil {
			err = f.request.ProtectBlocklists(f.target.Name)
		}
		if err == nil {
			err = do(c.Context(), env, args)
		}
		if err != nil {
			return actionError{err}
		}
		return nil
	}
}

// Where a flag's help differs between commands, its method takes that.

func (f *commonFlags) output(help string) flagSet {
	return func(flags *pflag.FlagSet) { flags.StringVarP(&f.target.Name, "output", "o", "", help) }
}

func (f *commonFlags) overwrite(help string) flagSet {
	return boolFlag(&f.target.Overwrite, "overwrite", help)
}
func (f *commonFlags) strict(help string) flagSet { return boolFlag(&f.env.Strict, "strict", help) }
func (f *commonFlags) dry(help string) flagSet    { return boolFlag(&f.dryRun, "dry-run", help) }

func (f *commonFlags) skipUnreadable(flags *pflag.FlagSet) {
	flags.BoolVar(&f.env.SkipUnreadable, "skip-unreadable", false, "name a file that cannot be read and finish without it, with exit 3")
}

func (f *commonFlags) quietly(help string) flagSet {
	return func(flags *pflag.FlagSet) { flags.BoolVarP(&f.quiet, "quiet", "q", false, help) }
}

const (
	overwriteHelp = "replace an output that exists"
	strictHelp    = "fail at the first damaged record"
	quietHelp     = "print no progress and no summary"
	quietRunHelp  = "print no progress, and no summary of a clean run"
)

func (f *commonFlags) format(flags *pflag.FlagSet) {
	f.formatAmong("table (default on a terminal), jsonl (default elsewhere), csv, tsv, parquet or arrow")(flags)
}

func (f *commonFlags) formatAmong(choices string) flagSet {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(&f.target.Format, "format", "", "the `FORMAT` of rows: "+choices)
		flags.StringArrayVar(&f.target.Fields, "fields", nil, "only this `LIST` of columns, in its order")
		flags.BoolVar(&f.target.RawCells, "raw-cells", false, "leave spreadsheet formulas and control characters in CSV and TSV cells")
	}
}

// wantsRows is for a command that prints something else unless rows are asked for.
func (f *commonFlags) wantsRows() bool { return f.target.Format != "" || len(f.target.Fields) > 0 }

func (f *commonFlags) network(flags *pflag.FlagSet) {
	flags.StringVar(&f.env.DataURL, "data-url", "", "Common Crawl's files: an HTTPS or hf:// `URL`, s3://commoncrawl or a local mirror (also WARCMILL_DATA_URL)")
	flags.StringVar(&f.env.IndexURL, "index-url", "", "the index server's `URL` (also WARCMILL_INDEX_URL)")
	flags.Float64Var(&f.env.Rate, "rate", 0, "at most `N` requests per second (default: polite to Common Crawl, else no limit)")
	f.connections(flags)
}

func (f *commonFlags) connections(flags *pflag.FlagSet) {
	flags.IntVar(&f.env.Connections, "connections", 0, "read `N` remote files at once (default: 4 per worker, and 10 from Common Crawl over HTTPS)")
}

func (f *commonFlags) workers(flags *pflag.FlagSet) {
	flags.IntVar(&f.env.Workers, "workers", 0, "use `N` cores (default: all)")
}

func (f *commonFlags) tmpDir(flags *pflag.FlagSet) {
	flags.StringVar(&f.env.TmpDir, "tmp-dir", "", "put temporary files in `DIR` (default: the system's)")
}
