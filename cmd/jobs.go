package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table"
)

func (a *app) jobsCommand() *cobra.Command {
	var f commonFlags
	c := &cobra.Command{
		Use:     "jobs",
		Short:   "List the jobs and their columns",
		Example: examples("warcmill jobs\nwarcmill run anchors --help"),
		Args:    cobra.NoArgs,
		RunE: a.action(&f, func(ctx context.Context, _ *input.Env, _ []string) error {
			columns := []table.Column{{Name: "name"}, {Name: "columns", Type: table.Strings}, {Name: "description"}}
			return f.printRows(ctx, columns, a.writeJobs)
		}),
	}
	addFlags(c, group("Output", f.format))
	return c
}

func (a *app) writeJobs(w table.Writer) error {
	for _, job := range a.jobs {
		var names []string
		for _, c := range columnsOf(job) {
			names = append(names, c.Name)
		}
		d := job.Describe()
		if err := w.Write([]table.Cell{textCell(d.Name), {List: names}, textCell(summaryOf(d))}); err != nil {
			return err
		}
	}
	return nil
}

// columnsOf returns the columns that the default options give, or else the
// declared ones.
func columnsOf(job *engine.Job) []table.Column {
	if instance, err := job.Instantiate(); err == nil {
		if pipeline, err := instance.Build(); err == nil {
			return pipeline.Layout.Columns
		}
	}
	return job.Describe().Columns
}
