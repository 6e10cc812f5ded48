package cmd

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/index"
	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) queryCommand() *cobra.Command {
	var f commonFlags
	var countOnly bool
	c := &cobra.Command{
		Use:   "query [PATTERN...]",
		Short: "Search the URL index of Common Crawl, or your own",
		Long: `Search the URL index of Common Crawl, or your own, and print the captures in
order of URL key and time.

Exit code 0 means that the answer is complete, even if it is empty. A part of the
index that could not be read is named, and gives 1.

` + patternHelp,
		Example: examples(`warcmill query '*.example.com' --status 200 --latest
warcmill query --urls urls.csv --crawl 2025 -o captures.parquet
warcmill query '*.is' --mime pdf --count
warcmill query 'example.com/docs/*' --index crawl.cdxj`),
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			started := time.Now()
			f.request.Query.Patterns = append(args, f.request.Query.Patterns...)
			counters, err := index.Query(ctx, env, f.request, f.target, countOnly)
			if err != nil {
				return err
			}
			found := "no captures"
			if counters.Rows > 0 {
				found = account.Count(counters.Rows, "capture")
			}
			if counters.Damaged > 0 {
				a.console.Line(found + ", and " + account.Count(counters.Damaged, "damaged line") + " passed over")
				return errDamaged
			}
			if n := counters.Job[index.UnjudgedOrphans]; n > 0 {
				a.console.Line(found + ", with " + account.Count(n, "revisit") + " that the filters could not judge")
				return errDamaged
			}
			env.Inform(found + since(started))
			return nil
		}),
	}
	addFlags(c,
		group("Index", f.crawlToSearch, f.query),
		group("Output", f.output("write the rows to this `FILE` (default: standard output)"),
			f.formatAmong("table (default on a terminal), jsonl (default elsewhere), cdxj, cdx11, csv, tsv, parquet or arrow"),
			boolFlag(&countOnly, "count", "print only the number of captures"), f.overwrite(overwriteHelp),
			f.strict("fail at the first damaged line or unread part of the index"), f.quietly("print no progress, and no summary of a complete answer")),
		further("Filters", f.filters),
		further("Network", f.network),
		further("Resources", f.tmpDir))
	return c
}
