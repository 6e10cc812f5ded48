package discover

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestLinks(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", `<a href=a#x>a</a><base href=/b/><a href=c rel="external NOFOLLOW"><area href="d?x=1&amp;y=2"><img src=e><a href="mailto:a@example.com">`, "/b/a /b/d?x=1&y=2"},
		{"text/html", `<link rel=stylesheet href=s><link rel=alternate type=application/rss+xml href=feed><link rel=sitemap href=map><iframe src=f></iframe>`, "feed:/feed map:/map /f"},
		{"text/html", `<meta http-equiv=Refresh content="0; URL='next'"><script>"<a href=no>"</script><!-- <a href=no> -->`, "/next"},
		{"text/html; charset=latin1", "<a href='\xfc?\xfc'>", "/%C3%BC?%FC"},
		{"", `<p><a href=untyped>`, "/untyped"},
		{"text/plain", "http://a.test/plain", ""},
		{"text/html", `<urlset><url><loc> /one </loc><image:image><image:loc>/i</image:loc></image:image></url><url><loc><![CDATA[/two?a&b]]></loc></url><url><loc>/cut`, "/one /two?a&b"},
		{"text/xml", `<?xml version="1.0" encoding="ISO-8859-1"?><sitemapindex><sitemap><loc>/m?a=1&b=2</loc></sitemap></sitemapindex>`, "map:/m?a=1&b=2"},
		{"application/rss+xml", `<rss><channel><link>/home</link><item><link>/post</link></item></channel></rss>`, "/post"},
		{"application/atom+xml", `<feed><entry><link rel="edit" href="/edit"/><link href="/entry"/></entry></feed>`, "/entry"},
		{"application/atom+xml", `<feed><entry><source><link href="/blog"/></source><link title="a > b" href='/e?a&amp;b'/></entry></feed>`, "/e?a&b"},
		{"text/xml", `<rss><item><image><link>/i</link></image><guid>http://a.test/guid</guid></item></rss>`, "/guid"},
		{"text/xml", `<urlset><!-- <url><loc>/old</loc></url> --><url><loc>/a?x&copy_id=1&reg;&#38;y</loc></url></urlset>`, "/a?x&copy_id=1%C2%AE&y"},
		{"text/xml", `<s:urlset><s:url><s:loc>/a</s:loc><x:url><x:loc>/no</x:loc></x:url></s:url></s:urlset>`, "/a"},
		{"text/html", "<br />\n<b>Notice</b>: on line 3<br />\n<?xml version=\"1.0\"?><urlset><url><loc>/a</loc></url></urlset>", "/a"},
		{"text/html", `<p><a href=a></a><rdf:RDF></rdf:RDF><a href=b></a><a href=/b?utm_x></a><a href=a></a>`, "/a /b"},
	} {
		var got []string
		for _, link := range new(Finder).Find(Document{URL: "http://a.test/", ContentType: c.contentType, Body: []byte(c.body)}, new(robots.Tags)).Links {
			got = append(got, describe(link))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s gives %q", c.body, got)
		}
	}
}

func find(contentType, body string) Found {
	doc := Document{URL: "http://a.test/", ContentType: contentType, Body: []byte(body)}
	if contentType == "text/plain" {
		doc.Kind = Sitemap
	}
	return new(Finder).Find(doc, new(robots.Tags))
}

// describe writes a link as kind:path, with * if it is preferred and @ before its date.
func describe(link Link) string {
	text := [...]string{"", "map:", "feed:", "req:", "frame:"}[link.Kind] + strings.TrimPrefix(link.URL, "http://a.test")
	if link.Preferred {
		text += "*"
	}
	if !link.Modified.IsZero() {
		text += link.Modified.Format("@2006-01-02")
	}
	return text
}

// expect checks the links of a document, which is at the root unless it has a URL.
func expect(t *testing.T, f *Finder, doc Document, want string) Found {
	t.Helper()
	if doc.URL == "" {
		doc.URL = "http://a.test/"
	}
	found := f.Find(doc, new(robots.Tags))
	var got []string
	for _, link := range found.Links {
		got = append(got, describe(link))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%q gives %q, not %q", doc.Body, got, want)
	}
	if want != "" && !f.MayHaveLinks(doc) {
		t.Errorf("%q would not be read", doc.Body)
	}
	return found
}

func typed(contentType, body string) Document {
	return Document{ContentType: contentType, Body: []byte(body)}
}

// numbered repeats a format, which is given the numbers below n.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

var entryFormats = map[string]string{
	"<urlset>":       "<url><title><![CDATA[t]]></title><!-- c --><loc>http://a.test/%d</loc></url>",
	"<sitemapindex>": "<sitemap><loc><![CDATA[http://a.test/%d]]></loc></sitemap>",
	"<rss>":          "<item><title><![CDATA[t]]></title><link>http://a.test/%d</link></item>",
	"<feed>":         `<entry><title type="text">t</title><link href="http://a.test/%d"/></entry>`,
}

func TestAFaultInXMLHarmsOnlyItsEntry(t *testing.T) {
	faults := []string{
		"\x0b", "\x00", "\xff", "<", " < 5", "<b", "&", "&#0;", "&bad;", `"`, "]]>", "<![CDATA[", "<!--", "<?", "<!", "</",
		"<x:item>", "<x:url>", "x:", "<br>", "</p>", `<a href="`, "<image>", "<source>", "</urlset></rss></feed>", strings.Repeat("<b>", 100),
	}
	for root, format := range entryFormats {
		first, middle, last := fmt.Sprintf(format, 0), fmt.Sprintf(format, 1), fmt.Sprintf(format, 2)
		for at := range len(middle) {
			harmed := []string{middle[:at] + middle[at+1:]}
			for _, fault := range faults {
				harmed = append(harmed, middle[:at]+fault+middle[at:])
			}
			for _, entry := range harmed {
				links := find("text/xml", root+first+entry+last).Links
				if len(links) < 2 || links[0].URL != "http://a.test/0" || links[len(links)-1].URL != "http://a.test/2" {
					t.Errorf("%q gives %v", entry, links)
				}
			}
		}
	}
}

func TestDroppedLinksAreCounted(t *testing.T) {
	type counts = map[string]int64
	long := strings.Repeat("a", 3000)
	for name, c := range map[string]struct {
		contentType, body string
		links             int
		dropped           counts
	}{
		"flood":   {"text/plain", numbered("http://a.test/%d\n", MaxLinks+5) + "http://a.test/1", MaxLinks, counts{tooMany: 5}},
		"repeats": {"text/html", strings.Repeat("<a href=/same>", maxSpellings) + numbered("<a href=/%d>", 20), 21, nil},
		"kinds": {
			"text/html", `<a href=#top><a href=mailto:a@example.com><a href="http://["><a rel=nofollow href=a><a href=` + long + `>`,
			0, counts{notHTTP: 1, malformed: 1, Nofollow: 1, scope.TooLong: 1},
		},
		"entries":    {"text/xml", "<urlset><url><lc>/a</loc></url><url><loc>/b</loc></url><url><loc>/cu", 1, counts{broken: 2}},
		"long base":  {"text/html", "<base href=/" + long + "/><a href=a><a href=/b><a href=http://b.test/>", 2, counts{scope.TooLong: 1}},
		"long query": {"text/html", "<base href=/?" + long + "><a href=a>", 1, nil},
		"cut gzip":   {"text/plain", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00", 0, counts{unreadRest: 1}},
	} {
		if found := find(c.contentType, c.body); len(found.Links) != c.links || !maps.Equal(found.Dropped, c.dropped) {
			t.Errorf("%s: %d links, and dropped %v", name, len(found.Links), found.Dropped)
		}
	}
}

func TestMemoryIsLinear(t *testing.T) {
	testenv.Slow(t)
	long := strings.Repeat("a", 100_000)
	for _, base := range []string{
		"/" + long + "/", "/" + long, "/?" + long, "//" + long + "@a.test/", "//" + long[:2500] + "@a.test/", "ftp://a.test/" + long + "/",
		"/" + strings.Repeat("a/", 50_000), "/" + long[:2000] + "/",
	} {
		for _, link := range []string{"<a href=%d>", "<a href=/%d>", "<a href=?%d>", `<a href=\%d>`} {
			page := "<base href=" + base + ">" + numbered(link, 5000)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			found := find("text/html", page)
			runtime.ReadMemStats(&after)
			total := int64(len(found.Links))
			for _, n := range found.Dropped {
				total += n
			}
			if used := after.TotalAlloc - before.TotalAlloc; used > 400*uint64(len(page)) || total != 5000 {
				t.Errorf("%.20s with %s: %d bytes for a page of %d, and %d links", base, link, used, len(page), total)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for root, format := range entryFormats {
		f.Add(root + numbered(format, 2))
	}
	f.Add("<base href=/a/><a href=b>")
	f.Add(`<a href=a title=b><img srcset="c 1x" style="d:url(e)"></a><style>@import "\66";</style>`)
	f.Add(`@charset "latin1"; a{b:image-set("c" 1x, url( d\) ))}`)
	f.Add(`{"version":"https://jsonfeed.org/version/1","items":[{"url":"a","title":"b"}]}`)
	f.Add(`<feed xml:base="a/"><entry xml:base='b/'><updated>2024-05-06</updated><link href=c /></entry>`)
	f.Add("0; url='a'")
	f.Fuzz(func(t *testing.T, body string) {
		finder := Finder{Requisites: true, Prefer: func(text []byte) bool { return len(text)%2 == 0 }}
		for _, contentType := range []string{"", "text/css", "image/svg+xml"} {
			doc := Document{URL: "http://a.test/", ContentType: contentType, Body: []byte(body), Refresh: body}
			links := finder.Find(doc, new(robots.Tags)).Links
			finder.TextHash(doc, true)
			for i, link := range links {
				same := func(other Link) bool { return other.URL == link.URL && other.Kind == link.Kind }
				if !strings.HasPrefix(link.URL, "http") || len(link.URL) > scope.MaxLength || slices.ContainsFunc(links[:i], same) {
					t.Errorf("link %d is %q", i, link.URL)
				}
			}
		}
	})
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
		if links := new(Finder).Find(Document{URL: "http://a.test/", Body: body, Kind: Sitemap}, new(robots.Tags)).Links; len(links) != want {
			t.Errorf("%s has %d links, not %d", name, len(links), want)
		}
	}
}
