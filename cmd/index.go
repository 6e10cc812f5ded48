package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/index"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/pass"
)

func (a *app) indexCommand() *cobra.Command {
	var f archiveFlags
	var options index.Options
	c := &cobra.Command{
		Use:   "index [INPUT...]",
		Short: "Build the URL index of archives",
		Long: `Build the URL index of archives: a sorted line for each response, revisit and
resource, in the CDXJ that Common Crawl writes. "query --index" searches it.

` + inputHelp,
		Example: examples(`warcmill index crawl/ -o crawl.cdxj
warcmill index crawl.warc.gz --format cdx11 --basename
warcmill index s3://bucket/crawl/ --zipnum s3://bucket/index`),
		RunE: a.action(&f.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
			options.Target = f.target
			if err := options.Check(); err != nil {
				return err
			}
			return a.runPass(ctx, env, &f, args, archiveWork{
				activity: "indexing",
				do:       func(p *pass.Pass) error { return index.Build(ctx, p, options) },
				summary: func(c *account.Counters) []string {
					return []string{account.Count(c.Rows, "capture"), describeDamaged(c)}
				},
			})
		}),
	}
	addFlags(c, f.groups("write the index to this `FILE`", func(flags *pflag.FlagSet) {
		f.formatAmong("cdxj (default), cdx11, table, jsonl, csv, tsv, parquet or arrow")(flags)
		flags.StringVar(&options.ZipNum, "zipnum", "", "write cluster.idx and compressed shards to `DIR`, in place of one file")
		flags.IntVar(&options.BlockLines, "block-lines", 0, "put `N` lines in a ZipNum block (default: 3000)")
		flags.BoolVar(&options.BaseNames, "basename", false, "name archives without their directories, as pywb expects")
	}, func(flags *pflag.FlagSet) {
		flags.Var((*byteSize)(&options.Memory), "memory", "sort within this `SIZE`, and on disk beyond it (default: 256MiB)")
	})...)
	return c
}
