package fetch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

func TestJobOverAQueryAgreesWithOneOverWholeFiles(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 5, 4)
	w.Write("urls.txt", []byte(strings.Join(urlsOf(1, 5), "\n")))
	for _, job := range []string{"run anchors", "run links", "run count --by url"} {
		want := w.run(0, job+" --crawl 2025 --kind warc --domain site1.test").Stdout
		for _, query := range []string{
			"--crawl 2025 --url *.site1.test", "--urls urls.txt", "--index all.cdxj --url site1.test/*", "--locations all.cdxj --domain site1.test",
			"--url *.test --via zipnum --lang is", "--index all.cdxj --url * --lang is", "--locations all.cdxj --lang isl",
		} {
			w.run(0, job+" "+query).Says("5 records").Prints(want)
		}
	}
}

func TestPagesHaveTheLanguagesOfTheirRows(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 2, 3)
	w.run(0, "run count --by language --locations all.cdxj --format csv").Prints("language,count\neng,4\nisl,2\n")
	w.Run(0, "run", "links", "--url", "*.test", "--where", `language == "isl" && header("Content-Type") != ""`).Says("2 pages")
	for _, query := range []string{"--url *.test", "--locations all.cdxj"} {
		w.run(0, "ls --lang is "+query).Says("2 records")
		w.run(2, "run links --lang nonsense "+query).Says("--lang")
	}

	// Without a label, a page speaks for itself as it does in a whole file.
	w.Write("own.warc.gz", fixture.Archive(
		fixture.Page{URL: "http://a.test/", Body: `<html lang="de">` + fixture.Links("ja")}, fixture.Page{URL: "http://b.test/", Body: fixture.Links("yes")}))
	w.run(0, "index own.warc.gz -o own.cdxj")
	w.run(0, "run anchors --index own.cdxj --url * --lang de --format csv").Prints("text,count\nja,1\n")
}

func TestRowsLeadBackToTheirRecords(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 2, 3)
	rows := clitest.Rows[struct {
		URL, File      string
		Offset, Length int64
	}](t, w.run(0, "run links --url *.site1.test --lang is").Stdout)
	if len(rows) != 6 {
		t.Fatalf("%d rows", len(rows))
	}
	for _, row := range rows {
		if got := w.run(0, fmt.Sprint("cat ", row.File, " --offset ", row.Offset, " --length ", row.Length)).Stdout; !strings.Contains(got, row.URL) {
			t.Errorf("%+v leads to %q", row, got)
		}
	}
}

func TestManyFilesShareTasksAndAreReadAtOnce(t *testing.T) {
	w := newWorld(t, mirror.Options{Latency: 20 * time.Millisecond}, 300, 1)
	for _, job := range words("links anchors") {
		w.run(0, "run "+job+" --locations all.cdxj --workers 1 -o "+job).Says("300 files", "300 pages")
		if parts, atOnce, requests := w.count(job+"/part-*"), w.data.MaxInFlight(), w.archiveRequests(); parts != 1 || atOnce < 4 || requests != 300 {
			t.Errorf("%s: %d parts, %d requests, %d at once", job, parts, requests, atOnce)
		}
	}
}

func TestNoCapturesIsAnEmptyResult(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 1, 1)
	w.run(0, "run anchors --url *.nowhere.test --format csv").Says("no captures").Prints("text,count\n")
	for _, job := range words("links anchors") {
		for range 2 {
			w.run(0, "run "+job+" --url *.nowhere.test --format csv -o "+job)
		}
		if part := w.Read(job + "/part-00000.csv"); !strings.Contains(part, "text") || strings.Count(part, "\n") != 1 || !w.Exists(job+"/_SUCCESS") {
			t.Errorf("%s wrote %q", job, part)
		}
		w.run(0, "status "+job)
	}
}

func TestDryRunReadsNoRecord(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 3, 4)
	out := w.run(0, "run anchors --url *.test --dry-run -o out").Says("12 records in 3 files", "kB", "3 requests")
	if strings.Count(out.Stdout, "\n") != 13 || w.archiveRequests() > 0 || w.Exists("out") {
		t.Errorf("work was done, or it printed %q", out.Stdout)
	}
}

func TestFailedJobResumesAndAChangedSelectionIsRefused(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 30, 100)
	const job = "run links --url *.test -o "
	w.run(0, job+"calm")
	w.data.Inject(mirror.Fault{Key: w.keys[15], Status: 404})
	w.run(1, job+"out").Says(w.keys[15])
	w.run(2, "run links --url *.site1.test -o out").Says("was 3,000 records (--url *.test)", "is now 30 records (--url *.site1.test)")
	w.run(2, "run links --crawl 2025 --kind warc -o out").Says("is now whole files")
	w.archiveRequests()
	w.run(0, job+"out --workers 1").Says("resumed after 2 tasks")
	if n := w.archiveRequests(); n != 10 {
		t.Errorf("%d requests", n)
	}
	w.mustMatch("out", "calm")

	w.Write("list", []byte(w.Read("all.cdxj")))
	w.run(0, "run links --locations list -o out").Says("already complete")
	w.run(0, "run links --locations list -o listed")
	w.Write("list", []byte(strings.Replace(w.Read("list"), `"offset": "0"`, `"offset": "1"`, 1)))
	w.run(2, "run links --locations list -o listed").Says("offsets or digests have changed")
}

func TestWorkersNeedOnlyTheRunDirectory(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 25, 100)
	w.run(0, "run anchors --url *.test --via zipnum --lang en -o calm")
	w.run(0, "plan anchors --url *.test --via zipnum --lang en -o out")
	w.data.Inject(mirror.Fault{Key: "cc-index", Status: 500}, mirror.Fault{Key: "collinfo", Status: 500})
	for _, step := range []string{"map --shard 0/2", "map --shard 1/2", "reduce --shard 0/1", "finish"} {
		w.run(0, "work out --phase "+step)
	}
	w.mustMatch("out", "calm")
}
