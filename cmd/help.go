package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
)

const helpWidth = 100

// helpSection is a group, with those of its flags that no earlier one hides.
type helpSection struct {
	flagGroup
	flags *pflag.FlagSet
}

func wantsAllHelp(c *cobra.Command) bool { return slices.Contains(c.Flags().Args(), "all") }

// printUsage prints what follows a command's description.
func printUsage(c *cobra.Command, details string) error {
	text := "Usage:\n  " + c.UseLine() + "\n"
	if c.HasExample() {
		text += "\nExamples:\n" + c.Example + "\n"
	}
	_, err := io.WriteString(c.OutOrStdout(), text+details)
	return err
}

func describeFlags(sections []helpSection, all bool) string {
	var described, named strings.Builder
	for _, s := range sections {
		switch {
		case s.title == "" || !s.flags.HasAvailableFlags():
		case s.isFurther && !all:
			named.WriteString(nameFlags(s))
		default:
			described.WriteString("\n" + s.title + ":\n" + s.flags.FlagUsagesWrapped(helpWidth))
		}
	}
	if named.Len() == 0 {
		return described.String()
	}
	return described.String() + "\nMore flags, which \"--help all\" describes:\n" + named.String()
}

// nameFlags returns one line, with as many names as fit.
func nameFlags(s helpSection) string {
	const more = " ..."
	line := fmt.Sprintf("  %-17s", s.title)
	for _, name := range flagNames(s.flags) {
		if len(line+" --"+name+more) > helpWidth {
			return line + more + "\n"
		}
		line += " --" + name
	}
	return line + "\n"
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, f.Name)
		}
	})
	return names
}

// commandGroup is commands that help text shows under one heading.
type commandGroup struct {
	title    string
	commands []*cobra.Command
}

// addCommands gives c its subcommands. The footer ends its help.
func addCommands(c *cobra.Command, footer string, groups ...commandGroup) {
	for _, group := range groups {
		c.AddCommand(group.commands...)
	}
	c.SetUsageFunc(func(shown *cobra.Command) error {
		if shown != c { // A subcommand without flags of its own inherits this function.
			return printUsage(shown, describeCommands(commandGroup{"Commands", shown.Commands()})+describeOwnFlags(shown))
		}
		return printUsage(c, describeCommands(groups...)+describeOwnFlags(c)+"\n"+footer+"\n")
	})
}

func describeCommands(groups ...commandGroup) string {
	var text strings.Builder
	for _, group := range groups {
		if len(group.commands) > 0 {
			text.WriteString("\n" + group.title + ":\n")
		}
		for _, c := range group.commands {
			fmt.Fprintf(&text, "  %-10s  %s\n", c.Name(), c.Short)
		}
	}
	return text.String()
}

func describeOwnFlags(c *cobra.Command) string {
	own := &pflag.FlagSet{}
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "help" {
			own.AddFlag(f)
		}
	})
	return describeFlags([]helpSection{{group("Flags"), own}}, true)
}

// suggestFlag adds the near flag to the error for an unknown one.
func suggestFlag(c *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	// One dash makes a long name a row of short ones.
	typed, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
	if near, isNear := account.Nearest(typed, flagNames(c.Flags())); isNear {
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	}
	return err
}

// suggestCommand adds to the error for an unknown subcommand of c what was perhaps meant.
func (a *app) suggestCommand(c *cobra.Command, name string) string {
	var names []string
	for _, known := range c.Commands() {
		names = append(names, known.Name())
	}
	if !c.HasParent() && a.findJob(name) != nil {
		return fmt.Sprintf("; did you mean the job, \"run %s\"?", name)
	}
	if c.HasParent() && slices.ContainsFunc(c.Root().Commands(), func(other *cobra.Command) bool { return other.Name() == name }) {
		return fmt.Sprintf("; did you mean the command, \"warcmill %s\"?", name)
	}
	if near, isNear := account.Nearest(name, names); isNear {
		return "; did you mean " + near + "?"
	}
	return ""
}

// examples indents command lines for help text.
func examples(lines string) string {
	if lines == "" {
		return ""
	}
	return "  " + strings.ReplaceAll(lines, "\n", "\n  ")
}
