package cmd

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/lookup"
)

// runFlags are those of every command that runs a job.
type runFlags struct {
	selection selectionFlags
	records   recordFlags
	network   networkFlags
	filters   filterFlags
	format    formatFlags
	fleet     fleetFlags

	// finder is set by engineConfig if records are selected.
	finder *lookup.Finder

	config        engine.Config
	memory        byteSize
	tmpDir        string
	quiet, dryRun bool
}

func (f *runFlags) groups() []flagGroup {
	return []flagGroup{
		{"Output", f.registerOutput},
		{"Filters", f.filters.register},
		{"Common Crawl", func(flags *pflag.FlagSet) {
			f.selection.register(flags)
			flags.BoolVar(&f.dryRun, "dry-run", false, "print the files or records and their size, and read none")
		}},
		{"Single records", func(flags *pflag.FlagSet) {
			f.records.index.register(flags)
			f.records.registerLocations(flags)
		}},
		{"Network", f.network.register},
		{"Resources", f.registerResources},
	}
}

func (f *runFlags) registerOutput(flags *pflag.FlagSet) {
	flags.StringVarP(&f.config.Output, "output", "o", "", "a run directory, or one file if the `PATH` ends like a format (default: standard output)")
	f.format.register(flags)
	flags.IntVar(&f.config.Top, "top", 0, "only the `N` largest rows")
	flags.BoolVar(&f.config.Strict, "strict", false, "fail at the first damaged record")
	flags.BoolVar(&f.config.Overwrite, "overwrite", false, "remove what an earlier run wrote to -o, and start afresh")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress, and no summary of a clean run")
}

func (f *runFlags) registerResources(flags *pflag.FlagSet) {
	flags.IntVar(&f.config.Workers, "workers", 0, "use `N` cores (default: all)")
	flags.Var(&f.memory, "memory", "sort within this `SIZE`, and on disk beyond it (default: 256MiB per worker, at least 1GiB)")
	flags.IntVar(&f.config.Partitions, "partitions", 0, "reduce in `N` parts (default: one per 8 files, up to 1000)")
	flags.StringVar(&f.tmpDir, "tmp-dir", "", "put temporary files in `DIR` (default: the system's)")
}

func (f *runFlags) engineConfig(ctx context.Context, a *app) (config engine.Config, err error) {
	config = f.config
	config.Memory, config.Connections = int64(f.memory), f.network.connections
	config.Rate = f.network.rate
	if err := f.fleet.check(config.Output); err != nil {
		return config, usage(err)
	}
	if err := checkTmpDir(f.tmpDir); err != nil {
		return config, err
	}
	if config.Opener, err = f.network.opener(a, f.tmpDir); err != nil {
		return config, err
	}
	if f.records.isSet() {
		f.finder = f.network.finder(a, config.Opener, f.quiet)
	}
	if config.Filter, err = f.filters.spec(ctx, config.Opener.Store); err != nil {
		return config, err
	}
	if isStdout(config.Output) {
		config.Output, config.Stdout = "", a.stdout
		config.Format, config.Table, err = f.format.forStdout(a)
	} else {
		config.Format, config.Table, err = f.format.forFile()
	}
	return config, err
}

func isStdout(output string) bool { return output == "" || output == "-" || output == "/dev/stdout" }

// checkTmpDir finds a typo now, and not at the first spill an hour later.
func checkTmpDir(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return usage(fmt.Errorf("--tmp-dir: %w", err))
	}
	return nil
}
