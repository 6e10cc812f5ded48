package cmd

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "warcmill COMMAND",
		Short: "Run jobs over Common Crawl and other web archives",
		Long: `warcmill runs jobs over Common Crawl and other web archives, and crawls what they lack.

Exit codes: 0 complete, 1 failed, 2 wrong usage, 3 finished but damaged input
was passed over, 75 interrupted (the same command resumes).`,
		Example: examples(`warcmill ls crawl.warc.gz
warcmill run anchors crawl/ --top 20
warcmill run anchors --crawl CC-MAIN-2025-05 --segments 0 -o s3://mine/anchors`),
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("warcmill {{.Version}}\n")
	root.SetOut(a.stdout)
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(a.versionCommand())
	root.InitDefaultCompletionCmd()
	about := slices.Clone(root.Commands())
	root.RemoveCommand(about...)
	addCommands(root, `"warcmill COMMAND --help" describes a command, and "warcmill run --help" lists the jobs.`,
		commandGroup{"Run jobs", []*cobra.Command{a.runCommand(), a.jobsCommand(), a.statusCommand(), a.planCommand(), a.workCommand()}},
		commandGroup{"Use results", []*cobra.Command{a.exportCommand(), a.diffCommand(), a.rankCommand(), a.searchCommand(), a.serveCommand(), a.reportCommand()}},
		commandGroup{"Get pages", []*cobra.Command{a.catalogCommand(), a.queryCommand(), a.fetchCommand(), a.downloadCommand(), a.crawlCommand(), a.fillCommand()}},
		commandGroup{"Work on archives", []*cobra.Command{a.lsCommand(), a.catCommand(), a.checkCommand(), a.filterCommand(), a.convertCommand(), a.indexCommand()}},
		commandGroup{"About warcmill", about})
	for _, c := range append(root.Commands(), root) {
		if c.HasSubCommands() {
			a.needSubcommand(c)
		}
	}
	return root
}

// needSubcommand makes an unknown subcommand a usage error, where cobra would
// print help and succeed.
func (a *app) needSubcommand(c *cobra.Command) {
	noun := "command"
	if c.Name() == "run" || c.Name() == "plan" {
		noun = "job"
	}
	c.Args = cobra.ArbitraryArgs
	c.FParseErrWhitelist.UnknownFlags = c.HasParent() // The error is to name the job, and not its flags.
	c.RunE = func(c *cobra.Command, args []string) error {
		switch {
		case len(args) > 0:
			return fmt.Errorf("unknown %s %q%s", noun, args[0], a.suggestCommand(c, args[0]))
		case c.HasParent():
			return fmt.Errorf("name a %s", noun)
		}
		return c.Help()
	}
}
