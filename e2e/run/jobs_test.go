package run

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

var jobLines = []string{
	"anchors --top 7",
	"links --format parquet",
	"text --main --domain site1.test",
	"dedup",
	"words --partitions 2 --format csv",
	"shadowing --status own",
}

// writeJobs puts each of lines in jobs.txt, with out/N for its output.
func writeJobs(sh *clitest.Shell, lines ...string) {
	var text []byte
	for i, line := range lines {
		text = fmt.Appendf(text, "%s --output out/%d\n", line, i)
	}
	sh.Write("jobs.txt", text)
}

// mustEqualSeparateRuns also shows that each directory is that of the job's own command.
func mustEqualSeparateRuns(t *testing.T, sh *clitest.Shell, lines []string, input ...string) {
	t.Helper()
	for i, line := range lines {
		sh.Run(0, with(fmt.Sprintf("run %s --output out/%d", line, i), input)...).Says("already complete")
		sh.Run(0, with(fmt.Sprintf("run %s --output alone/%d", line, i), input)...)
		mustMatch(t, localAnswer(t, sh, fmt.Sprint("out/", i)), localAnswer(t, sh, fmt.Sprint("alone/", i)))
	}
}

func mustRequestOnce(t *testing.T, server *mirror.Server, files int) {
	t.Helper()
	for i := range files {
		if n := len(server.Requests(fileKey(i))); n != 1 {
			t.Fatalf("%s was requested %d times", fileKey(i), n)
		}
	}
}

func TestSeveralJobsRequestEachFileOnce(t *testing.T) {
	sh, server, urls := served(t, 5, 20)
	writeJobs(sh, jobLines...)
	sh.Run(0, with("run --jobs jobs.txt", urls)...).Says("anchors: 5 files", "output: out/5")
	mustRequestOnce(t, server, 5)
	mustEqualSeparateRuns(t, sh, jobLines, urls...)
}

func TestAFleetMapsForAllJobsOfAPlan(t *testing.T) {
	sh, server, urls := served(t, 5, 20)
	writeJobs(sh, jobLines...)
	_, printed, _ := strings.Cut(sh.Run(0, with("plan --jobs jobs.txt", urls)...).Stderr, "on any machines:\n")
	for _, r := range server.Requests("") {
		if r.Method != http.MethodHead {
			t.Errorf("plan asks for more than a size: %+v", r)
		}
	}
	server.Reset()
	sh.Run(0, words("work out/3 --phase map --shard 0/2")...)
	for line := range strings.Lines(printed) {
		for _, shard := range []string{"1/2", "0/2"} {
			sh.Run(0, words(strings.Replace(line, "I/N", shard, 1))[1:]...)
		}
	}
	mustRequestOnce(t, server, 5)
	mustEqualSeparateRuns(t, sh, jobLines, urls...)
}

func TestAFleetGoesOnWithoutAJobThatWasRemoved(t *testing.T) {
	sh := withSites(t, 2, 3)
	writeJobs(sh, "links", "text")
	sh.Run(0, words("plan --jobs jobs.txt in")...)
	if err := os.RemoveAll(sh.Path("out/1")); err != nil {
		t.Fatal(err)
	}
	sh.Run(0, words("work out/0 --phase map")...).Says("going on without a job", "2 tasks committed")
	sh.Run(1, words("work out/0 out/1 --phase finish")...).Says("out/1 holds no run")
	sh.Run(2, words("work out/0 ./out/0/ --phase finish")...).Says("named twice")
}

func TestSeveralJobsShareAQueryOrAPipe(t *testing.T) {
	lines := []string{"anchors", "text", "links"}
	sh := withSites(t, 3, 4)
	writeJobs(sh, lines...)
	sh.Write("list.jsonl", []byte(sh.Run(0, words("ls in --domain site1.test,site2.test")...).Stdout))
	sh.Run(0, words("run --jobs jobs.txt --locations list.jsonl")...).Says("links: 2 files")
	mustEqualSeparateRuns(t, sh, lines, "--locations", "list.jsonl")

	sh.Stdin = strings.NewReader(sh.Read("list.jsonl"))
	sh.Run(0, words("run --jobs jobs.txt --locations - --overwrite")...)
	mustMatch(t, localAnswer(t, sh, "out/1"), localAnswer(t, sh, "alone/1"))
	sh.Stdin = bytes.NewReader(sites(1, 4)[0])
	sh.Run(0, words("run --jobs jobs.txt --overwrite")...).Says("anchors: 1 file", "text: 1 file", "links: 1 file")
}

func TestEachJobReadsTheKindOfFileThatItWouldAlone(t *testing.T) {
	sh, server, _ := served(t, 0, 0)
	sh.Write("a.warc.gz", sites(1, 3)[0])
	server.AddCrawl("CC-MAIN-2026-01", mirror.WARC, sites(1, 3))
	for _, kind := range []mirror.Kind{mirror.WAT, mirror.WET} {
		sh.Run(0, words(fmt.Sprintf("convert a.warc.gz --as %s -o a.%[1]s.gz", kind))...)
		server.AddCrawl("CC-MAIN-2026-01", kind, [][]byte{[]byte(sh.Read(fmt.Sprintf("a.%s.gz", kind)))})
	}
	lines, crawl := []string{"anchors", "words", "links"}, words("--crawl CC-MAIN-2026-01 --data-url "+server.URL)
	writeJobs(sh, lines...)
	sh.Run(0, with("run --jobs jobs.txt", crawl)...).Says("2 reads (anchors and links; words)", "--kind warc")
	if n := len(server.Requests("wat.")); n != 2 {
		t.Fatalf("a listing and a file took %d requests", n)
	}
	mustEqualSeparateRuns(t, sh, lines, crawl...)

	sh.Run(1, words("run --jobs jobs.txt a.wat.gz --overwrite")...).Says("words: a.wat.gz: WAT files hold no text: use WARC or WET files", "1 of 3 jobs failed: words in out/1")
	if !sh.Exists("out/0/_SUCCESS") || sh.Exists("out/1/_SUCCESS") || !sh.Exists("out/2/_SUCCESS") {
		t.Fatal("the wrong jobs have finished")
	}
}

func TestAFileThatKillsOneJobIsNotPassedOverForAnother(t *testing.T) {
	sh := withSites(t, 3, 2)
	sh.Write("in/01b.warc.gz", fixture.Archive(fixture.Page{URL: "http://fatal.test/", Body: fixture.Links("kept")}))
	writeJobs(sh, "dying", "anchors")
	command := words("run --jobs jobs.txt in --skip-unreadable --workers 1")
	for range 4 {
		sh.Run(137, command...)
	}
	sh.Run(3, command...).Says("dying: 3 files", "anchors: 4 files")
}

func TestAnUnreadableFileIsNamedOnceForAllJobs(t *testing.T) {
	sh, server, urls := served(t, 3, 2)
	server.Remove(fileKey(1))
	writeJobs(sh, "links", "anchors")
	if said := sh.Run(1, with("run --jobs jobs.txt", urls)...).Says("2 of 2 jobs failed").Stderr; strings.Count(said, fileKey(1)) != 1 {
		t.Fatal(said)
	}
	sh.Run(3, with("run --jobs jobs.txt --skip-unreadable", urls)...).Says("links: 2 files", "anchors: 2 files")
}

func TestFaultsInAFileOfJobs(t *testing.T) {
	sh := withSites(t, 1, 1)
	for text, want := range map[string]string{
		"text -o a\ntxet -o b":         `jobs.txt, line 2: unknown job "txet"`,
		"text":                         "line 1: each job needs -o",
		"text in -o a":                 `"in" is not an option`,
		"text -o a --mian":             "line 1: unknown flag: --mian",
		"text -o a --crawl latest":     "--crawl applies to all jobs",
		"text -o a --domain a.example": "--domain is on the command line too",
		"text -o a\nlinks -o ./a/":     "overlap",
		"text -o a/b.csv\nlinks -o a":  "overlap",
		"text -o a\ngrep -o b":         "grep: ",
		"":                             "has no jobs",
	} {
		sh.Write("jobs.txt", []byte(text))
		sh.Run(2, words("run --jobs jobs.txt in --domain site0.test")...).Says(want)
	}
	sh.Run(2, words("run --jobs jobs.txt in -o a")...).Says("each line has its own -o")
	sh.Run(2, words("run --jobs jobs.txt in --wrkers 2")...).Says("unknown flag")
	if sh.Exists("a") {
		t.Fatal("a refused command has written something")
	}
}

func TestOutputsAreNoInputsOfOtherJobs(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("text/a.warc.gz", sites(1, 2)[0])
	sh.Write("jobs.txt", []byte("links -o text/links\nanchors -o text/anchors"))
	sh.Run(0, words("run --jobs jobs.txt text")...)
	if said := sh.Run(0, words("run --jobs jobs.txt text")...).Stderr; strings.Count(said, "already complete") != 2 || strings.Contains(said, "other-file") {
		t.Fatal(said)
	}
}
