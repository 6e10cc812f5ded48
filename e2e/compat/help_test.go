package compat

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

// command is what --help says, which is all that users may rely on.
type command struct {
	// name is the words after warcmill, such as "run links".
	name, summary, description string
	usage, examples            string
	columns                    []column
	groups                     []group
	subcommands                []command
}

type column struct{ name, kind, doc string }

type group struct {
	title   string
	options []option
}

type option struct{ short, long, value, doc string }

var (
	heading     = regexp.MustCompile(`^([A-Z][\w ]*):\n`)
	optionLine  = regexp.MustCompile(`^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?  +(.*)`)
	columnLine  = regexp.MustCompile(`(?m)^  (\S+) +(\S+) *(.*)`)
	commandLine = regexp.MustCompile(`(?m)^  (\S+) +(.*)`)
	indent      = regexp.MustCompile(`(?m)^  `)
)

// readHelp describes a command and all below it.
func readHelp(t *testing.T, sh *clitest.Shell, name, summary string) command {
	c := command{name: name, summary: summary}
	for paragraph := range strings.SplitSeq(sh.Run(0, strings.Fields(name+" --help all")...).Stdout, "\n\n") {
		var title string
		body := strings.TrimRight(paragraph, "\n")
		if m := heading.FindStringSubmatch(body); m != nil {
			title, body = m[1], body[len(m[0]):]
		}
		switch title {
		case "":
			if c.usage == "" {
				c.description += body + "\n\n"
			}
		case "Usage":
			first, _, _ := strings.Cut(body, "\n")
			c.usage = strings.TrimSuffix(strings.TrimSpace(first), " [flags]")
		case "Examples":
			c.examples = indent.ReplaceAllString(body, "")
		case "Columns":
			for _, m := range columnLine.FindAllStringSubmatch(body, -1) {
				c.columns = append(c.columns, column{m[1], m[2], m[3]})
			}
		default:
			c.readSection(t, sh, title, body)
		}
	}
	return c
}

// readSection takes a list of flags or of commands.
func (c *command) readSection(t *testing.T, sh *clitest.Shell, title, body string) {
	if strings.HasPrefix(strings.TrimSpace(body), "-") {
		c.groups = append(c.groups, group{title, parseOptions(t, body)})
		return
	}
	for _, m := range commandLine.FindAllStringSubmatch(body, -1) {
		c.subcommands = append(c.subcommands, readHelp(t, sh, strings.TrimSpace(c.name+" "+m[1]), m[2]))
	}
}

func parseOptions(t *testing.T, text string) (options []option) {
	for line := range strings.Lines(text) {
		switch m := optionLine.FindStringSubmatch(line); {
		case m != nil && m[2] == "--help":
		case m != nil:
			options = append(options, option{m[1], m[2], m[3], m[4]})
		case len(options) > 0 && strings.HasPrefix(line, "       "):
			options[len(options)-1].doc += " " + strings.TrimSpace(line)
		default:
			t.Fatalf("this line of help is no flag: %q", line)
		}
	}
	return options
}

// takesJob reports whether the subcommands are the jobs. Those share all flags
// but their own options.
func (c *command) takesJob() bool { return strings.Contains(c.usage, " JOB ") }

const jobOptions = "Options"

func (c *command) ownFlags() []group {
	return slices.DeleteFunc(slices.Clone(c.groups), func(g group) bool { return g.title != jobOptions })
}

func (c *command) commonFlags() []group {
	return slices.DeleteFunc(slices.Clone(c.groups), func(g group) bool { return g.title == jobOptions })
}
