package cmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/command/diff"
	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) diffCommand() *cobra.Command {
	var f commonFlags
	var options diff.Options
	c := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two results, indexes or crawls",
		Long: `Compare two results, indexes or crawls, and write a row for each difference.

OLD and NEW are ROWS, indexes, directories of 'warcmill crawl', or ids of Common
Crawl's crawls. Of an index, the newest capture of each URL is compared by its
status and digest.

The column change is added, removed or changed. A changed row lists the columns
that differ in changed, and has the earlier values in old_NAME. Locations, record
ids and capture dates are not differences. The exit code is 0 with or without any.

` + rowsHelp,
		Example: examples(`warcmill diff contacts-may/ contacts-june/
warcmill diff may/ june/ --where 'change == "changed"' -o changed.csv
warcmill diff CC-MAIN-2024-51 CC-MAIN-2025-05 --url '*.example.com'
warcmill diff old.csv new.parquet --key shop,sku --compare price`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("name two things to compare, not %d", len(args))
			}
			return nil
		},
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			a.collectSooner(25)
			started := time.Now()
			f.request.Paths = args
			s, err := diff.Run(ctx, env, f.request, options, f.target)
			if err != nil {
				return err
			}
			env.Inform(describeRoles(&s))
			return a.endWith(env, s.Damaged, fmt.Sprintf("%s added, %s removed, %s changed, %s unchanged%s",
				humanize.Comma(s.Added), humanize.Comma(s.Removed), humanize.Comma(s.Changed), humanize.Comma(s.Same), since(started)))
		}),
	}
	addFlags(c,
		group("Comparing", func(flags *pflag.FlagSet) {
			flags.StringArrayVar(&options.Key, "key", nil, "the `LIST` of columns that say which row is which (default: by the job, else url, id or all)")
			flags.StringArrayVar(&options.Compare, "compare", nil, "compare only this `LIST` of columns")
			flags.StringArrayVar(&options.Ignore, "ignore", nil, "do not compare this `LIST` of columns")
		}),
		group("Output", f.output("write the rows to this `FILE` (default: standard output)"), f.format,
			whereFlag(&options.Where, "only the differences for which `EXPR` holds, such as 'change == \"added\"'"),
			func(flags *pflag.FlagSet) {
				flags.Int64Var(&options.Limit, "limit", 0, "only the first `N` differences; the summary counts all")
			},
			f.overwrite(overwriteHelp), f.strict(strictRowHelp), f.quietly(quietRunHelp)),
		further("Of indexes and crawls",
			func(flags *pflag.FlagSet) {
				flags.StringArrayVar(&f.chosen.Indexes, "index", nil, "also look for the originals of revisits in the index or crawl at this `PATH`")
			},
			only(f.query, "url", "urls", "match", "via"), only(f.conditions, "domain", "exclude-domain", "exclude-url"), f.lists, f.network),
		further("Resources", memoryFlag(&options.Memory), f.tmpDir))
	return c
}

// only registers some of a set's flags.
func only(set flagSet, names ...string) flagSet {
	return func(flags *pflag.FlagSet) {
		all := &pflag.FlagSet{}
		set(all)
		for _, name := range names {
			if flag := all.Lookup(name); flag != nil {
				flags.AddFlag(flag)
			}
		}
	}
}

func describeRoles(s *diff.Summary) string {
	list := func(names []string) string {
		if len(names) == 0 {
			return "none"
		}
		return strings.Join(names, ", ")
	}
	text := "key: " + list(s.Key) + "; compared: " + list(s.Compared)
	if len(s.NotCompared) > 0 && !s.IsOfCaptures {
		text += "; not compared: " + list(s.NotCompared)
	}
	return text
}
