package cmd

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/report"
)

func (a *app) reportCommand() *cobra.Command {
	var out archive.Output
	c := &cobra.Command{
		Use:   "report DIR",
		Short: "Write a web page about a run or a crawl",
		Long: `Write one web page about a run or a crawl, finished or not: how complete it is,
its throughput, skips and damage by cause, and its largest rows or its statuses
and hosts.

DIR is what the run or crawl was given as -o. The page loads nothing and runs no script.`,
		Example: examples("warcmill report anchors/ -o anchors.html\nwarcmill report s3://mine/anchors -o anchors.html --overwrite"),
		Args:    cobra.ExactArgs(1),
		RunE:    action(func(ctx context.Context, args []string) error { return a.writeReport(ctx, args[0], out) }),
	}
	addFlags(c, flagGroup{"Output", func(flags *pflag.FlagSet) {
		flags.StringVarP(&out.Name, "output", "o", "", "write the page to this `FILE`, whose name ends in .html (default: standard output)")
		flags.BoolVar(&out.Overwrite, "overwrite", false, "replace an output that exists")
	}})
	return c
}

func (a *app) writeReport(ctx context.Context, dir string, out archive.Output) error {
	if isStdout(out.Name) {
		out = archive.Output{Stdout: a.stdout}
	} else if ext := strings.ToLower(path.Ext(out.Name)); ext != ".html" && ext != ".htm" {
		return usage(errors.New("the name after -o must end in .html")) // so it is none of DIR's own files
	}
	opener, err := new(networkFlags).opener(a, "")
	if err != nil {
		return err
	}
	return (&archive.Pass{Opener: opener}).WriteTo(ctx, out, func(w io.Writer) error {
		return report.Write(ctx, w, opener.Store, dir)
	})
}
