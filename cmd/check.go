package cmd

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/table"
)

type checkFlags struct {
	archiveFlags
	format formatFlags
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	c := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Verify the framing, fields and digests of archives",
		Long: `Verify the framing, fields and digests of archives, and print a row for each fault.

A fault's kind is damage, digest or deviation. The first two give exit code 3.
A deviation, such as a missing field or odd line ends, loses nothing and gives 0.

` + inputHelp,
		Example: examples(`warcmill check crawl.warc.gz
warcmill check s3://bucket/crawl/ -o faults.csv`),
		RunE: action(func(ctx context.Context, args []string) error { return a.check(ctx, &f, args) }),
	}
	addFlags(c, f.groups("write the rows to this `FILE`", f.format.register)...)
	return c
}

var faultColumns = []table.Column{
	{Name: "file"}, {Name: "offset", Type: table.Int}, {Name: "length", Type: table.Int}, {Name: "kind"}, {Name: "fault"}, {Name: "url"},
}

func (a *app) check(ctx context.Context, f *checkFlags, args []string) error {
	format, options, err := f.rowFormat(a)
	if err != nil {
		return err
	}
	return a.runPass(ctx, &f.archiveFlags, args, archiveWork{
		activity: "checking",
		do: func(p *archive.Pass) error {
			var unread error
			err := p.WriteTo(ctx, f.destination(a), func(dst io.Writer) error {
				w, err := table.NewWriter(dst, format, faultColumns, options)
				if err != nil {
					return err
				}
				unread = p.Check(ctx, func(fault archive.Fault) error { return writeFault(w, fault, a.width > 0) })
				if unread != nil && (format.IsBinary() || !isStdout(f.output)) {
					return unread // it would look whole
				}
				return w.Close()
			})
			return cmp.Or(unread, err)
		},
		summary: func(c *archive.Counts) []string {
			return []string{damageSummary(c), console.Count(c.Digests.Load(), "wrong digest"), console.Count(c.Deviations.Load(), "deviation")}
		},
	})
}

func (f *checkFlags) rowFormat(a *app) (table.Format, table.Options, error) {
	format, options, err := f.format.forOutput(a, f.output)
	if options.Width > 0 {
		options.Width = max(options.Width, 200) // a fault is no use cut short
	}
	return format, options, err
}

func writeFault(w table.Writer, f archive.Fault, flush bool) error {
	err := w.Write([]table.Cell{textCell(f.File), {Int: f.Offset}, {Int: f.Length}, textCell(f.Kind), textCell(f.Message), textCell(f.URL)})
	if err == nil && flush {
		err = w.Flush()
	}
	return err
}
