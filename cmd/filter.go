package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) filterCommand() *cobra.Command {
	var f convertFlags
	c := &cobra.Command{
		Use:   "filter [INPUT...]",
		Short: "Copy chosen records to a new archive",
		Long: `Copy chosen records to a new archive, byte for byte.

The filters judge responses. A capture's request and metadata records go with its
response, and warcinfo records stay. --record-type then picks among all of those.

` + archiveOutputHelp + "\n\n" + inputHelp,
		Example: examples(`warcmill filter crawl/ --domain example.com -o example.warc.gz
warcmill filter crawl.warc.gz --record-type response --mime pdf -o pdfs.warc.gz
warcmill filter --crawl CC-MAIN-2025-05 --segments 0 --lang cy -o welsh/`),
		RunE: action(func(ctx context.Context, args []string) error {
			if !f.narrows() {
				return usage(errors.New("give --record-type or a filter such as --domain; convert copies everything"))
			}
			return a.convert(ctx, &f, args)
		}),
	}
	f.addTo(c)
	return c
}
