package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/options"
)

func (a *app) runCommand() *cobra.Command {
	run := &cobra.Command{
		Use:   "run JOB [INPUT...]",
		Short: "Run a job",
		Long: `Run a job over archives.

` + inputHelp + `

With -o, a run that is stopped at any moment is resumed by repeating the command.`,
		Example: examples(`warcmill run anchors crawl/ --top 20
warcmill run anchors --help`),
	}
	for _, job := range a.jobs {
		run.AddCommand(a.jobCommand(job, (*fleetFlags).registerEngine))
	}
	return run
}

func (a *app) jobCommand(job *engine.Job, fleet ...func(*fleetFlags, *pflag.FlagSet)) *cobra.Command {
	d := job.Describe()
	c := &cobra.Command{Use: d.Name + " [INPUT...]", Short: summaryOf(d), Long: d.Doc, Example: examples(d.Example)}
	instance, err := job.Instantiate()
	if err != nil {
		c.DisableFlagParsing, c.RunE = true, action(func(context.Context, []string) error { return usage(err) })
		return c
	}
	var flags runFlags
	var profiles profileFlags
	groups := flags.groups()
	for _, register := range fleet {
		groups = append(groups, flagGroup{"Fleet", func(set *pflag.FlagSet) { register(&flags.fleet, set) }})
	}
	addFlags(c, append([]flagGroup{{"Options", func(flags *pflag.FlagSet) {
		for _, option := range instance.Options {
			if f := flags.VarPF(optionValue{option, instance.Domains[option] != nil}, option.Name, option.Short, option.Doc); option.Type() == "bool" {
				f.NoOptDefVal = "true"
			}
		}
	}}}, append(groups, flagGroup{"Profiling", profiles.register})...)...)
	c.SetHelpFunc(func(c *cobra.Command, _ []string) {
		fmt.Fprintf(c.OutOrStdout(), "%s\n\n%s\n\n%s", strings.TrimSpace(d.Doc), inputHelp, describeColumns(job))
		_ = c.Usage()
	})
	c.RunE = action(func(ctx context.Context, args []string) error {
		return profiles.during(func() error { return a.runJob(ctx, instance, &flags, args) })
	})
	return c
}

// optionValue names a job's option in help text as the common flags are named.
type optionValue struct {
	*options.Option
	listsDomains bool
}

func (v optionValue) Type() string {
	if v.listsDomains {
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
