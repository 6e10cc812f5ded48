package run

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestAnchorOptions(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("a.warc.gz", fixture.Archive(fixture.Page{URL: "http://www.a.co.uk/x/", Body: `<base href="/b/">
		<a href=1>Stra&szlig;e</a> <a href="//shop.a.co.uk">STRASSE</a> <a href="//b.co.uk"><p>two</p><p>blocks</p></a>
		<a href="mailto:x@b.test">&nbsp;mail </a> <a href=2> </a> <a name=n>no link</a>
		<noscript><a href=1>STRASSE</a></noscript> <template><a href=1>mail</a></template>`},
		fixture.Page{URL: "http://a.test/", Status: 404, Body: fixture.Links("lost")}))
	for flags, want := range map[string]string{
		"":                       "STRASSE 2|Straße 1|mail 2|two blocks 1",
		"--top 3":                "STRASSE 2|mail 2|Straße 1",
		"--fold-case":            "mail 2|strasse 3|two blocks 1",
		"--external --by-target": "two blocks http://b.co.uk/ 1",
		"--by-target --top 1":    "STRASSE http://shop.a.co.uk/ 1",
		"--status 4xx":           "lost 1",
		"--domain a.test":        "",
	} {
		_, rows, _ := strings.Cut(sh.Run(0, words("run anchors a.warc.gz --format tsv "+flags)...).Stdout, "\n")
		if got := strings.NewReplacer("\t", " ", "\n", "|").Replace(strings.TrimSpace(rows)); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}

func TestAnchorsOfARealWAT(t *testing.T) {
	out := clitest.New(t).Run(0, "run", "anchors", testenv.Shared(t, "samples/commoncrawl/pair-2026-12/sample.wat.gz"))
	sum := 0
	for _, row := range clitest.Rows[struct{ Count int }](t, out.Stdout) {
		sum += row.Count
	}
	if sum != 13077 {
		t.Errorf("the counts sum to %d", sum)
	}
}

func TestCrawledTextStaysText(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("a.warc.gz", fixture.Archive(fixture.Page{URL: "http://a.test/\x1b[2J", Body: fixture.Links("=1+1", "\x1b]0;x\a\u009b")}))
	for _, format := range []string{"table", "jsonl", "csv", "tsv"} {
		out := sh.Run(0, words("run anchors a.warc.gz --format "+format)...).Stdout + sh.Run(0, words("ls a.warc.gz --format "+format)...).Stdout
		if strings.ContainsAny(out, "\x1b\a\u009b") || strings.HasSuffix(format, "sv") != strings.Contains(out, "'=1+1") {
			t.Errorf("%s: %q", format, out)
		}
	}
	if out := sh.Run(0, words("run anchors a.warc.gz --format csv --raw-cells")...).Stdout; !strings.Contains(out, "\n=1+1,1") {
		t.Errorf("raw cells: %q", out)
	}
}
