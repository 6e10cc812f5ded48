package cmd

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export"
	"github.com/warcmill/warcmill/internal/input"
)

const rowsHelp = `ROWS is a complete run directory or export, or files of JSONL, Parquet, Arrow, CSV
or TSV: a name, a directory, a glob, a URL, or - for standard input.`

func (a *app) exportCommand() *cobra.Command {
	var f commonFlags
	var options export.Options
	c := &cobra.Command{
		Use:   "export ROWS...",
		Short: "Print, filter, convert, join, partition or load results",
		Long: `Print, filter, convert, join or partition results. Rows keep their order, types
and nulls.

` + rowsHelp + `

With --partition-by or --part-size, -o names a directory of parts in Hive's layout,
which is complete once it has _SUCCESS.

-o may also be postgres://USER@HOST/DATABASE, with --table, or
opensearch+https://HOST/INDEX. Repeating such a command leaves each row there once.
Passwords are read from PGPASSWORD, ~/.pgpass and WARCMILL_OPENSEARCH_PASSWORD too.`,
		Example: examples(`warcmill export anchors/ --where 'count >= 100' --limit 20
warcmill export text/ --lang de --fields url,text -o german.parquet
warcmill export corpus/ --fields url,text -o corpus.jsonl.gz
warcmill export text/ --partition-by language,tld --part-size 500MB --format parquet -o s3://mine/text
warcmill export text/ -o postgres://me@localhost/crawl --table pages
warcmill diff may/ june/ | warcmill export - --id url -o opensearch+http://localhost:9200/pages`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a result, files of rows, or - for standard input")
			}
			return nil
		},
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			if len(options.PartitionBy) > 0 {
				a.collectSooner(25)
			}
			started := time.Now()
			f.request.Paths = args
			summary, err := export.Run(ctx, env, f.request, options, f.target)
			if err != nil {
				return err
			}
			text := describeExport(&summary) + since(started)
			if summary.Limited {
				text += "; " + stoppedAtLimit
			}
			if summary.Loaded != nil && summary.Loaded.Refused > 0 && summary.Damaged == 0 {
				a.console.Line(text)
				return errDamaged
			}
			return a.endWith(env, summary.Damaged, text)
		}),
	}
	addFlags(c,
		group("Output", f.output("write to this `TARGET`, a file, a directory or the URL of a database (default: standard output)"), f.format,
			func(flags *pflag.FlagSet) {
				flags.Int64Var(&options.Limit, "limit", 0, "only the first `N` rows that pass the filters")
				flags.StringArrayVar(&options.PartitionBy, "partition-by", nil,
					"a directory for each value of this `LIST` of keys: columns, domain, host, tld, scheme, year, month, day, or NAME=EXPR")
				flags.Var((*byteSize)(&options.PartSize), "part-size", "start a new part at about this `SIZE`, as stored")
			},
			f.overwrite("replace a file, an earlier export, or all rows of a table or index"),
			f.strict("fail at the first damaged or refused row"), f.quietly(quietRunHelp)),
		further("Databases", func(flags *pflag.FlagSet) {
			flags.StringVar(&options.Table, "table", "", "load into this `TABLE` of PostgreSQL, or SCHEMA.TABLE")
			flags.StringArrayVar(&options.ID, "id", nil, "update rows in place by this `LIST` of columns; the rows of a diff also delete")
			flags.StringVar(&options.Changes, "changes", "", "`HOW` --id takes the column change: apply (default for a diff), or store it like any other")
			singleValues(flags, "table", "changes")
		}),
		further("Filters", whereFlag(&f.chosen.Filter.Where, "only rows for which `EXPR` holds, such as 'count > 10 && tld == \"de\"'")),
		group("Filters on the columns url, date, status, mime and language", f.filters),
		further("Network", only(f.network, "rate", "connections")),
		further("Resources", memoryFlag(&options.Memory), f.tmpDir))
	return c
}

// refuseDatabase keeps every other command from taking the address of a server for a
// path, and from printing its password.
func refuseDatabase(c *cobra.Command) error {
	output := c.Flags().Lookup("output")
	if output == nil || c.CommandPath() == c.Root().Name()+" export" {
		return nil
	}
	if server := export.ServerOf(output.Value.String()); server != "" {
		return account.Usagef("only export writes to %s; write the rows to a directory or a file, and load that with 'warcmill export'", server)
	}
	return nil
}

const strictRowHelp = "fail at the first damaged row"

func whereFlag(where *string, help string) flagSet {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(where, "where", "", help)
		singleValues(flags, "where")
	}
}

func memoryFlag(memory *int64) flagSet {
	return func(flags *pflag.FlagSet) {
		flags.Var((*byteSize)(memory), "memory", "sort within this `SIZE`, and on disk beyond it (default: 256MiB)")
	}
}

// endWith prints a summary, which --quiet hides unless damage was passed over.
func (a *app) endWith(env *input.Env, damaged int64, summary string) error {
	if damaged == 0 {
		env.Inform(summary)
		return nil
	}
	a.console.Line(summary + "; damage in " + account.Count(damaged, "place"))
	return errDamaged
}

func describeExport(s *export.Summary) string {
	parts := []string{account.Count(s.Rows, "row") + " from " + account.Count(s.Files, "file")}
	if s.Partitions > 0 {
		parts = append(parts, account.Count(s.Partitions, "partition"))
	}
	if s.Parts > 0 {
		parts = append(parts, account.Count(s.Parts, "part"))
	}
	if s.Loaded != nil {
		parts = append(parts, describeLoaded(s.Loaded)...)
	}
	if len(s.Skipped) > 0 {
		parts = append(parts, "skipped "+account.Counts(s.Skipped))
	}
	return strings.Join(parts, ", ")
}

func describeLoaded(l *export.Loaded) []string {
	parts := []string{humanize.Comma(l.Written) + " loaded"}
	for _, count := range []struct {
		rows int64
		what string
	}{{l.Mended, "of them mended"}, {l.Present, "already there"}, {l.Deleted, "deleted"}, {l.Refused, "refused"}} {
		if count.rows > 0 {
			parts = append(parts, humanize.Comma(count.rows)+" "+count.what)
		}
	}
	return parts
}
