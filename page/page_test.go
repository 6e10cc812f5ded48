package page_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

const richPage = `<!doctype html><html lang="en-GB"><title> Fish &amp;
 chips </title><base href="/shop/"><link rel=icon href=i.png><script src=s.js></script>
<style>p { background: url(bg.png) }</style>
<p>Open <a href="menu?a=1&amp;b=2" rel="nofollow">the <b>menu</b></a></p>
<a href="100%"><img src="//cdn.test/x.png" alt="x"></a><a href="http://">bad</a>`

func TestWARCPage(t *testing.T) {
	archive := record(warc.TypeWarcinfo, "") + response("Text/HTML; charset=UTF-8\r\nServer: test", richPage,
		"WARC-IP-Address: 192.0.2.1", "WARC-Payload-Digest: sha1:ABC")
	p := first(archive)
	expect(t, "facts", fmt.Sprintln(p.Kind(), p.Type(), p.ID(), p.Host(), p.Domain(), p.Date(), p.IP(), p.Digest()),
		"WARC response <urn:test:1> www.example.com example.com 2025-03-04 05:06:07 +0000 UTC 192.0.2.1 sha1:ABC\n")
	expect(t, "HTTP", fmt.Sprintln(p.Status(), p.Header().Get("server"), p.MediaType(), p.IsHTML(), p.IsText(), p.Truncated()),
		"200 test text/html true false false\n")
	expect(t, "title", must(p.Title()), "Fish & chips")
	expect(t, "text", string(must(p.AppendText([]byte(">")))), ">Fish & chips\nOpen the menu\nbad")
	expect(t, "HTML", must(p.HTML()), richPage)
	expect(t, "appended HTML", string(must(p.AppendHTML([]byte(">")))), ">"+richPage)
	expect(t, "charset", must(p.Charset()), "utf-8")
	expect(t, "selection", must(p.Document()).Find("p a b").Text(), "menu")
	expect(t, "links", describe(must(p.Links())), `link/href|https://www.example.com/shop/i.png||icon
script/src|https://www.example.com/shop/s.js||
style/|https://www.example.com/shop/bg.png||
a/href|https://www.example.com/shop/menu?a=1&b=2|the menu|nofollow
a/href|https://www.example.com/shop/100%||
img/src|https://cdn.test/x.png||
a/href||bad|
`)
	expect(t, "anchors", len(must(p.Anchors())), 3)
	expect(t, "end of record", p.Offset()+must(p.Finish()), int64(len(archive)))
}

func TestViewHTML(t *testing.T) {
	var views []string
	note := func(html []byte) { views = append(views, string(html)) }
	pages := read(response("text/html; charset=iso-8859-1", "<p>Caf\xe9")+response("text/plain", "<p>"), 0)
	htmlPage := must(pages.Next())
	expect(t, "error for HTML", htmlPage.ViewHTML(note), nil)
	textPage := must(pages.Next())
	expect(t, "error for plain text", textPage.ViewHTML(note), nil)
	expect(t, "stale", errors.Is(htmlPage.ViewHTML(note), warc.ErrStale), true)
	expect(t, "views", fmt.Sprintf("%q", views), `["<p>Café" ""]`)
}

func TestQueriesUseThePageCharset(t *testing.T) {
	const latin = "https://www.example.com/%C3%A9?%E9"
	for archive, want := range map[string]string{
		response("text/html; charset=latin1", "<a href='/\xe9?\xe9'>"):                              latin,
		response("text/html", "<meta charset=latin1><a href='/\xe9?\xe9'>"):                         latin,
		response("text/html", "\xff\xfe<\x00a\x00 \x00h\x00r\x00e\x00f\x00=\x00?\x00\xe9\x00>\x00"): pageURL + "?%C3%A9",
		watRecord(`{"Head":{"Metas":[{"http-equiv":"Content-Type","content":"text/html; charset=latin1"}]},` +
			`"Links":[{"path":"A@/href","url":"/é?é"}]}`): latin,
	} {
		expect(t, archive, must(first(archive).Anchors())[0].URL(), want)
	}
	expect(t, "a link of no page", page.Link{Href: "HTTP://A.test"}.URL(), "http://a.test/")
}

func TestLabelsAndBytesDecideWhatAPageIs(t *testing.T) {
	const link = "<a href=x>word</a>"
	for _, c := range []struct{ archive, want string }{
		{response("text/html", "word "+link), "html"},
		{response(`"application/xhtml+xml"`, link), "html"},
		{response("", "\ufeff <!-- c -->\n<BODY>"+link), "html"},
		{response("application/octet-stream", "<html>"+link), "html"},
		{response("text/xml", "<?xml version='1.0'?><!DOCTYPE html>"+link), "html"},
		{response("text/plain", "<!DOCTYPE HTML>"+link), "html"},
		{response("image/png", link, "WARC-Identified-Payload-Type: text/html"), "html"},
		{record(warc.TypeResource, link, "Content-Type: text/html"), "html"},
		{record(warc.TypeResponse, "<html>"+link, "Content-Type: application/http"), "html"},
		{response("text/plain", link), "text"},
		{response("", "word"), "text"},
		{response("", "\x00\x01\x02"), "other"},
		{response("text/plain", "\x00\x01\x02"), "other"},
		{response("text/html", "%PDF-1.7 "+link), "other"},
		{response("text/xml", "<?xml version='1.0'?><rss>"+link), "other"},
		{response("text/xml", "<?xml version='1.0'?><table>"+link), "other"},
		{response("application/json", link), "other"},
		{record(warc.TypeRevisit, "HTTP/1.1 304 Same\r\nContent-Type: text/html\r\n\r\n"), "other"},
	} {
		p := first(c.archive)
		isHTML, isText := c.want == "html", c.want == "text"
		got := [...]bool{p.IsHTML(), p.IsText(), must(p.Text()) != "", len(must(p.Links())) > 0, must(p.HTML()) != "", must(p.Document()).Find("a").Length() > 0}
		expect(t, c.archive, got, [...]bool{isHTML, isText, isHTML || isText, isHTML, isHTML, isHTML})
		expect(t, "title", must(p.Title()), "")
	}
}

func TestPlainTextIsDecodedAndOtherwiseUntouched(t *testing.T) {
	p := first(response("text/plain; charset=latin1", "caf\xe9  &amp; <b>\n"))
	expect(t, "text", must(p.Text()), "café  &amp; <b>\n")
	expect(t, "body", string(must(p.Body())), "caf\xe9  &amp; <b>\n")
}

func gzipped(s string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	must(z.Write([]byte(s)))
	must(0, z.Close())
	return b.String()
}

func TestBodyOverTheLimitIsAnError(t *testing.T) {
	archive := response("text/html\r\nContent-Encoding: gzip", gzipped(strings.Repeat("<a href=x>", 1000)))
	expect(t, "anchors", len(must(first(archive).Anchors())), 1000)
	p := must(page.NewReader(warc.NewReader(strings.NewReader(archive), &warc.ReaderOptions{MaxBodySize: 999}), nil).Next())
	for name, err := range contentErrors(p) {
		if !errors.Is(err, warc.ErrTooLarge) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTruncated(t *testing.T) {
	mebibyte := strings.Repeat("x", 1<<20)
	for i, c := range []struct {
		archive string
		want    bool
	}{
		{response("text/html", mebibyte), true},
		{response("text/html", mebibyte[1:]), false},
		{response("text/html", "x", "WARC-Truncated: time"), true},
		{record(warc.TypeResource, "x", "WARC-Truncated: length"), true},
		{response("text/html", "x", "WARC-Segment-Number: 1"), true},
		{record(warc.TypeResource, "x", "WARC-Segment-Number: 1"), true},
		{strings.Replace(strings.Replace(watRecord("{}"), "1048576", "1048575", 1), `"WARC-Protocol":["h2","tls/1.3"]`, `"WARC-Segment-Number":"1"       `, 1), true},
		{watRecord("{}"), true},
		{strings.Replace(watRecord("{}"), "1048576", "1048575", 1), false},
		{wetRecord("x"), false},
	} {
		expect(t, fmt.Sprint("case ", i), first(c.archive).Truncated(), c.want)
	}
}

func TestWATPage(t *testing.T) {
	const html = `{"Head":{"Title":"a &amp; b","Base":"/b/","Link":[{"path":"LINK@/href","url":"i","rel":"icon"}]},"Links":[{},` +
		`{"path":"A@\/href","url":"?x&amp;y&copy=1","text":" 1&nbsp;&lt;\n 2\u00a0"},{"path":"STYLE/#text","href":"s"},{"path":"A@/href","url":7}]}`
	for date, want := range map[string][2]string{
		"2019-05-27T00:00:00Z": {"a & b", "?x&y&copy=1|1 < 2"},
		"2019-06-27T00:00:00Z": {"a &amp; b", "?x&amp;y&copy=1|1&nbsp;&lt; 2"},
	} {
		p := first(watRecord(html, "WARC-Date: "+date))
		expect(t, "facts", fmt.Sprintln(p.Kind(), p.Status(), p.MediaType(), p.IsHTML(), p.Header().Values("Set-Cookie")), "WAT 200 text/html true [a=1 b=2]\n")
		expect(t, "title", must(p.Title()), want[0])
		expect(t, "anchors", len(must(p.Anchors())), 2)
		expect(t, "links", strings.ReplaceAll(describe(must(p.Links())), "https://www.example.com", ""),
			"link/href|/b/i||icon\na/href|/b/"+want[1]+"|\nstyle/|/b/s||\na/href|/b/7||\n")
	}
}

func TestWETPage(t *testing.T) {
	p := first(wetRecord("one\n\xfftwo\n", "WARC-Refers-To: <urn:test:0>", "WARC-Identified-Content-Language: eng,fra"))
	expect(t, "facts", fmt.Sprintln(p.Kind(), p.Type(), p.ID(), p.Status(), p.Header().Len(), p.IsText(), must(p.Languages())),
		"WET response <urn:test:0> 0 0 true [eng fra]\n")
	expect(t, "text", must(p.Text()), "one\n\ufffdtwo")
	_, err := p.Links()
	expect(t, "links", fmt.Sprint(err), "WET files hold no links: use WARC or WAT files")
}

func TestDeclaredLanguages(t *testing.T) {
	for tag, want := range map[string]string{
		"en": "[eng]", "DE_at": "[deu]", "zh-Hans": "[zho]", "cmn": "[zho]", "nb-NO": "[nor]", "nn": "[nno]", "iw": "[heb]",
		"ger": "[deu]", "fil": "[tgl]", "tl": "[tgl]", "sr": "[srp]", "ceb": "[ceb]",
		"": "[fra ita]", "und": "[fra ita]", "x-default": "[fra ita]", "{{lang}}": "[fra ita]", "zz": "[fra ita]",
	} {
		p := first(response("text/html\r\nContent-Language: fr-CA, fr, it", "<html lang='"+tag+"'>"))
		expect(t, tag, fmt.Sprint(must(p.Languages())), want)
	}
}

func contentErrors(p *page.Page) map[string]error {
	errs := map[string]error{}
	_, errs["Title"] = p.Title()
	_, errs["Anchors"] = p.Anchors()
	_, errs["AppendAnchorTexts"] = p.AppendAnchorTexts(nil)
	_, errs["Links"] = p.Links()
	_, errs["Text"] = p.Text()
	_, errs["HTML"] = p.HTML()
	_, errs["Body"] = p.Body()
	_, errs["Charset"] = p.Charset()
	_, errs["Document"] = p.Document()
	_, errs["Languages"] = p.Languages()
	return errs
}

func TestResultsOutliveThePage(t *testing.T) {
	warcFile := response("text/html\r\nServer: one", richPage) + response("text/html\r\nServer: two", strings.ToUpper(richPage))
	watFile, _ := derive(t, warcFile)
	for _, archive := range []string{warcFile, watFile} {
		for _, need := range []page.Need{0, page.Language} {
			r := read(archive, need)
			p := must(r.Next())
			links, want := must(p.Links()), describe(must(first(archive).Links()))
			body, _ := p.Body()
			must(must(r.Next()).Links())
			r.Reset(warc.NewReader(strings.NewReader(archive), nil))
			expect(t, "links", describe(links), want)
			expect(t, "body", body == nil || string(body) == richPage, true)
			expect(t, "head", fmt.Sprintln(p.URL(), p.Status(), p.Header().Get("Server"), p.IsHTML()), pageURL+" 200 one true\n")
			for name, err := range contentErrors(p) {
				if !errors.Is(err, warc.ErrStale) {
					t.Errorf("%s of a stale %s page: %v", name, p.Kind(), err)
				}
			}
		}
	}
}

func TestWATStringsAreValidUTF8(t *testing.T) {
	for members, want := range map[string]string{
		"\"url\":\"a\xc3\",\"text\":\"\xa9b\"":    "a\ufffd|\ufffdb", // valid if joined
		"\"url\":\"a\",\"text\":\"b \xe2\x80\"":   "a|b \ufffd\ufffd",
		`"url":"\ud83d","text":"\ud83d\ude00\t!"`: "\ufffd|😀 !",
	} {
		p := first(watRecord(`{"Links":[{"path":"A@/href",` + members + `}]}`))
		l := must(p.Anchors())[0]
		expect(t, "text alone", must(p.AppendAnchorTexts(nil))[0], l.Text)
		expect(t, members, l.Href+"|"+l.Text, want)
	}
}

func TestTooManyLinksAreRefusedByName(t *testing.T) {
	testenv.Slow(t)
	atLimit := strings.Repeat("<a href=x>y", 500_000)
	expect(t, "links at the limit", len(must(first(response("text/html", atLimit)).AppendAnchorTexts(nil))), 500_000)
	p := first(response("text/html", atLimit+"<a href=x>y<img src=z>"))
	_, textsErr := p.AppendAnchorTexts(nil)
	_, linksErr := p.Links()
	for _, err := range []error{textsErr, linksErr} {
		expect(t, "error", fmt.Sprint(err), "the page exceeds the limit of 500000 links")
	}
}
