package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/archive"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/pass"
)

func (a *app) checkCommand() *cobra.Command {
	var f archiveFlags
	c := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Verify the framing, fields and digests of archives",
		Long: `Verify the framing, fields and digests of archives, and print a row for each fault.

A fault's kind is damage, digest or deviation. The first two give exit code 3.
A deviation, such as a missing field or odd line ends, loses nothing and gives 0.

` + inputHelp,
		Example: examples(`warcmill check crawl.warc.gz
warcmill check s3://bucket/crawl/ -o faults.csv`),
		RunE: a.action(&f.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
			if _, _, err := f.target.RowFormat(); err != nil {
				return err
			}
			return a.runPass(ctx, env, &f, args, archiveWork{
				activity: "checking",
				do:       func(p *pass.Pass) error { return archive.Check(ctx, p, f.target) },
				summary: func(c *account.Counters) []string {
					return []string{describeDamaged(c), account.Count(c.Job[archive.FaultDigest], "wrong digest"), account.Count(c.Job[archive.FaultDeviation], "deviation")}
				},
			})
		}),
	}
	addFlags(c, f.groups("write the rows to this `FILE`", f.format)...)
	return c
}
