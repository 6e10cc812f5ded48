package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/rank"
	"github.com/warcmill/warcmill/internal/table"
)

type rankFlags struct {
	options rank.Options
	format  formatFlags

	output           string
	top              int
	overwrite, quiet bool
}

func (a *app) rankCommand() *cobra.Command {
	var f rankFlags
	c := &cobra.Command{
		Use:   "rank DIR",
		Short: "Compute PageRank and degrees from a hostgraph result",
		Long: `Compute PageRank and degrees from a hostgraph result.

DIR is a run directory, a single file in any format, or - for standard input.
The rows have the columns host, pagerank, in_degree and out_degree, and come from
the highest rank down. Edges are kept on disk, so memory grows only with nodes.`,
		Example: examples(`warcmill run hostgraph crawl/ -o graph/
warcmill rank graph/ --top 20
warcmill rank graph/ -o ranks.csv && warcmill crawl seeds.txt --priority ranks.csv -o next/`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one result of hostgraph, not %d", len(args))
			}
			return nil
		},
		RunE: action(func(ctx context.Context, args []string) error { return a.rank(ctx, &f, args[0]) }),
	}
	addFlags(c,
		flagGroup{"PageRank", func(flags *pflag.FlagSet) {
			flags.BoolVar(&f.options.Weighted, "weighted", false, "follow each edge in proportion to its count")
			flags.Float64Var(&f.options.Damping, "damping", 0.85, "the `CHANCE` of following a link and not jumping anywhere")
			flags.Float64Var(&f.options.Tolerance, "tolerance", 1e-9, "stop once all ranks together move by less than `X`")
		}},
		flagGroup{"Output", func(flags *pflag.FlagSet) {
			flags.StringVarP(&f.output, "output", "o", "", "write the rows to this `FILE` (default: standard output)")
			f.format.register(flags)
			flags.IntVar(&f.top, "top", 0, "only the `N` highest ranks")
			flags.BoolVar(&f.overwrite, "overwrite", false, "replace an output that exists")
			flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress and no summary")
		}},
		flagGroup{"Resources", func(flags *pflag.FlagSet) {
			flags.StringVar(&f.options.TmpDir, "tmp-dir", "", "keep the edges in `DIR`, at 8 bytes each (default: the system's)")
		}})
	return c
}

// destination returns where the rows go, and in what format.
func (f *rankFlags) destination(a *app) (archive.Output, table.Format, table.Options, error) {
	format, options, err := f.format.forOutput(a, f.output)
	if isStdout(f.output) {
		return archive.Output{Stdout: a.stdout}, format, options, err
	}
	return archive.Output{Name: f.output, Overwrite: f.overwrite}, format, options, err
}

func (a *app) rank(ctx context.Context, f *rankFlags, name string) error {
	out, format, options, err := f.destination(a)
	if f.top < 0 {
		err = usage(errors.New("--top must be positive"))
	}
	if err := errors.Join(err, usage(f.options.Check()), checkTmpDir(f.options.TmpDir)); err != nil {
		return err
	}
	opener, err := new(networkFlags).opener(a, f.options.TmpDir)
	if err != nil {
		return err
	}
	result, err := rank.FindEdges(ctx, opener, name)
	if err != nil {
		return err
	}
	if m := result.Manifest; m != nil && len(m.Damage) > 0 {
		a.console.Notice("the run that made this graph passed over damaged input; its manifest says where")
	}
	graph, err := rank.New(f.options)
	if err != nil {
		return err
	}
	defer graph.Close()
	collectSooner(10)
	started := time.Now()
	err = (&archive.Pass{Opener: opener, Files: result.Files}).WriteTo(ctx, out, func(dst io.Writer) error {
		if !f.quiet {
			defer a.console.Track(func() console.Progress {
				return console.Progress{Activity: "ranking", Detail: rankProgress(graph)}
			})()
		}
		err := result.Read(ctx, func(from, to []byte, count int64) error { return graph.Add(ctx, from, to, count) })
		if err != nil {
			return err
		}
		w, err := table.NewWriter(dst, format, rank.Columns, options)
		if err != nil {
			return err
		}
		if err := graph.Write(ctx, w, f.top); err != nil {
			return err
		}
		return w.Close()
	})
	if err == nil && !f.quiet {
		a.console.Line(console.Count(int64(graph.Nodes()), "node") + ", " + rankProgress(graph) + " in " + console.Duration(time.Since(started).Seconds()))
	}
	return err
}

func rankProgress(g *rank.Graph) string {
	return console.Count(g.Edges.Load(), "edge") + ", " + console.Count(g.Iterations.Load(), "iteration")
}
