package jobs

import (
	"os"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

type namedSitemap struct{ Host, Sitemap string }

func TestSitemaps(t *testing.T) {
	input := archiveOf(t,
		fixture.Page{URL: "https://a.test/robots.txt", Body: "\ufeffSITEMAP : /1.xml # main\rSite-map:http://b.test/2.xml\r\n" +
			"# Sitemap: /no.xml\nsitemap: https://a.test/1.xml\nSitemap:\nSitemap: ftp://a.test/\nDisallow: /sitemap:x"},
		fixture.Page{URL: "https://c.test/robots.txt?x", Body: "<pre>Sitemap: /3.xml</pre>"},
		fixture.Page{URL: "https://d.test/robots.txt", Body: "\xff\xfeS\x00i\x00t\x00e\x00m\x00a\x00p\x00:\x00/\x004\x00"},
		fixture.Page{URL: "https://e.test/robots.txt", Status: 404, Body: "Sitemap: /no.xml"},
		fixture.Page{URL: "https://f.test/moved", Body: "Sitemap: /5.xml"})
	want := []namedSitemap{{"a.test", "https://a.test/1.xml"}, {"a.test", "http://b.test/2.xml"}, {"c.test", "https://c.test/3.xml"}, {"d.test", "https://d.test/4"}}
	if result := expectRows(t, Sitemaps(SitemapsOptions{}), input, want...); result.Counters["invalid-sitemaps"] != 2 || result.Skipped["not-robots-txt"] != 1 {
		t.Errorf("got %+v", result)
	}
	expectRows(t, Sitemaps(SitemapsOptions{AnyURL: true}), input, append(want, namedSitemap{"f.test", "https://f.test/5.xml"})...)
}

func TestSitemapsOfRealFiles(t *testing.T) {
	for name, want := range map[string]int{"wildcards.txt": 8, "robots-with-utf8-bom.txt": 1, "sitemap-robots-dedup.txt": 1, "format-errors-robots.txt": 1, "twitter.com-robots.txt": 0} {
		body, err := os.ReadFile(testenv.Shared(t, "vectors/robots/crawler-commons/"+name))
		if err != nil {
			t.Fatal(err)
		}
		input := archiveOf(t, fixture.Page{URL: "https://a.test/robots.txt", Type: "text/plain", Body: string(body)})
		if rows, _ := rowsOf[namedSitemap](t, Sitemaps(SitemapsOptions{}), input); len(rows) != want {
			t.Errorf("%s: got %v, want %d", name, rows, want)
		}
	}
	if result := expectRows[namedSitemap](t, Sitemaps(SitemapsOptions{}), corpusFiles(t)); result.Skipped["not-robots-txt"] != 1200 {
		t.Errorf("got %+v", result)
	}
}
