package search

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestAnyTextIsAQuery(t *testing.T) {
	sh := withBakery(t)
	var many []string
	for i := range 5000 {
		many = append(many, fmt.Sprint("w", i))
	}
	for query, want := range map[string]string{
		"":                                      "brot cake flour sacks",
		"-orange":                               "brot cake flour",
		"-rye -quiet":                           "cake",
		"site:Mill.example":                     "flour sacks",
		"site:https://mill.example/goods/*":     "sacks",
		"-site:mill.example BACKER":             "brot",
		"site:%%":                               "",
		`"rye and spelt`:                        "flour",
		`“spelt and rye”`:                       "",
		"https://shop.mill.example/goods":       "sacks",
		`spelt* (stones) ^grind + {we}: "" OR`:  "",
		`spelt* (stones) ^grind + {we}: ""`:     "flour",
		`NEAR(rye spelt) title:'; --`:           "",
		"?! - \xff":                             "",
		"OR":                                    "sacks",
		strings.Join(many, " "):                 "",
		strings.Join(many, " OR ") + " OR peel": "sacks",
		"peel -" + strings.Join(many, " -"):     "sacks",
		strings.Repeat("rye-", 5000):            "",
	} {
		finds(t, sh, want, "ix", query)
	}
	finds(t, sh, "flour", "--limit", "1", "ix", "rye", "-orange", "-q")
	finds(t, sh, "brot cake flour sacks", "ix", "--", "-q")
	sh.Run(2, "search", "ix").Says("then a query")
	sh.Run(2, "search", "ix", "rye", "--limt", "3").Says("unknown flag: --limt")
	sh.Run(2, "search", "ix", "rye", "--limit").Says("needs an argument")
	sh.Run(2, "search", "ix", "rye", "--limit", "-1").Says("--limit must be")
}

func TestFiltersApplyBeforeTheLimit(t *testing.T) {
	sh := withBakery(t)
	sh.Write("blocked.txt", []byte("\ufeffmill.example\r\n"))
	for flags, want := range map[string]string{
		"":                                "flour",
		"--domain shop.mill.example":      "sacks",
		"--exclude-domain blocked.txt":    "brot",
		"--exclude-url mill.example/*":    "sacks",
		"--lang de":                       "brot",
		"--since 2025 --until 2025-03":    "sacks",
		`--where title=="Brot"`:           "brot",
		`--where domain=="other.example"`: "",
	} {
		finds(t, sh, want, words("ix rye --limit 1 "+flags)...)
	}
	sh.Run(0, words("search ix rye --limit 1 --since 2025")...).Says("the best 1 of 2 hits")
	sh.Run(2, words("search ix rye --status 200")...).Says("--status cannot be judged")
	sh.Run(2, words("search ix rye --where text>1")...).Says("--where")
}

func TestAnchorsAndDocuments(t *testing.T) {
	sh := withBakery(t, "--anchors")
	finds(t, sh, "flour brot", "ix", "vollkorn")
	finds(t, sh, "flour", "ix", "vollkorn stones")
	finds(t, sh, "brot cake", "ix", "loaf")
	finds(t, sh, "cake", "ix", `"dark loaf"`)
	finds(t, sh, "", "ix", "pumpernickel")
	sh.Run(0, words("run fulltext in --documents -o documents")...)
	finds(t, sh, "menu", "documents", "pumpernickel")
	finds(t, sh, "brot", "documents", "vollkorn")
}

func TestRanksAreBlendedIn(t *testing.T) {
	sh := withBakery(t)
	sh.Write("edges.csv", []byte("from,to\nmill.example,bakery.example\nother.example,bakery.example\n"))
	sh.Run(0, words("rank edges.csv -o ranks.parquet")...)
	sh.Write("urls.jsonl", []byte(`{"url":"http://shop.mill.example/goods/sacks","pagerank":0.9}`+"\n"+`{"url":"https://bakery.example/","pagerank":0.1}`))
	sh.Write("empty.csv", []byte("host,pagerank\n"))
	finds(t, sh, "flour sacks brot", "ix", "rye")
	finds(t, sh, "flour brot sacks", "ix", "rye", "--ranks", "ranks.parquet")
	finds(t, sh, "sacks flour brot", "ix", "rye", "--ranks", "urls.jsonl")
	finds(t, sh, "sacks brot cake flour", "ix", "", "--ranks", "urls.jsonl")
	sh.Run(2, words("search ix rye --ranks empty.csv")...).Says("empty.csv")
	sh.Run(2, words("search ix rye --ranks gone.csv")...).Says("gone.csv")
	sh.Run(2, words("search ix rye --ranks urls.jsonl -o urls.jsonl --overwrite")...).Says("input")
}

func TestHitsFeedFetchAndJobs(t *testing.T) {
	sh := withBakery(t)
	sh.Run(0, words("run text in -o text.parquet")...)
	sh.Run(0, words("run fulltext text.parquet -o of-rows")...)
	want := sh.Run(0, words("search ix rye")...).Stdout
	sh.Run(0, words("search of-rows rye")...).Prints(want)

	sh.Run(0, words("search of-rows peel -o hits.csv")...)
	sh.Run(0, words("fetch --locations hits.csv -o hits.warc")...)
	if records := sh.Read("hits.warc"); !strings.Contains(records, "orange peel") || strings.Contains(records, "spelt") {
		t.Errorf("fetched %s", records)
	}
	sh.Stdin = strings.NewReader(want)
	if rows := clitest.Rows[row](t, sh.Run(0, words("run text --locations -")...).Stdout); len(rows) != 3 {
		t.Errorf("the job gives %v", rows)
	}
}
