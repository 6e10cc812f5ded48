package compat

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func checkCommandsPage(t *testing.T, root command) {
	const name = "docs/reference/commands.md"
	page := commandsPage(root)
	if *update {
		writeInRepository(t, name, page)
	} else if readInRepository(t, name) != page {
		t.Errorf("%s is stale; %s rewrites it", name, updateCommand)
	}
}

// manual says a paragraph or a group of flags once, and refers to it after that.
type manual struct {
	strings.Builder
	// saidIn maps text to the heading that it is under.
	saidIn map[string]string
}

func commandsPage(root command) string {
	m := &manual{saidIn: map[string]string{}}
	fmt.Fprintf(m, "# Commands and jobs\n\nThis is what `--help all` prints. `%s` writes the page anew.\n\n", updateCommand)
	commands, run := root.subcommands, root.subcommands[0]
	m.contents("Command", commands)
	m.contents("Job", run.subcommands)
	for _, c := range commands {
		m.section(c)
	}
	for _, job := range run.subcommands {
		job.groups = job.ownFlags()
		m.section(job)
	}
	return strings.TrimSpace(m.String()) + "\n"
}

func link(heading string) string {
	return fmt.Sprintf("[`%s`](#%s)", heading, strings.ReplaceAll(heading, " ", "-"))
}

func (m *manual) contents(kind string, commands []command) {
	fmt.Fprintf(m, "| %s | Does |\n|---|---|\n", kind)
	for _, c := range commands {
		fmt.Fprintf(m, "| %s | %s |\n", link(c.name), cell(c.summary))
	}
	m.WriteString("\n")
}

func (m *manual) section(c command) {
	fmt.Fprintf(m, "## %s\n\n```\n%s\n```\n\n", c.name, c.usage)
	groups := c.groups
	if c.takesJob() {
		groups = c.subcommands[0].commonFlags()
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(c.description), "\n\n") {
		if strings.HasPrefix(paragraph, "  ") {
			fmt.Fprintf(m, "```\n%s\n```\n\n", indent.ReplaceAllString(paragraph, ""))
		} else if m.firstSaid(paragraph, c.name) == c.name {
			fmt.Fprintf(m, "%s\n\n", escape(paragraph))
		}
	}
	if c.examples != "" {
		fmt.Fprintf(m, "```sh\n%s\n```\n\n", c.examples)
	}
	if len(c.columns) > 0 {
		m.WriteString("| Column | Type | Holds |\n|---|---|---|\n")
		for _, column := range c.columns {
			fmt.Fprintf(m, "| `%s` | %s | %s |\n", column.name, column.kind, cell(column.doc))
		}
		m.WriteString("\n")
	}
	m.flags(c.name, groups)
}

func (m *manual) flags(heading string, groups []group) {
	var sources []string
	shared := map[string][]string{}
	for _, g := range groups {
		table := flagTable(g)
		source := m.firstSaid(table, heading)
		if source == heading {
			fmt.Fprintf(m, "%s\n", table)
		} else if shared[source] = append(shared[source], g.title); len(shared[source]) == 1 {
			sources = append(sources, source)
		}
	}
	for _, source := range sources {
		fmt.Fprintf(m, "As in %s: %s.\n\n", link(source), strings.Join(shared[source], ", "))
	}
}

func flagTable(g group) string {
	table := "| " + g.title + " | |\n|---|---|\n"
	for _, o := range g.options {
		spelling := strings.TrimSpace(strings.TrimPrefix(o.short+", "+o.long, ", ") + " " + o.value)
		table += "| `" + spelling + "` | " + cell(o.doc) + " |\n"
	}
	return table
}

func (m *manual) firstSaid(text, heading string) string {
	if m.saidIn[text] == "" {
		m.saidIn[text] = heading
	}
	return m.saidIn[text]
}

var markup = regexp.MustCompile("[\\\\*<`]|\\b_")

func escape(text string) string { return markup.ReplaceAllString(text, `\$0`) }

func cell(text string) string { return strings.ReplaceAll(escape(text), "|", `\|`) }
