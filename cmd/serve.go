package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/command/serve"
	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) serveCommand() *cobra.Command {
	var f commonFlags
	var options serve.Options
	c := &cobra.Command{
		Use:   "serve DIR...",
		Short: "Search indexes, and look at runs and crawls, in a browser",
		Long: `Search indexes, and look at runs and crawls, in a browser. It prints its address,
changes nothing, and ends on Ctrl-C. Every page is also JSON, below /api.

DIR is what fulltext, another job or a crawl was given as -o, on disk or in S3,
finished or not. A page's headers and HTML come from its archive, which is opened
only below a crawl among DIR, or below --archives.`,
		Example: examples(`warcmill serve index/ crawl/
warcmill serve index/ --archives warcs/ --ranks ranks.csv
warcmill serve s3://mine/index --archives https://data.commoncrawl.org
curl 'http://127.0.0.1:8420/api/dirs/index/search?q=rye'`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the directory of an index, a run or a crawl")
			}
			return nil
		},
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			options.Dirs = args
			return serve.Run(ctx, env, options, func(address string) error {
				_, err := fmt.Fprintln(a.stdout, address)
				env.Inform("open that address in a browser; Ctrl-C ends the server")
				return err
			})
		}),
	}
	addFlags(c,
		group("Pages", func(flags *pflag.FlagSet) {
			flags.StringArrayVar(&options.Archives, "archives", nil, "also open the archives below this `DIR` or URL; repeat it for several")
			flags.StringVar(&options.Ranks, "ranks", "", "prefer the hosts or URLs that rank high in this `FILE`, a result of rank")
		}),
		group("Server", func(flags *pflag.FlagSet) {
			flags.StringVar(&options.Listen, "listen", serve.DefaultAddress, "listen at this `ADDRESS`, HOST:PORT or only a port; port 0 takes a free one")
			flags.StringArrayVar(&options.Hosts, "allow-host", nil, "answer under this `NAME` too, beside localhost and IP addresses; repeat it for several")
		}, f.quietly("print only the address, and warnings")))
	return c
}
