package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/archive"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/options"
)

func (a *app) runCommand() *cobra.Command {
	run := &cobra.Command{
		Use:   "run JOB [INPUT...]",
		Short: "Run a job",
		Long: `Run a job over archives.

` + inputHelp + `

With -o, a run that is stopped at any moment is resumed by repeating the command.
With --jobs in place of JOB, several jobs share one read of the input.`,
		Example: examples(`warcmill run anchors crawl/ --top 20
warcmill run --jobs jobs.txt crawl/
warcmill run anchors --help`),
	}
	addCommands(run, `"warcmill run JOB --help" gives a job's options, columns and examples.`, a.jobCommands(runKind))
	run.Flags().String(jobsFlag, "", jobsHelp)
	return run
}

func (a *app) jobCommands(kind jobCommandKind) commandGroup {
	jobs := commandGroup{title: "Jobs"}
	for _, job := range a.jobs {
		jobs.commands = append(jobs.commands, a.jobCommand(job, kind))
	}
	return jobs
}

func (a *app) lsCommand() *cobra.Command {
	c := a.jobCommand(engine.JobOf(archive.List()), jobCommandKind{nil, (*fleetFlags).checkEngine, (*app).run})
	_ = c.Flags().MarkHidden("top") // The flag is there.
	return c
}

func (a *app) jobCommand(job *engine.Job, kind jobCommandKind) *cobra.Command {
	var f runFlags
	d := job.Describe()
	c := &cobra.Command{Use: d.Name + " [INPUT...]", Short: summaryOf(d), Long: d.Doc, Example: examples(d.Example)}
	instance, err := job.Instantiate()
	if err != nil {
		c.DisableFlagParsing = true
		c.RunE = func(*cobra.Command, []string) error { return actionError{account.Usage(err)} }
		return c
	}
	addFlags(c, append([]flagGroup{group("Options", jobOptions(instance))}, kind.flags(&f)...)...)
	c.SetHelpFunc(func(c *cobra.Command, _ []string) {
		fmt.Fprintf(c.OutOrStdout(), "%s\n\n%s\n\n%s", strings.TrimSpace(d.Doc), inputHelp, describeColumns(job))
		_ = c.Usage()
	})
	c.RunE = a.action(&f.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
		return f.profile.during(func() error { return a.startJobs(ctx, env, kind, &f, f.member(instance, args)) })
	})
	return c
}

func jobOptions(job *engine.Instance) flagSet {
	return func(flags *pflag.FlagSet) {
		for _, option := range job.Options {
			f := flags.VarPF(optionValue{option}, option.Name, option.Short, option.Doc)
			if option.Type() == "bool" {
				f.NoOptDefVal = "true"
			}
		}
	}
}

// optionValue names a job's option in help text as the common flags are named.
type optionValue struct{ *options.Option }

func (v optionValue) Type() string {
	if v.Domains() != nil {
		return "LIST"
	}
	kind := v.Option.Type()
	return cmp.Or(map[string]string{"string": "TEXT", "file": "FILE", "int": "N", "float": "NUMBER", "duration": "TIME"}[kind], kind)
}

func summaryOf(d engine.Description) string {
	first, _, _ := strings.Cut(strings.TrimSpace(d.Doc), "\n")
	return strings.TrimSuffix(first, ".")
}

func describeColumns(job *engine.Job) string {
	columns := columnsOf(job)
	if len(columns) == 0 {
		return ""
	}
	width := 0
	for _, c := range columns {
		width = max(width, len(c.Name))
	}
	text := "Columns:\n"
	for _, c := range columns {
		text += strings.TrimRight(fmt.Sprintf("  %-*s  %-7s  %s", width, c.Name, c.Type, c.Doc), " ") + "\n"
	}
	return text + "\n"
}
