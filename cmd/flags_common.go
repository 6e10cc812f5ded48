package cmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/table/output"
)

// commonFlags mean the same in every command. Each command registers those that it has.
type commonFlags struct {
	// Servers and input are chosen in the library's types, so that it has every such flag.
	client *commoncrawl.Client
	files  commoncrawl.Files
	chosen commoncrawl.Query
	// request is what those come to, once the flags are parsed.
	request input.Request

	env           input.Options
	target        output.Target
	quiet, dryRun bool
}

// servers returns the client, which the copies of f share.
func (f *commonFlags) servers() *commoncrawl.Client {
	f.client = cmp.Or(f.client, new(commoncrawl.Client))
	return f.client
}

// choose fills in the request.
func (f *commonFlags) choose() {
	input.Choose(&f.request, f.files)
	input.Choose(&f.request, f.chosen)
}

// forLibrary gives a call of a public package the console and the streams of env.
func forLibrary(ctx context.Context, env *input.Env) context.Context {
	return input.WithOptions(ctx, env.Options)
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
		f.choose()
		_, lacksStdin := a.stdin.(noInput)
		f.request.OrStdin = !lacksStdin
		input.UseClient(&f.env, f.servers())
		f.env.Stdin = a.stdin
		a.console.Quiet = f.quiet
		f.env.Observer = a.console
		f.env.OnListLoaded = a.allowForLists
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
	flags.StringVar(&f.servers().DataURL, "data-url", "", "Common Crawl's files: an HTTPS or hf:// `URL`, s3://commoncrawl or a local mirror (also WARCMILL_DATA_URL)")
	flags.StringVar(&f.servers().IndexURL, "index-url", "", "the index server's `URL` (also WARCMILL_INDEX_URL)")
	flags.Float64Var(&f.servers().Rate, "rate", 0, "at most `N` requests per second (default: polite to Common Crawl, else no limit)")
	f.connections(flags)
}

func (f *commonFlags) connections(flags *pflag.FlagSet) {
	flags.IntVar(&f.servers().Connections, "connections", 0, "read `N` remote files at once (default: 4 per worker, and 10 from Common Crawl over HTTPS)")
}

func (f *commonFlags) workers(flags *pflag.FlagSet) {
	flags.IntVar(&f.env.Workers, "workers", 0, "use `N` cores (default: all)")
}

func (f *commonFlags) tmpDir(flags *pflag.FlagSet) {
	flags.StringVar(&f.servers().TempDir, "tmp-dir", "", "put temporary files in `DIR` (default: the system's)")
}
