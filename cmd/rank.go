package cmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/rank"
	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) rankCommand() *cobra.Command {
	var f commonFlags
	var options rank.Options
	c := &cobra.Command{
		Use:   "rank DIR",
		Short: "Compute PageRank, degrees and communities from a hostgraph result",
		Long: `Compute PageRank, degrees and communities from a hostgraph result.

DIR is a run directory, a file, glob or directory of rows, or - for standard input.
The rows have the columns host, pagerank, in_degree and out_degree, and come from
the highest rank down. After hostgraph --by url, host holds the URL of a page.
Edges are kept on disk, so memory grows only with nodes.`,
		Example: examples(`warcmill run hostgraph crawl/ -o graph/
warcmill rank graph/ --top 20
warcmill rank graph/ --communities -o communities.csv
warcmill rank graph/ -o ranks.csv && warcmill crawl seeds.txt --priority ranks.csv -o next/`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one result of hostgraph, not %d", len(args))
			}
			return nil
		},
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			a.collectSooner(10)
			started := time.Now()
			graph, err := rank.Run(ctx, env, args[0], options, f.target)
			if err != nil {
				return err
			}
			summary := account.Count(int64(graph.Nodes()), "node") + ", " + graph.Progress().Detail
			if options.Communities {
				summary += ", " + graph.Communities.String()
			}
			env.Inform(summary + since(started))
			return nil
		}),
	}
	addFlags(c,
		group("Graph", func(flags *pflag.FlagSet) {
			flags.StringVar(&options.By, "by", "", "take a URL as this `NODE`: url or host (default: url for a result of hostgraph)")
			flags.BoolVar(&options.Communities, "communities", false, "group closely linked nodes, in the columns community and community_size")
		}),
		group("PageRank", func(flags *pflag.FlagSet) {
			flags.BoolVar(&options.Weighted, "weighted", false, "follow each edge in proportion to its count")
			flags.Float64Var(&options.Damping, "damping", 0.85, "the `CHANCE` of following a link and not jumping anywhere")
			flags.Float64Var(&options.Tolerance, "tolerance", 1e-9, "stop once all ranks together move by less than `X`")
		}),
		group("Output", f.output("write the rows to this `FILE` (default: standard output)"), f.format,
			func(flags *pflag.FlagSet) { flags.IntVar(&options.Top, "top", 0, "only the `N` highest ranks") },
			f.overwrite(overwriteHelp), f.quietly(quietHelp)),
		group("Resources", func(flags *pflag.FlagSet) {
			flags.StringVar(&f.servers().TempDir, "tmp-dir", "", "keep the edges in `DIR`, at 8 bytes each, or more with --communities (default: the system's)")
		}))
	return c
}
