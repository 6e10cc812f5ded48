// Package contacts tests "warcmill run contacts" as a real process.
package contacts

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m) }

type row struct {
	Site, Kind, Value, Evidence, URL, File string
	Pages, Offset                          int
}

func withMill(t *testing.T) *clitest.Shell {
	sh := clitest.New(t)
	sh.Write("in/a.warc.gz", fixture.Archive(
		fixture.Page{URL: "http://mill.test/", Body: `<html lang=en>ada@mill.test, again ada@mill.test, bo [at] mill.test <p>Tel 020 7946 0958`},
		fixture.Page{URL: "http://mill.test/logo", Type: "image/png", Body: "\x89PNG\r\n\x1a\n eve@mill.test"},
		fixture.Page{URL: "http://mill.test/gone", Status: 404, Body: "eve@mill.test"}))
	sh.Write("in/b.warc.gz", fixture.Archive(
		fixture.Page{URL: "http://www.mill.test/contact", Body: `<a href="mailto:ada@mill.test">Ada</a> <a href="tel:+1-202-555-0143">Call</a>
			<a href="https://twitter.com/ExampleMill">X</a> <p itemprop=address>1 Mill Lane</p>`},
		fixture.Page{URL: "http://bakery.test/", Type: "text/plain", Body: "Flour: ada@mill.test"}))
	return sh
}

func TestOneRowForEachSiteAndValue(t *testing.T) {
	withMill(t).Run(0, "run", "contacts", "in", "--format", "csv").Prints(`site,kind,value,evidence,url,pages
bakery.test,email,ada@mill.test,text,http://bakery.test/,1
mill.test,address,1 Mill Lane,microdata,http://www.mill.test/contact,1
mill.test,email,ada@mill.test,link,http://www.mill.test/contact,2
mill.test,phone,'+12025550143,link,http://www.mill.test/contact,1
mill.test,social,https://x.com/examplemill,link,http://www.mill.test/contact,1
`).Says("1 obfuscated-emails", "1 unresolved-phones", "not-text")
}

func TestPerPageRowsLeadToTheirRecords(t *testing.T) {
	sh := withMill(t)
	rows := clitest.Rows[row](t, sh.Run(0, "run", "contacts", "in", "--per-page", "--phone-region", "uk").Stdout)
	if len(rows) != 7 || rows[1].Value != "+442079460958" {
		t.Fatalf("%+v", rows)
	}
	for _, r := range rows {
		if record := sh.Run(0, "cat", r.File, "--offset", strconv.Itoa(r.Offset)).Stdout; !strings.Contains(record, r.URL+"\r\n") || r.Pages != 1 {
			t.Errorf("%+v leads to %q", r, record)
		}
	}
}

func TestSuppress(t *testing.T) {
	sh := withMill(t)
	sh.Write("no.csv", []byte("\ufeffName;Mail;Phone\r\nAda;Ada@mill.test;(202) 555-0143\r\n"))
	out := sh.Run(0, "run", "contacts", "in", "--suppress", "no.csv").Says("4 suppressed").Stdout
	if strings.Contains(out, "ada@") || strings.Contains(out, "0143") || strings.Count(out, "\n") != 2 {
		t.Error(out)
	}
	// A finished result must not pass for one that honours a longer list.
	sh.Run(0, "run", "contacts", "in", "--suppress", "no.csv", "-o", "out")
	sh.Write("no.csv", []byte("mill.test\n"))
	sh.Run(2, "run", "contacts", "in", "--suppress", "no.csv", "-o", "out").Says("suppress")
}

func TestAResultSuppressesItsOwnValues(t *testing.T) {
	sh := withMill(t)
	for _, name := range []string{"old.csv", "old.tsv", "old.jsonl.gz"} {
		sh.Run(0, "run", "contacts", "in", "-o", name)
		rows := clitest.Rows[row](t, sh.Run(0, "run", "contacts", "in", "--phone-region", "GB", "--suppress", name).Stdout)
		if len(rows) != 1 || rows[0].Value != "+442079460958" {
			t.Errorf("%s: %+v", name, rows)
		}
	}
}

func TestUsageErrors(t *testing.T) {
	sh := withMill(t)
	sh.Write("bad.txt", []byte("ada@mill.test\nbo@mill\n"))
	sh.Write("empty.txt", nil)
	sh.Run(2, "run", "contacts", "in", "--phone-region", "Germany").Says("--phone-region", "Germany")
	sh.Run(2, "run", "contacts", "in", "--suppress", "bad.txt").Says("bad.txt, line 2")
	sh.Run(2, "run", "contacts", "in", "--suppress", "empty.txt").Says("empty.txt")
	sh.Run(2, "run", "contacts", "in", "--suppress", "absent.txt").Says("absent.txt")
}

func TestWATIsRefused(t *testing.T) {
	out := clitest.New(t).Try("run", "contacts", testenv.Shared(t, "samples/commoncrawl/pair-2026-12/sample.wat.gz")).Says("WARC")
	if out.Code == 0 || out.Stdout != "" {
		t.Errorf("%+v", out)
	}
}

func TestRealPagesSumUpToTheirSites(t *testing.T) {
	sh, corpus := clitest.New(t), testenv.Shared(t, "corpus")
	pages := map[[3]string][]row{}
	for _, r := range clitest.Rows[row](t, sh.Run(0, "run", "contacts", corpus, "--per-page", "--workers", "1").Stdout) {
		key := [3]string{r.Site, r.Kind, r.Value}
		pages[key] = append(pages[key], r)
	}
	sites := clitest.Rows[row](t, sh.Run(0, "run", "contacts", corpus, "--workers", "3", "--partitions", "2").Stdout)
	if len(sites) != len(pages) || len(sites) < 1000 {
		t.Fatalf("%d rows for %d values", len(sites), len(pages))
	}
	for _, site := range sites {
		seen := pages[[3]string{site.Site, site.Kind, site.Value}]
		if site.Pages != len(seen) || !slices.ContainsFunc(seen, func(r row) bool { return r.URL == site.URL && r.Evidence == site.Evidence }) {
			t.Errorf("%+v sums up %+v", site, seen)
		}
	}
}
