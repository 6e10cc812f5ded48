// Package search tests "warcmill run fulltext" and "warcmill search" as real processes.
package search

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestMain(m *testing.M) { clitest.Main(m) }

type hit struct {
	URL, Title, Date, Snippet, File string
	Score                           float64
	Offset, Length                  int64
}

// row is a page as the job takes it.
type row struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

func words(line string) []string { return strings.Fields(line) }

func jsonLines(t *testing.T, rows []row) (lines []byte) {
	t.Helper()
	for _, r := range rows {
		line, err := json.Marshal(r)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(append(lines, line...), '\n')
	}
	return lines
}

func hits(t *testing.T, sh *clitest.Shell, args ...string) []hit {
	t.Helper()
	return clitest.Rows[hit](t, sh.Run(0, append([]string{"search"}, args...)...).Stdout)
}

func urlsOf(hits []hit) (urls []string) {
	for _, h := range hits {
		urls = append(urls, h.URL)
	}
	return urls
}

// finds requires the hits in order, by the last elements of their URLs.
func finds(t *testing.T, sh *clitest.Shell, want string, args ...string) {
	t.Helper()
	var got []string
	for _, url := range urlsOf(hits(t, sh, args...)) {
		got = append(got, url[strings.LastIndex(url, "/")+1:])
	}
	if !slices.Equal(got, words(want)) {
		t.Errorf("%.100q finds %v, want [%s]", args, got, want)
	}
}

func html(url, language, date, title, body string) fixture.Page {
	return fixture.Page{URL: url, Date: date + "T10:00:00Z", Body: fmt.Sprintf(`<html lang=%s><title>%s</title><body>%s`, language, title, body)}
}

// withBakery returns a shell with an archive of five pages, and their index in ix.
func withBakery(t *testing.T, flags ...string) *clitest.Shell {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("in/a.warc.gz", fixture.Archive(
		html("https://mill.example/flour", "en", "2024-03-01", "Rye", "<p>We grind rye and spelt between stones."),
		html("https://shop.mill.example/goods/sacks", "en", "2025-03-01", "Sacks", "<p>A sack of rye, or of orange peel."),
		html("https://bakery.example/brot", "de", "2025-06-01", "Brot", "<p>Wir backen mit rye und <a href='http://mill.example/flour#top'>Vollkorn</a>, sagt der Bäcker an jedem Tag."),
		html("https://bakery.example/cake", "en", "2026-01-01", "Cake", "<p>Cake, <a href=/cake>self</a> <a href=/brot>dark</a> <a href=/brot>loaf</a>"),
		fixture.Page{URL: "https://bakery.example/menu", Type: "application/pdf", Body: string(fixture.PDF("Menu", "", "Pumpernickel on Fridays"))},
	))
	sh.Run(0, append(words("run fulltext in -o ix --partitions 2"), flags...)...)
	return sh
}

// partsOf returns the bytes of each part.
func partsOf(t *testing.T, sh *clitest.Shell, dir string) (parts []string) {
	t.Helper()
	names, _ := filepath.Glob(sh.Path(dir + "/part-*.sqlite"))
	for _, name := range names {
		parts = append(parts, sh.Read(dir+"/"+filepath.Base(name)))
	}
	if len(parts) == 0 {
		t.Fatalf("%s has no parts", dir)
	}
	return parts
}
