package report_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
)

// withSites has three files, in which site 2 has the most pages.
func withSites(t *testing.T) *clitest.Shell {
	t.Parallel()
	sh := clitest.New(t)
	for i := range 3 {
		pages := append(fixture.Site(i, 20+5*i), fixture.Page{URL: fmt.Sprint("http://gone.test/", i), Status: 404})
		sh.Write(fmt.Sprintf("in/%d.warc.gz", i), fixture.Archive(pages...))
	}
	return sh
}

func (p page) hasTopOfSites() {
	p.t.Helper()
	want := []string{"home|75", "site 2|30", "site 1|25", "site 0|20", "page 0|3"}
	if got := p.rows("top"); len(got) != 20 || !slices.Equal(got[:len(want)], want) {
		p.t.Errorf("the top rows are %q", got)
	}
}

func TestCompleteRun(t *testing.T) {
	sh := withSites(t)
	for _, flags := range []string{"--partitions 1", "--partitions 4 --format parquet", "--top 25 --format csv.gz"} {
		sh.Run(0, words("run anchors in -o out --overwrite "+flags)...)
		p := reportOf(t, sh, "out")
		p.isJudged("Complete")
		p.has("completeness", "files read|3 of 3")
		p.has("skipped", "status|3")
		p.has("damage")
		p.hasTopOfSites()
		if widths := p.Find("#top rect"); widths.Eq(0).AttrOr("width", "") != "100.00%" || widths.Eq(1).AttrOr("width", "") != "40.00%" {
			t.Error("the bars are not to scale")
		}
		if p.Find("#throughput rect").Length() == 0 {
			t.Error("there is no throughput")
		}
	}
	if err := os.RemoveAll(sh.Path("out/_run")); err != nil {
		t.Fatal(err)
	}
	reportOf(t, sh, "out").hasTopOfSites()
}

func TestDamagedRun(t *testing.T) {
	sh := withSites(t)
	whole := fixture.Archive(fixture.Site(9, 1)...)
	sh.Write("in/cut1.warc.gz", append(slices.Clone(whole), whole[:len(whole)-20]...))
	sh.Write("in/cut2.warc.gz", append(slices.Clone(whole), whole[:len(whole)-20]...))
	sh.Run(3, words("run links in -o out")...)
	p := reportOf(t, sh, "out")
	p.isJudged("Complete, with damage")
	p.has("top")
	if causes := p.rows("damage"); len(causes) != 1 || !strings.HasSuffix(causes[0], "|2") {
		t.Errorf("the causes are %q", causes)
	}
	if places := p.rows("places"); len(places) != 2 || !strings.HasPrefix(places[0], fmt.Sprintf("in/cut1.warc.gz|%d|", len(whole))) {
		t.Errorf("the places are %q", places)
	}
}

func TestUnfinishedRun(t *testing.T) {
	sh := withSites(t)
	sh.Run(0, words("plan anchors in -o out")...)
	reportOf(t, sh, "out").has("completeness", "files read|0 of 3", "map tasks|0 of 3", "reduce tasks|0 of 1")
	sh.Run(0, words("work out --phase map --shard 0/2")...)
	p := reportOf(t, sh, "out")
	p.isJudged("Incomplete")
	p.has("completeness", "files read|2 of 3", "map tasks|2 of 3", "reduce tasks|0 of 1")

	sh.Write("in/1.warc.gz", []byte("no archive"))
	sh.Run(1, words("work out --phase map --shard 1/2")...)
	p = reportOf(t, sh, "out")
	p.isJudged("Failed")
	if failures := p.rows("failures"); len(failures) != 1 || !strings.Contains(failures[0], "1.warc.gz") {
		t.Errorf("the failures are %q", failures)
	}
}

func TestRunOnS3(t *testing.T) {
	sh, minio := withSites(t), storetest.StartMinIO(t)
	sh.Env = append(sh.Env, minio.Env()...)
	dir := minio.Bucket(t) + "/out"
	sh.Run(0, "run", "anchors", "in", "-o", dir)
	reportOf(t, sh, dir).hasTopOfSites()
	sh.Run(0, "report", dir, "-o", dir+".html")
	sh.Run(2, "report", dir, "-o", dir+".html").Says("exists")
}

func TestOutput(t *testing.T) {
	sh := withSites(t)
	sh.Run(1, words("report in -o page.html")...).Says("holds no run")
	if sh.Exists("page.html") {
		t.Error("a failure left a page")
	}
	sh.Run(0, words("run anchors in -o out")...)
	sh.Run(2, words("report out -o out/_manifest.json --overwrite")...).Says(".html")
	sh.Write("page.html", []byte("mine"))
	sh.Run(2, words("report out -o page.html")...).Says("--overwrite")
	if sh.Read("page.html") != "mine" {
		t.Error("the page was replaced")
	}
	sh.Run(0, words("report out -o page.html --overwrite")...).Prints("")
	parse(t, sh.Read("page.html")).isJudged("Complete")

	sh.Write("out/part-00000.jsonl", nil)
	sh.Run(1, words("report out")...).Says("changed after the run").Prints("")
}
