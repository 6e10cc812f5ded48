package cmd

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagSet registers some flags.
type flagSet func(*pflag.FlagSet)

func boolFlag(value *bool, name, help string) flagSet {
	return func(flags *pflag.FlagSet) { flags.BoolVar(value, name, false, help) }
}

// flagGroup is flags that help text shows under one heading.
type flagGroup struct {
	title string
	sets  []flagSet
}

func group(title string, sets ...flagSet) flagGroup { return flagGroup{title, sets} }

// addFlags gives c its flags. An earlier flag hides a later one of its name,
// so that a new common flag cannot break a job that had the name first.
func addFlags(c *cobra.Command, groups ...flagGroup) {
	all := c.Flags()
	groups = append(groups, group("", func(flags *pflag.FlagSet) { flags.BoolP("help", "h", false, "") }))
	shown := make([]*pflag.FlagSet, len(groups))
	for i, group := range groups {
		wanted := &pflag.FlagSet{}
		for _, register := range group.sets {
			register(wanted)
		}
		shown[i] = &pflag.FlagSet{}
		wanted.VisitAll(func(f *pflag.Flag) {
			if all.Lookup(f.Name) != nil {
				return
			}
			if all.ShorthandLookup(f.Shorthand) != nil {
				f.Shorthand = ""
			}
			all.AddFlag(f)
			shown[i].AddFlag(f)
		})
	}
	c.SetUsageFunc(func(c *cobra.Command) error {
		var text strings.Builder
		text.WriteString("Usage:\n  " + c.UseLine() + "\n")
		if c.HasExample() {
			text.WriteString("\nExamples:\n" + c.Example + "\n")
		}
		for i, group := range groups {
			if group.title != "" && shown[i].HasAvailableFlags() {
				text.WriteString("\n" + group.title + ":\n" + shown[i].FlagUsagesWrapped(100))
			}
		}
		_, err := c.OutOrStdout().Write([]byte(text.String()))
		return err
	})
}
