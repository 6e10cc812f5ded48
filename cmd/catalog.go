package cmd

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

func (a *app) catalogCommand() *cobra.Command {
	var f commonFlags
	var paths bool
	c := &cobra.Command{
		Use:   "catalog [CRAWL]",
		Short: "List Common Crawl's crawls, or the files of one",
		Long: `List Common Crawl's crawls, newest first, or the files of a crawl or of CC-NEWS.

CRAWL is an id such as CC-MAIN-2025-05, latest, last:N, a year, or a list of those.`,
		Example: examples(`warcmill catalog
warcmill catalog latest --kind wet --segments 0-9
warcmill catalog CC-MAIN-2025-05 --sample 0.1% --paths > sample.paths`),
		Args: cobra.MaximumNArgs(1),
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			return a.catalog(forLibrary(ctx, env), &f, paths, args)
		}),
	}
	addFlags(c,
		group("Output", f.format, boolFlag(&paths, "paths", "print only the files, a line each: a listing that other commands take as INPUT")),
		group("Common Crawl", f.crawlFiles),
		further("Network", f.network))
	return c
}

func (a *app) catalog(ctx context.Context, f *commonFlags, paths bool, args []string) error {
	selection := f.files
	switch {
	case len(args) > 0 && selection.Crawl != "":
		return account.Usagef("give either CRAWL or --crawl, not both")
	case paths && f.target.Format != "":
		return account.Usagef("give either --paths or --format, not both")
	case paths && f.wantsRows():
		return account.Usagef("give either --paths or --fields, not both")
	case len(args) > 0:
		selection.Crawl = args[0]
	}
	listsCrawls := selection.Crawl == "" && selection.News == ""
	if listsCrawls && (paths || len(args) > 0 || selection != commoncrawl.Files{}) {
		return account.Usagef("name a crawl, or a period with --news, to list its files")
	}
	if _, _, err := f.target.RowFormat(); err != nil {
		return err
	}
	if listsCrawls {
		return listCrawls(ctx, f)
	}
	files, err := f.client.Files(ctx, selection)
	if err != nil {
		return err
	}
	if !paths {
		return listFiles(ctx, files, f)
	}
	var lines []byte
	for _, file := range files {
		lines = appendLine(lines, store.Redact(file))
	}
	_, err = a.stdout.Write(lines)
	return err
}

func listCrawls(ctx context.Context, f *commonFlags) error {
	crawls, err := f.client.Crawls(ctx)
	if err != nil {
		return err
	}
	timeCell := func(t time.Time) table.Cell { return table.Cell{Time: t, Null: t.IsZero()} }
	columns := []table.Column{{Name: "id"}, {Name: "name"}, {Name: "from", Type: table.Time}, {Name: "to", Type: table.Time}}
	return f.printRows(ctx, columns, func(w table.Writer) error {
		for _, c := range crawls {
			if err := w.Write([]table.Cell{textCell(c.ID), textCell(c.Name), timeCell(c.From), timeCell(c.To)}); err != nil {
				return err
			}
		}
		return nil
	})
}

func listFiles(ctx context.Context, files []string, f *commonFlags) error {
	if f.target.IsTerminal() {
		f.target.Width = max(f.target.Width, 300) // An address is no use cut short.
	}
	return f.printRows(ctx, []table.Column{{Name: "file"}}, func(w table.Writer) error {
		for _, file := range files {
			if err := w.Write([]table.Cell{textCell(store.Redact(file))}); err != nil {
				return err
			}
		}
		return nil
	})
}
