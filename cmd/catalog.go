package cmd

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

type catalogFlags struct {
	selection selectionFlags
	network   networkFlags
	format    formatFlags
	paths     bool
}

func (a *app) catalogCommand() *cobra.Command {
	var f catalogFlags
	c := &cobra.Command{
		Use:   "catalog [CRAWL]",
		Short: "List Common Crawl's crawls, or the files of one",
		Long: `List Common Crawl's crawls, newest first, or the files of a crawl or of CC-NEWS.

CRAWL is an id such as CC-MAIN-2025-05, latest, last:N, a year, or a list of those.`,
		Example: examples(`warcmill catalog
warcmill catalog latest --kind wet --segments 0-9
warcmill catalog CC-MAIN-2025-05 --sample 0.1% --paths > sample.paths`),
		Args: cobra.MaximumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error { return a.catalog(ctx, &f, args) }),
	}
	addFlags(c, flagGroup{"Output", func(flags *pflag.FlagSet) {
		f.format.register(flags)
		flags.BoolVar(&f.paths, "paths", false, "print only the files, a line each: a listing that other commands take as INPUT")
	}}, flagGroup{"Common Crawl", f.selection.register}, flagGroup{"Network", f.network.register})
	return c
}

func (a *app) catalog(ctx context.Context, f *catalogFlags, args []string) error {
	selection := f.selection.Selection
	switch {
	case len(args) > 0 && selection.Crawl != "":
		return usage(errors.New("give either CRAWL or --crawl, not both"))
	case f.paths && f.format.format != "":
		return usage(errors.New("give either --paths or --format, not both"))
	case len(args) > 0:
		selection.Crawl = args[0]
	}
	if !selection.HasSource() && (f.paths || len(args) > 0 || selection != commoncrawl.Selection{}) {
		return usage(errors.New("name a crawl, or a period with --news, to list its files"))
	}
	_, _, formatErr := f.format.forStdout(a)
	opener, err := f.network.opener(a, "")
	if err = cmp.Or(formatErr, err); err != nil {
		return err
	}
	if !selection.HasSource() {
		return a.listCrawls(ctx, opener.Source(), &f.format)
	}
	result, err := opener.Source().Resolve(ctx, selection)
	if err != nil {
		return err
	}
	if !f.paths {
		return a.listFiles(result, &f.format)
	}
	var lines []byte
	for _, file := range result.Files {
		lines = appendLine(lines, store.Redact(file))
	}
	_, err = a.stdout.Write(lines)
	return err
}

func (a *app) listCrawls(ctx context.Context, source *commoncrawl.Source, format *formatFlags) error {
	crawls, err := source.Crawls(ctx)
	if err != nil {
		return err
	}
	timeCell := func(t time.Time) table.Cell { return table.Cell{Time: t, Null: t.IsZero()} }
	columns := []table.Column{{Name: "id"}, {Name: "name"}, {Name: "from", Type: table.Time}, {Name: "to", Type: table.Time}}
	return format.print(a, columns, func(w table.Writer) error {
		for _, c := range crawls {
			if err := w.Write([]table.Cell{textCell(c.ID), textCell(c.Name), timeCell(c.From), timeCell(c.To)}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *app) listFiles(result *commoncrawl.Result, format *formatFlags) error {
	if a.width > 0 {
		a.width = max(a.width, 300) // an address is no use cut short
	}
	return format.print(a, []table.Column{{Name: "file"}}, func(w table.Writer) error {
		for _, file := range result.Files {
			if err := w.Write([]table.Cell{textCell(store.Redact(file))}); err != nil {
				return err
			}
		}
		return nil
	})
}
