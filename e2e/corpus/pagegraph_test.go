package corpus

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestHostgraphByURL(t *testing.T) {
	sh := clitest.New(t)
	gone := linking("https://a.test/gone", "/")
	gone.Status = 404
	sh.Write("in.warc.gz", fixture.Archive(
		linking("HTTPS://A.test:443", "#top", "/Caf%c3%a9", "Café#menu", "/old?", `//shop.a.test/" rel="nofollow`, "https://me@b.test/%7Ex",
			"mailto:a@a.test", "http://www/", "/"+strings.Repeat("x", 2048)),
		linking("https://a.test/Café", "./"),
		fixture.Page{URL: "https://a.test/old", Status: 301, Header: "Location: /Caf%C3%A9#x\r\n", Body: `<a href="/Café">moved</a>`},
		gone))
	sh.Run(0, "convert", "in.warc.gz", "-o", "in.warc.wat.gz")
	const (
		self     = "https://a.test/,https://a.test/,1\n"
		twice    = "https://a.test/,https://a.test/Caf%C3%A9,2\n"
		once     = "https://a.test/,https://a.test/Caf%C3%A9,1\n"
		old      = "https://a.test/,https://a.test/old,1\n"
		outside  = "https://a.test/,https://b.test/~x,1\n"
		nofollow = "https://a.test/,https://shop.a.test/,1\n"
		rest     = "https://a.test/Caf%C3%A9,https://a.test/,1\nhttps://a.test/old,https://a.test/Caf%C3%A9,1\n"
	)
	for flags, want := range map[string]string{
		"--by url":                            twice + old + outside + nofollow + rest,
		"--by url --internal --self-links":    self + twice + old + nofollow + rest,
		"--by url --per-page --skip-nofollow": once + old + outside + rest,
		"--by url --to b.test":                outside,
		"--internal":                          "a.test,shop.a.test,1\n",
	} {
		for _, file := range []string{"in.warc.gz", "in.warc.wat.gz"} {
			sh.Run(0, append([]string{"run", "hostgraph", file, "--format", "csv"}, strings.Fields(flags)...)...).Prints("from,to,count\n" + want)
		}
	}
	sh.Run(0, "run", "hostgraph", "in.warc.gz", "--by", "url").Says("links-too-long", "links-to-invalid-hosts")
	sh.Run(0, "run", "hostgraph", "in.warc.gz", "--by", "url", "--to", "b.test").Says("referring-domains")
	sh.Run(2, "run", "hostgraph", "in.warc.gz", "--by", "domain", "--internal").Says("--by url")
}

// awkwardPages differ only in case, are long, or hold what lists take for separators.
var awkwardPages = []string{
	"https://a.test/", "https://a.test/X", "https://a.test/x", "http://a.test/x", "https://a.test/x.", "https://a.test/y,", "https://a.test/y;z;w|v",
	`https://a.test/z?a=\n&b=%22`, "https://a.test/z?to=http://b.test/", "https://a.test/" + strings.Repeat("long", 500), "https://b.test:8080/",
}

func awkwardSite(t *testing.T) *clitest.Shell {
	var pages []fixture.Page
	for i, url := range awkwardPages {
		pages = append(pages, linking(url, awkwardPages[i/2:]...))
	}
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(pages...))
	sh.Run(0, "run", "hostgraph", "in.warc.gz", "--by", "url", "-o", "one.csv")
	return sh
}

func TestRankTakesURLsAsTheyAre(t *testing.T) {
	sh := awkwardSite(t)
	want := sh.Run(0, "rank", "one.csv", "--communities").Says("with modularity").Stdout
	var nodes []string
	for _, row := range clitest.Rows[ranked](t, want) {
		nodes = append(nodes, row.Host)
	}
	slices.Sort(nodes)
	if !slices.Equal(nodes, slices.Sorted(slices.Values(awkwardPages))) {
		t.Errorf("the nodes are %q", nodes)
	}
	for _, format := range table.Formats() {
		dir := "graph-" + strings.ReplaceAll(string(format), ".", "-")
		sh.Run(0, "run", "hostgraph", "in.warc.gz", "--by", "url", "-o", dir, "--format", string(format), "--partitions", "5")
		sh.Run(0, "rank", dir, "--communities").Prints(want)
	}
	sh.Write("saved.csv", []byte("\ufeff"+strings.ReplaceAll(sh.Read("one.csv"), "\n", "\r\n")))
	sh.Run(0, "rank", "saved.csv", "--communities").Prints(want)
}

func TestURLsOfOtherListsStandForHosts(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("hosts.csv", []byte("from,to,count\na.test,b.test,3\na.test,c.test,1\n"))
	sh.Write("pages.csv", []byte("from,to,count\nhttps://a.test/1,https://b.test/,3\nhttps://a.test/2,https://c.test/,1\n"))
	sh.Write("mixed.csv", []byte("from,to,count\nhttps://a.test/1,https://b.test/,3\nhttps://a.test/2,c.test,1\n"))
	sh.Write("pairs.csv", []byte("from,to\nhttps://a.test/1,https://b.test/\nhttps://a.test/2,https://c.test/\n"))
	weighted := sh.Run(0, "rank", "hosts.csv", "--weighted").Stdout
	sh.Run(0, "rank", "pages.csv", "--weighted", "--by", "host").Prints(weighted)
	sh.Run(0, "rank", "mixed.csv", "--weighted").Prints(weighted).Says(`"c.test" is no URL`, "--by")
	sh.Run(0, "rank", "pairs.csv").Prints(sh.Run(0, "rank", "hosts.csv").Stdout).Says("--by")
	sh.Run(0, "rank", "pairs.csv", "--by", "url").Prints(sh.Run(0, "rank", "pages.csv").Says("4 nodes").Stdout)
	sh.Run(2, "rank", "pairs.csv", "--by", "page").Says("url or host")
}

func TestCrawlAddsUpTheRanksOfPages(t *testing.T) {
	sh := awkwardSite(t)
	for _, name := range []string{"ranks.csv", "ranks.jsonl"} {
		sh.Run(0, "rank", "one.csv", "--communities", "-o", name)
		weights, err := scope.ReadWeights(name, strings.NewReader(sh.Read(name)), userlist.Options{})
		if err != nil || len(weights) != 2 || math.Abs(weights.Of("a.test")+weights.Of("b.test")-1) > 1e-9 {
			t.Errorf("%s gives %v, %v", name, weights, err)
		}
	}
}

func TestSearchReadsWhatRankWrites(t *testing.T) {
	sh := awkwardSite(t)
	sh.Run(0, "run", "fulltext", "in.warc.gz", "-o", "index")
	sh.Run(0, "run", "hostgraph", "in.warc.gz", "-o", "hosts.csv")
	plain := sh.Run(0, "search", "index", "test").Stdout
	for _, graph := range []string{"one.csv", "hosts.csv"} {
		var want string
		for _, name := range []string{"ranks.jsonl", "ranks.csv", "ranks.tsv", "ranks.parquet"} {
			sh.Run(0, "rank", graph, "--communities", "-o", name, "--overwrite")
			got := sh.Run(0, "search", "index", "test", "--ranks", name)
			want = cmp.Or(want, got.Stdout)
			if got.Stdout != want || want == plain || strings.Contains(got.Stderr, "another address") {
				t.Errorf("%s of %s gives %s%s", name, graph, got.Stdout, got.Stderr)
			}
		}
	}
	sh.Write("others.csv", []byte("host,pagerank\nc.test,0.5\n"))
	sh.Run(0, "search", "index", "test", "--ranks", "others.csv").Prints(plain).Says("none of these hits")
	sh.Run(0, "search", "index", "test", "-limit", "987").Says("0 hits", "the flag is --limit")
}
