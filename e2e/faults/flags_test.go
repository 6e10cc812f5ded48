package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var withResources = []string{"run anchors b.warc.gz", "ls b.warc.gz", "check b.warc.gz", "index b.warc.gz", "fetch * --index b.cdxj", "query * --index b.cdxj"}

func TestAMistypedTmpDirIsNamedAndNotCreated(t *testing.T) {
	t.Parallel()
	sh := twoSites(t)
	sh.Run(0, "index", "b.warc.gz", "-o", "b.cdxj")
	for _, command := range append(withResources, "run anchors b.warc.gz --dry-run") {
		sh.Run(0, strings.Fields(command+" --tmp-dir tpyo/deep")...).Says("--tmp-dir tpyo/deep does not exist; temporary files go to .")
		if sh.Exists("tpyo") {
			t.Fatalf("%s has created the directory", command)
		}
		sh.Run(2, strings.Fields(command+" --tmp-dir b.cdxj")...).Says("--tmp-dir", "not a directory")
	}
}

func TestANegativeRateIsRefusedAsTheManualSays(t *testing.T) {
	t.Parallel()
	sh := twoSites(t)
	for _, command := range withResources {
		sh.Run(2, strings.Fields(command+" --rate -1")...).Says("--rate must be positive")
	}
	manual, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "reference", "storage.md"))
	if err != nil || !strings.Contains(string(manual), "a negative one is refused") {
		t.Errorf("the manual does not say so: %v", err)
	}
}

func TestLangOverAnIndexThatLabelsSomePages(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc.gz", fixture.Archive(
		fixture.Page{URL: "http://a.test/changed", Body: `<html lang="de">alt`, Date: "2025-01-01T00:00:00Z"},
		fixture.Page{URL: "http://a.test/changed", Body: `<html lang="en">new`},
		fixture.Page{URL: "http://a.test/labelled", Body: `<html lang="en">Wort`}))
	lines := sh.Run(0, "index", "a.warc.gz").Stdout
	sh.Write("a.cdxj", []byte(strings.TrimSuffix(lines, "}\n")+`, "languages": "deu"}`+"\n"))

	out := sh.Run(0, strings.Fields("query * --index a.cdxj --lang de")...).Says("no languages for 2 matching pages")
	if strings.Count(out.Stdout, "\n") != 1 || !strings.Contains(out.Stdout, "/labelled") {
		t.Errorf("query gives %s", out.Stdout)
	}
	// The latest German capture is not the latest capture.
	for _, filter := range []string{"--lang=de", `--where=language=="de"`} {
		text := sh.Run(0, strings.Fields("run text --url * --index a.cdxj --latest "+filter)...).Stdout
		if strings.Count(text, "\n") != 2 || !strings.Contains(text, `"alt"`) || !strings.Contains(text, `"Wort"`) {
			t.Errorf("%s gives %s", filter, text)
		}
	}
}
