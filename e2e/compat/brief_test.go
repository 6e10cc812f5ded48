package compat

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

// screenLines is what a terminal shows at full height. Two jobs have more options of their own than fit.
const screenLines = 60

func checkBriefHelp(t *testing.T, sh *clitest.Shell, c command) {
	help := sh.Run(0, strings.Fields(c.name+" --help")...).Stdout
	if lines := strings.Count(help, "\n"); lines > screenLines && c.name != "run curate" && c.name != "run exec" {
		t.Errorf("the help of %q has %d lines", c.name, lines)
	}
	for _, g := range c.groups {
		if len(g.options) > 0 && !strings.Contains(help, "\n"+g.title+":\n") && !strings.Contains(help, "\n  "+g.title+" ") {
			t.Errorf("the help of %q does not mention its %s", c.name, g.title)
		}
	}
	for _, sub := range c.subcommands {
		if c.name != "plan" {
			checkBriefHelp(t, sh, sub)
		}
	}
}

func TestASlipGetsASuggestion(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("in.warc.gz", []byte(readInRepository(t, "examples/sample.warc.gz")))
	sh.Write("rows.csv", []byte("url,title,text\nhttps://mill.example/,Mill,rye\n"))
	sh.Write("job.txt", []byte("ancors -o out\n"))
	sh.Write("flag.txt", []byte("anchors --externl -o out\n"))
	for command, want := range map[string]string{
		"serach index rye":                                  "did you mean search?",
		"export rows.csv --where title!=null":               "== nil",
		"run contacts rows.csv --crawl latest":              "after --by-row",
		"--vresion":                                         "did you mean --version?",
		"anchors":                                           `did you mean the job, "run anchors"?`,
		"anchors in.warc.gz --top 5":                        `did you mean the job, "run anchors"?`,
		"run ancors in.warc.gz --top 5":                     "did you mean anchors?",
		"run search index rye":                              `did you mean the command, "warcmill search"?`,
		"run anchors in.warc.gz --extrnal":                  "did you mean --external?",
		"run anchors in.warc.gz -top 5":                     "did you mean --top?",
		"run text in.warc.gz --language de":                 "did you mean --lang?",
		"run --jobs job.txt in.warc.gz":                     `did you mean "anchors"?`,
		"run --jobs flag.txt in.warc.gz":                    "did you mean --external?",
		"run text in.warc.gz --fields url,titel":            `did you mean "title"?`,
		"run count in.warc.gz --by hots":                    `did you mean "host"?`,
		"ls in.warc.gz --where staus==200":                  `did you mean "status"?`,
		"run count rows.csv --by titel":                     `did you mean "title"?`,
		"run words rows.csv --text-column txt":              `did you mean "text"?`,
		"export rows.csv --fields ulr":                      `did you mean "url"?`,
		"export rows.csv --partition-by titel -o d/":        `did you mean "title"?`,
		"diff rows.csv rows.csv --key ulr":                  `did you mean "url"?`,
		"ls in.warc.gz --domain rows.csv --list-column ulr": `did you mean "url"?`,
	} {
		sh.Run(2, strings.Fields(command)...).Says(want)
	}
	if said := sh.Run(2, "run", "anchors", "--colour").Stderr; strings.Contains(said, "did you mean") {
		t.Errorf("nothing is near, but: %s", said)
	}
}

func TestAFlagThatMisleadsGetsANotice(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("in.warc.gz", []byte(readInRepository(t, "examples/sample.warc.gz")))
	sh.Run(0, "run", "links", "in.warc.gz", "--partitions", "3").Says("--partitions has no effect")
	sh.Run(0, "run", "text", "in.warc.gz", "-o", "pages.md").Says("pages.md is a directory of parts")
	if said := sh.Run(0, "run", "anchors", "in.warc.gz", "--partitions", "3", "-o", "out.md/").Stderr; strings.Contains(said, "warcmill:") {
		t.Errorf("nothing misleads, but: %s", said)
	}
}
