package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/joblist"
)

const (
	jobsFlag = "jobs"
	jobsHelp = "do the jobs in this `FILE` in one read; each line is JOB [options] -o OUT"
)

// takeJobsFile puts a command without subcommands in the place of run or plan, if
// args have --jobs in the place of a job. An INPUT may then be named like a job.
func (a *app) takeJobsFile(root *cobra.Command, args []string) {
	isFlag := func(arg string) bool { return arg == "--"+jobsFlag || strings.HasPrefix(arg, "--"+jobsFlag+"=") }
	if !slices.ContainsFunc(args, isFlag) || len(args) < 2 || a.findJob(args[1]) != nil {
		return
	}
	kind, takesJobs := map[string]jobCommandKind{"run": runKind, "plan": planKind}[args[0]]
	if !takesJobs {
		return
	}
	replaced, _, _ := root.Find(args[:1]) // It is there.
	root.RemoveCommand(replaced)
	root.AddCommand(a.jobsFileCommand(args[0], kind))
}

func (a *app) findJob(name string) *engine.Job {
	at := slices.IndexFunc(a.jobs, func(j *engine.Job) bool { return j.Describe().Name == name })
	if at < 0 {
		return nil
	}
	return a.jobs[at]
}

func (a *app) jobNames() (names []string) {
	for _, job := range a.jobs {
		names = append(names, job.Describe().Name)
	}
	return names
}

func (a *app) jobsFileCommand(name string, kind jobCommandKind) *cobra.Command {
	var f runFlags
	var file string
	c := &cobra.Command{
		Use: name + " --jobs FILE [INPUT...]",
		Long: `Do several jobs in one read of the input.

Each line of FILE is a job with its options and its own -o, quoted as in a shell:

  anchors --top 1000 -o out/anchors.csv
  text --main --lang de --format parquet -o out/text

A line may also have filters, --partitions and the flags that shape its rows. Those
on the command line apply to every job. Each output is what the job gives by itself.

` + inputHelp,
	}
	jobs := group("Jobs", func(flags *pflag.FlagSet) {
		flags.StringVar(&file, jobsFlag, "", jobsHelp)
		singleValues(flags, jobsFlag)
	})
	addFlags(c, append([]flagGroup{jobs}, kind.flags(&f)...)...)
	_ = c.Flags().MarkHidden("output") // The flag is there.
	c.RunE = a.action(&f.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
		if c.Flags().Changed("output") {
			return account.Usagef("with --jobs, each line has its own -o")
		}
		if file == input.Stdin && (len(args) == 0 || slices.Contains(args, input.Stdin)) {
			f.request.OrStdin = false
		}
		lines, err := joblist.Read(ctx, env, file)
		if err != nil {
			return input.ListError(account.Errorf("{jobs}: %w", err))
		}
		members := make([]engine.Member, len(lines))
		for i, line := range lines {
			members[i], err = a.parseJobLine(line.Words, &f, c.Flags(), args)
			if err != nil {
				return account.Usagef("{jobs}: %s: %w", line.Place, err)
			}
		}
		return f.profile.during(func() error { return a.startJobs(ctx, env, kind, &f, members...) })
	})
	return c
}

// parseJobLine adds the flags of a line to the shared ones, which given has parsed.
func (a *app) parseJobLine(words []string, shared *runFlags, given *pflag.FlagSet, paths []string) (none engine.Member, err error) {
	job := a.findJob(words[0])
	if job == nil {
		return none, fmt.Errorf("unknown job %q%s; a line is JOB [options] -o OUT, and \"warcmill jobs\" lists them", words[0], account.DidYouMean(words[0], a.jobNames()))
	}
	instance, err := job.Instantiate()
	if err != nil {
		return none, err
	}
	var f runFlags
	line := &cobra.Command{}
	addFlags(line, group("", jobOptions(instance)), group("", f.result, f.partitions, f.conditions))
	f = *shared // Registering has set the defaults, so this comes after.
	flags := line.Flags()
	if err := flags.Parse(words[1:]); err != nil {
		return none, explainLineError(line, err, given)
	}
	flags.Visit(func(flag *pflag.Flag) {
		if _, isJobsOwn := flag.Value.(optionValue); !isJobsOwn && given.Changed(flag.Name) {
			err = fmt.Errorf("--%s is on the command line too; give it there or in the lines", flag.Name)
		}
	})
	switch {
	case err != nil:
		return none, err
	case flags.NArg() > 0:
		return none, fmt.Errorf("%q is not an option; the INPUT of all jobs goes on the command line", flags.Arg(0))
	case slices.Contains([]string{"", "-", "/dev/stdout"}, f.target.Name):
		return none, errors.New("each job needs -o with a directory or a file")
	}
	if err := refuseDatabase(line); err != nil {
		return none, err
	}
	member := f.member(instance, paths)
	if member.Request.Query.Limit != 0 && !given.Changed("limit") {
		return none, errors.New("--limit chooses the captures of all jobs here, and goes on the command line")
	}
	return member, nil
}

func explainLineError(line *cobra.Command, err error, given *pflag.FlagSet) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && given.Lookup(unknown.GetSpecifiedName()) != nil {
		return fmt.Errorf("--%s applies to all jobs, and goes on the command line", unknown.GetSpecifiedName())
	}
	return suggestFlag(line, err)
}
