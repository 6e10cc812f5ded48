package cmd

import (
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
	// isFurther keeps their descriptions for "--help all".
	isFurther bool
}

func group(title string, sets ...flagSet) flagGroup { return flagGroup{title: title, sets: sets} }

// further is a group that many commands share, or that few users need.
func further(title string, sets ...flagSet) flagGroup {
	return flagGroup{title: title, sets: sets, isFurther: true}
}

// describing makes one further group the command's own.
func describing(title string, groups []flagGroup) []flagGroup {
	for i := range groups {
		groups[i].isFurther = groups[i].isFurther && groups[i].title != title
	}
	return groups
}

// addFlags gives c its flags. An earlier flag hides a later one of its name,
// so that a new common flag cannot break a job that had the name first.
func addFlags(c *cobra.Command, groups ...flagGroup) {
	all := c.Flags()
	groups = append(groups, group("", func(flags *pflag.FlagSet) { flags.BoolP("help", "h", false, "") }))
	var sections []helpSection
	for _, group := range groups {
		wanted := &pflag.FlagSet{}
		for _, register := range group.sets {
			register(wanted)
		}
		shown := &pflag.FlagSet{}
		wanted.VisitAll(func(f *pflag.Flag) {
			if all.Lookup(f.Name) != nil {
				return
			}
			if all.ShorthandLookup(f.Shorthand) != nil {
				f.Shorthand = ""
			}
			all.AddFlag(f)
			shown.AddFlag(f)
		})
		sections = append(sections, helpSection{group, shown})
	}
	c.SetUsageFunc(func(c *cobra.Command) error { return printUsage(c, describeFlags(sections, wantsAllHelp(c))) })
}
