package pagemeta

import (
	"cmp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
)

const (
	storyURL = "https://news.example/mill-reopens"
	heading  = "<title>The mill reopens | Valley Post</title><body><h1>The mill reopens</h1>"
)

var (
	captured = time.Date(2025, 3, 4, 20, 0, 0, 0, time.UTC)
	prose    = "<p>" + strings.Repeat("The wheel turns again, and the bakers are glad. ", 60) + "</p>"
)

func read(url, html string) Facts {
	return new(Extractor).Read(Source{HTML: []byte(html), URL: url, Captured: captured})
}

func script(json string) string { return `<script type="application/ld+json">` + json + `</script>` }

func TestDatesInText(t *testing.T) {
	for _, text := range []string{
		"2021-11-09", "2021/11/9 14:30", "2021.11.09.", "November 9th, 2021", "Tue Nov 09 14:30:00 UTC 2021", "9th of Nov. 2021", "09-Nov-21", "Nov 9 '21",
		"9.11.2021", "09.11.21", "11/9/2021", "Dienstag, 9. November 2021, 14:30 Uhr", "le 9 novembre 2021 à 14h30", "9 de noviembre del 2021",
		"9 de novembro de 2021", "9 listopada 2021", "9. listopadu 2021", "9 ноября 2021 г.", "9 Kasım 2021 Salı", "9 Nopember 2021", "2021. november 9.",
		"ngày 9 tháng 11 năm 2021", "٩ نوفمبر ٢٠٢١", "9 تشرين الثاني 2021", "发布时间：2021年11月09日 14:30", "２０２１年１１月９日", "2021년 11월 9일",
		"입력 2021. 11. 9. 14:30", "9 नवंबर 2021", "9 พ.ย. 2564", "9 Νοεμβρίου 2021", "9 בנובמבר 2021", "9. marraskuuta 2021",
	} {
		if got := read(storyURL, heading+"<p>"+text+prose).Published; got != "2021-11-09" {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

var dateCases = []struct{ name, url, html, want string }{
	{"graph", "", script(`{"@graph":[{"@type":"WebPage","datePublished":"2020-01-01"},{"@type":"NewsArticle","datePublished":"2021-11-09T23:30:00-08:00",}]}`), "2021-11-09"},
	{"beyond repair", "", script(`{"@type":"Article","datePublished":"2021-11-09","x":{`), "2021-11-09"},
	{"meta", "", `<meta property="article:published_time" content="2021-11-09T00:10:00+09:00">`, "2021-11-09"},
	{"compact", "", `<meta name="DC.date.issued" content="20211109">`, "2021-11-09"},
	{"zero of a clock", "", `<meta name=pubdate content="1970-01-01">`, ""},
	{"no such day", "", `<meta name=pubdate content="2021-02-30">`, ""},
	{"text after the capture", "", heading + "<p>March 6, 2025", ""},
	{"markup a little after it", "", `<meta name=pubdate content="2025-03-06">`, "2025-03-06"},
	{"markup long after it", "", `<meta name=pubdate content="2026-03-06">`, ""},
	{"a day that the text tells of", "", `<meta name=pubdate content="2024-05-01">` + heading + "<p>What happened on <time datetime=2019-06-06>June 6, 2019</time>", "2024-05-01"},
	{"tomorrow in the east", "", `<meta name=pubdate content="2025-03-05T05:00:00+09:00">`, "2025-03-05"},
	{"markup in UTC", "", `<meta name=pubdate content="2021-11-10T03:00:00Z">` + heading + "<p>November 9, 2021", "2021-11-09"},
	{"markup of the last build", "", `<meta name=pubdate content="2024-05-01">` + heading + "<p>November 9, 2021", "2021-11-09"},
	{"markup and an update", "", `<meta name=pubdate content="2021-11-09">` + heading + "<p>Updated May 1, 2024", "2021-11-09"},
	{"microdata", "", heading + prose + `<meta itemprop=datePublished content=2021-11-09>`, "2021-11-09"},
	{"hAtom", "", heading + `<abbr class=updated title=2022-01-01>then</abbr><abbr class=published title=2021-11-09>before</abbr>`, "2021-11-09"},
	{"update first", "", heading + "<p>Updated 1 May 2024<p>Published 9 November 2021", "2021-11-09"},
	{"day first", "", "<html lang=fr>" + heading + "<p>09/11/2021", "2021-11-09"},
	{"URL", "https://news.example/2021/11/09/mill.pdf", "", "2021-11-09"},
	{"month in the URL", "https://news.example/2021/11/mill", heading + prose + "<p>1 May 2020<p>9 November 2021", "2021-11-09"},
	{"number in the URL", "https://news.example/item/3202111091", "", ""},
	{"comment", "", heading + `<div id=comments><time datetime=2021-11-09>then</time></div>`, ""},
	{"teaser", "", heading + `<h3><a href=/ferry>The ferry has a new timetable</a></h3><time>9 November 2021</time>`, ""},
	{"banner", "", `<div class=current-date>4 March 2025</div>` + heading + prose, ""},
	{"prose", "", heading + "<p>The flood of 9 November 2021 took the wheel with it. " + prose[3:], ""},
	{"version", "", heading + "<p>1.2.10", ""},
	{"wrapper", "", `<div class="content-sidebar-wrap comments-open">` + heading + "<p>9 November 2021", "2021-11-09"},
	{"home page", "https://news.example/", heading + "<p>9 November 2021", ""},
	{"list", "", heading + "<p>9 May 2021<p>8 May 2021<p>7 May 2021<p>6 May 2021", ""},
	{"thread", "", heading + "<p>6 May 2021<p>7 May 2021<p>8 May 2021<p>9 May 2021", "2021-05-06"},
}

func TestPublished(t *testing.T) {
	for _, c := range dateCases {
		if got := read(cmp.Or(c.url, storyURL), c.html).Published; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

var authorCases = map[string]string{
	script(`{"@graph":[{"@type":"Article","author":[{"@id":"#a"},{"name":"Tom Weir"}]},{"@type":"Person","@id":"#a","name":"Ada Quern"}]}`): "Tom Weir; Ada Quern",
	`<meta name=citation_author content="van der Quern, Ada">`:                                                                              "Ada van der Quern",
	`<meta name=citation_author content="Quern, Ada"><meta name=citation_author content="Weir, Tom">`:                                       "Ada Quern; Tom Weir",
	`<meta name=author content="By Dr. Ada Quern, PhD (@quern)">`:                                                                           "Ada Quern",
	`<meta name=author content="Di Wu">`:                                                                                                    "Di Wu",
	`<meta property=article:author content="https://social.example/quern">`:                                                                 "",
	`<meta name=author content="Valley Post"><meta property=og:site_name content="Valley Post">`:                                            "",
	`<meta name=author content=aquern>` + heading + "<p>By Ada Quern":                                                                       "Ada Quern",

	heading + `<p>By <a rel=author href=/a>Ada Quern</a> and <a rel=author href=/t>Tom Weir</a>`:  "Ada Quern; Tom Weir",
	heading + `<div class=byline><b>Ada Quern</b><i>Senior Editor</i></div>`:                      "Ada Quern",
	heading + `<span itemprop=author><meta itemprop=name content="Ada Quern"></span>`:             "Ada Quern",
	heading + "<p>By Ada Quern, Staff Writer, Valley Post":                                        "Ada Quern",
	heading + "<p>Posted by Ada van der Quern November 9, 2021":                                   "Ada van der Quern",
	heading + "<p>9.11.2021 von Ada Quern und Tom Weir":                                           "Ada Quern; Tom Weir",
	heading + "<p>Par Adèle Meunier le 9 novembre 2021":                                           "Adèle Meunier",
	heading + "<p>Por Ada Molina y Tomás Presa":                                                   "Ada Molina; Tomás Presa",
	heading + "<p>di Ada Mulino":                                                                  "Ada Mulino",
	heading + "<p>Автор: Ада Мельникова":                                                          "Ада Мельникова",
	heading + "<p>Tác giả: Trần Văn Cối":                                                          "Trần Văn Cối",
	heading + "<p>بقلم سلمى الطحان":                                                               "سلمى الطحان",
	heading + "<p>2021-11-09 作者：磨小坊 来源：山谷报":                                                       "磨小坊",
	heading + "<p>방앗간 기자":                                                                         "방앗간",
	heading + "<h4>Author</h4><p>Ada Quern":                                                       "Ada Quern",
	heading + "<p>Photo by Tom Weir":                                                              "",
	heading + "<p>By the way, it rained":                                                          "",
	heading + `<a href=/users/login>Enter</a>`:                                                    "",
	heading + `<ol class=comment-list><li><span class=author>Tom Weir</span><p>By Ada Quern</ol>`: "",
}

func TestAuthor(t *testing.T) {
	for html, want := range authorCases {
		if got := read(storyURL, html).Author; got != want {
			t.Errorf("%s\ngives %q, want %q", html, got, want)
		}
	}
}

const commons = "https://creativecommons.org/"

var licenseCases = map[string]string{
	`<link rel=license href="` + commons + `licenses/by-sa/4.0/deed.de">`:                   "CC-BY-SA-4.0",
	`<link rel=license href="/terms">`:                                                      "https://news.example/terms",
	`<link rel=license href="javascript:void(0)">`:                                          "",
	`<meta name=dc.rights content="CC BY-NC 3.0">`:                                          "CC-BY-NC-3.0",
	`<meta name=dc.rights content="All rights reserved">`:                                   "",
	script(`{"@type":"Article","license":"` + commons + `publicdomain/zero/1.0/"}`):         "CC0-1.0",
	script(`{"@type":"ImageObject","license":"` + commons + `licenses/by/2.0/"}`):           "",
	`<footer><a href="` + commons + `licenses/by-nc-nd/3.0/de/">Lizenz</a></footer>`:        "CC-BY-NC-ND-3.0-DE",
	`<a rel="nofollow license" href="https://law.example/open">Terms</a>`:                   "https://law.example/open",
	`<p>This work is under <a href="` + commons + `licenses/by/4.0/">a licence</a>`:         "CC-BY-4.0",
	`<p>Photo: Tom Weir, <a rel=license href="` + commons + `licenses/by/2.0/">CC BY</a>`:   "",
	`<figcaption>Tom Weir, <a rel=license href="` + commons + `licenses/by/2.0/">CC BY</a>`: "",
	`<p>Many choose <a href="` + commons + `licenses/by/4.0/">this one</a>`:                 "",
}

func TestLicense(t *testing.T) {
	for html, want := range licenseCases {
		if got := read(storyURL, html).License; got != want {
			t.Errorf("%s\ngives %q, want %q", html, got, want)
		}
	}
}

func TestDescriptionIsCutBetweenCharacters(t *testing.T) {
	got := read(storyURL, `<meta name=description content="a`+strings.Repeat("é", maxDescription)+`">`).Description
	if want := "a" + strings.Repeat("é", maxDescription/2-1); got != want {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
	}
}

func BenchmarkCorpus(b *testing.B) {
	pages, size := htmltest.Corpus(b), 0
	for _, p := range pages {
		size += len(p.Body)
	}
	b.SetBytes(int64(size))
	var e Extractor
	for b.Loop() {
		for _, p := range pages {
			e.Read(Source{HTML: p.Body, URL: p.URL})
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range dateCases {
		f.Add(c.url, strings.ReplaceAll(c.html, prose, ""))
	}
	for _, cases := range []map[string]string{authorCases, licenseCases} {
		for html := range cases {
			f.Add(storyURL, html)
		}
	}
	var reused Extractor
	f.Fuzz(func(t *testing.T, url, html string) {
		html = strings.ToValidUTF8(html, "?")
		url = strings.ToValidUTF8(url, "?")
		got := reused.Read(Source{HTML: []byte(html), URL: url, Captured: captured})
		if fresh := read(url, html); got != fresh {
			t.Errorf("a used Extractor gives %+v, and a new one %+v", got, fresh)
		}
		_, err := time.Parse(time.DateOnly, got.Published)
		if got.Published != "" && err != nil || got.Published > "2026-03-05" {
			t.Errorf("published %q", got.Published)
		}
		for _, value := range []string{got.Author, got.Description, got.SiteName, got.License} {
			if !utf8.ValidString(value) || len(value) > maxDescription || strings.Contains(value, "\n") {
				t.Errorf("value %q", value)
			}
		}
	})
}
