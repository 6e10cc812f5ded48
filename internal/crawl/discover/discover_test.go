package discover

import (
	"os"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestLinks(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", `<a href=a#x>a</a><base href=/b/><a href=c rel="external NOFOLLOW"><area href="d?x=1&amp;y=2"><img src=e><a href="mailto:a@example.com">`, "/b/a /b/d?x=1&y=2"},
		{"text/html", `<link rel=stylesheet href=s><link rel=alternate type=application/rss+xml href=feed><link rel=sitemap href=map><iframe src=f></iframe>`, "/feed /map! /f"},
		{"text/html", `<meta http-equiv=Refresh content="0; URL='next'"><script>"<a href=no>"</script><!-- <a href=no> -->`, "/next"},
		{"text/html; charset=latin1", "<a href='\xfc?\xfc'>", "/%C3%BC?%FC"},
		{"", `<p><a href=untyped>`, "/untyped"},
		{"text/plain", "http://a.test/plain", ""},
		{"text/html", `<urlset><url><loc> /one </loc><image:image><image:loc>/i</image:loc></image:image></url><url><loc><![CDATA[/two?a&b]]></loc></url><url><loc>/cut`, "/one /two?a&b"},
		{"text/xml", `<?xml version="1.0" encoding="ISO-8859-1"?><sitemapindex><sitemap><loc>/m?a=1&b=2</loc></sitemap></sitemapindex>`, "/m?a=1&b=2!"},
		{"application/rss+xml", `<rss><channel><link>/home</link><item><link>/post</link></item></channel></rss>`, "/post"},
		{"application/atom+xml", `<feed><entry><link rel="edit" href="/edit"/><link href="/entry"/></entry></feed>`, "/entry"},
	} {
		var got []string
		for _, link := range new(Finder).Find(Document{URL: "http://a.test/", ContentType: c.contentType, Body: []byte(c.body)}, new(robots.Tags)) {
			if link.Sitemap {
				link.URL += "!"
			}
			got = append(got, strings.TrimPrefix(link.URL, "http://a.test"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s gives %q", c.body, got)
		}
	}
}

func TestLinksAreCapped(t *testing.T) {
	doc := Document{URL: "http://a.test/", Body: []byte(strings.Repeat("http://a.test/x\n", MaxLinks+5)), Sitemap: true}
	if n := len(new(Finder).Find(doc, new(robots.Tags))); n != MaxLinks {
		t.Errorf("%d links", n)
	}
}

func TestSitemapSamples(t *testing.T) {
	for name, want := range map[string]int{
		"../rss/feed.rss": 4, "../rss/xmlRss_pubDate.xml": 7, "atom.xml": 2,
		"sitemap.ns.xml": 2, "sitemap.badns.xml": 2, "sitemap.index.xml": 15, "xmlSitemap.gz": 5,
		"sitemap.txt": 2, "sitemap.txt.gz": 5, "sitemap-with-bom.txt": 2,
		"extension/sitemap-mobile.xml": 3, "extension/sitemap-news.xml": 2, "extension/sitemap-images.xml": 1,
		"extension/sitemap-links.xml": 3, "extension/sitemap-videos.xml": 3, "extension/sitemap-videos-tvshow.xml": 1,
		"extension/pagemaps-sitemap.xml": 2, "extension/shinpaideshou-news-sitemap.xml": 3,
		"extension/hebdenbridgetimes-articles-sitemap.xml": 74,
	} {
		body, err := os.ReadFile(testenv.Shared(t, "vectors/sitemaps/crawler-commons/"+name))
		if err != nil {
			t.Fatal(err)
		}
		if links := new(Finder).Find(Document{URL: "http://a.test/", Body: body, Sitemap: true}, new(robots.Tags)); len(links) != want {
			t.Errorf("%s has %d links, not %d", name, len(links), want)
		}
	}
}
