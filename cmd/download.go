package cmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) downloadCommand() *cobra.Command {
	var f commonFlags
	c := &cobra.Command{
		Use:   "download [LISTING...] -o DIR",
		Short: "Mirror Common Crawl files",
		Long: `Mirror Common Crawl files into a tree that --data-url accepts.

The files are those of --crawl or --news, or of *.paths[.gz] listings and URLs. A
file has its name only once it is whole and checked. Repeat the command to resume;
that also fetches again any file in the mirror that is damaged.`,
		Example: examples(`warcmill download --crawl CC-MAIN-2025-05 --kind wet --segments 0 --dry-run
warcmill download --crawl CC-MAIN-2025-05 --kind wet --segments 0 -o mirror
warcmill download sample.paths -o s3://mine/mirror`),
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error { return a.download(ctx, env, &f, args) }),
	}
	addFlags(c,
		group("Output", f.output("the mirror: a `DIR` or an s3:// URL"), f.dry("print the files and their size, and fetch none"), f.quietly(quietHelp)),
		group("Common Crawl", f.crawlFiles),
		further("Network", f.network))
	return c
}

func (a *app) download(ctx context.Context, env *input.Env, f *commonFlags, paths []string) error {
	switch {
	case !f.request.Files.HasSource() && len(paths) == 0:
		return account.Usagef("nothing to download: give --crawl, --news or a listing")
	case f.target.Name == "" && !f.dryRun:
		return account.Usagef("name the mirror's directory with -o")
	}
	if f.dryRun {
		f.request.Paths = paths
		set, err := f.request.Resolve(ctx, env)
		if err != nil {
			return err
		}
		return a.dryRun(ctx, env, set)
	}
	started := time.Now()
	counts, err := f.client.Download(forLibrary(ctx, env), f.files, f.target.Name, paths...)
	if counts.Fetched+counts.Kept > 0 {
		env.Inform(fmt.Sprintf("%s (%s) fetched%s, %d already there", account.Count(int64(counts.Fetched), "file"), account.Bytes(counts.Bytes), since(started), counts.Kept))
	}
	return err
}
