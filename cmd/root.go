package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "warcmill",
		Short: "Run jobs over Common Crawl and other web archives",
		Long: `warcmill runs jobs over Common Crawl and other web archives.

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
	root.AddCommand(
		a.runCommand(),
		a.planCommand(),
		a.workCommand(),
		a.jobsCommand(),
		a.statusCommand(),
		a.reportCommand(),
		a.lsCommand(),
		a.indexCommand(),
		a.queryCommand(),
		a.fetchCommand(),
		a.crawlCommand(),
		a.fillCommand(),
		a.catCommand(),
		a.checkCommand(),
		a.filterCommand(),
		a.convertCommand(),
		a.exportCommand(),
		a.diffCommand(),
		a.rankCommand(),
		a.searchCommand(),
		a.serveCommand(),
		a.catalogCommand(),
		a.downloadCommand(),
		a.versionCommand(),
	)
	root.InitDefaultCompletionCmd()
	for _, c := range append(root.Commands(), root) {
		if c.HasSubCommands() {
			needSubcommand(c)
		}
	}
	return root
}

// needSubcommand makes an unknown subcommand a usage error, where cobra would
// print help and succeed.
func needSubcommand(c *cobra.Command) {
	noun := "command"
	if c.Name() == "run" || c.Name() == "plan" {
		noun = "job"
	}
	c.Args, c.SuggestionsMinimumDistance = cobra.ArbitraryArgs, 2
	c.FParseErrWhitelist.UnknownFlags = c.HasParent() // The error is to name the job, and not its flags.
	c.RunE = func(c *cobra.Command, args []string) error {
		switch {
		case len(args) > 0 && len(c.SuggestionsFor(args[0])) > 0:
			return fmt.Errorf("unknown %s %q; did you mean %s?", noun, args[0], strings.Join(c.SuggestionsFor(args[0]), " or "))
		case len(args) > 0:
			return fmt.Errorf("unknown %s %q", noun, args[0])
		case c.HasParent():
			return fmt.Errorf("name a %s", noun)
		}
		return c.Help()
	}
}

// examples indents command lines for help text.
func examples(lines string) string {
	if lines == "" {
		return ""
	}
	return "  " + strings.ReplaceAll(lines, "\n", "\n  ")
}
