package extract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func hrefsAndTexts(links []Link) string {
	var parts []string
	for _, l := range links {
		if l.Element == "a" && l.Attr == "href" {
			parts = append(parts, fmt.Sprintf("%s=%s", l.Href, l.Text))
		}
	}
	return strings.Join(parts, "|")
}

var anchorCases = []struct{ name, html, want string }{
	{"plain", `<a href=1>one</a> <A HREF="2">two</A>`, "1=one|2=two"},
	{"empty text and href", `<a href=1><img alt=x></a><a href>y</a><a name=z>no</a>`, "1=|=y"},
	{"references", `<a href="?a=1&amp;b=2&copy=3">R&amp;D &copy 20&#50;4 &amp;lt;</a>`, "?a=1&b=2&copy=3=R&D © 2024 &lt;"},
	{"whitespace", "<a href=1>\n a\u00a0\u2003b&nbsp;&#10; c\u3000&ThickSpace;\u0085</a>", "1=a b c"},
	{"not whitespace", "<a href=1>a\u200bb\u3001\x1bc\x00d</a>", "1=a\u200bb\u3001\x1bcd"},
	{"inline children", `<a href=1>un<b>believ</b><x-y>able</x-y></a>`, "1=unbelievable"},
	{"block children", `<a href=1><h2>a</h2>b<div>c</div>d<br>e</a>`, "1=a b c d e"},
	{"code", `<a href=1>a<script>"</a>"</script><style>p{}</style><!-- c -->b</a>`, "1=ab"},
	{"code in svg", `<a href=1><svg><style>p{}</style><title>t</title><![CDATA[&lt;]]></svg>b</a>`, "1=t&lt;b"},
	{"fallback", `<a href=1>a<iframe><a href=2>b</a></iframe></a>`, "1=a"},
	{"template and noscript", `<template><a href=1>a</a></template><noscript><a href=2>b</a></noscript>`, "1=a|2=b"},
	{"not links", `<!--<a href=1>a</a>--><textarea><a href=2></textarea><p title="<a href=3>">`, ""},
	{"repeated href", `<a href=1 HREF=2>a</a>`, "1=a"},
	{"href as written", "<a href='100%'>a</a><a href=' b\r\nc'>d</a>", "100%=a| b\nc=d"},
	{"nested", `<a href=1>a<a href=2>b</a>c</a>`, "1=a|2=b"},
	{"ended by a named anchor", `<a href=1>a<a name=2>b</a>`, "1=a"},
	{"unclosed at the end", `<a href=1>a <b>b`, "1=a b"},
	{"unclosed in its parent", `<div><a href=1>a<div>b</div></div>c<a href=2>d</a>`, "1=a b|2=d"},
	{"unclosed in an item", `<ul><li><a href=1>a<li>b</ul>`, "1=a"},
	{"unclosed around items", `<ul><a href=1> <li>a</li><li>b<a href=2>c</a></ul>`, "1=a b|2=c"},
	{"unclosed in a cell", `<table><td><a href=1>a<td>b</a></table>`, "1=a"},
	{"table inside", `<a href=1><table><tr><td>a<td>b</table>c</a>`, "1=a b c"},
	{"stray end tag", `<a href=1>a</span> b</a>`, "1=a b"},
	{"self-closing means nothing", `<a href="1"/>a</a>`, "1=a"},
	{"self-closing in svg", `<svg><a href="1"/><text>a</text></svg>`, "1="},
	{"deep", strings.Repeat("<div>", 1000) + `<a href=1>a</a>`, "1=a"},
}

func TestAnchors(t *testing.T) {
	var e Extractor
	for _, c := range anchorCases {
		// Padding puts the markup in reach of the scanner's fast path.
		for _, html := range []string{c.html, "<body>" + c.html + strings.Repeat(" ", 200)} {
			if _, links := e.Anchors([]byte(html)); hrefsAndTexts(links) != c.want {
				t.Errorf("%s: Anchors gives %q, want %q", c.name, hrefsAndTexts(links), c.want)
			}
			if _, links := e.DescribedLinks([]byte(html)); hrefsAndTexts(links) != c.want {
				t.Errorf("%s: Links gives %q, want %q", c.name, hrefsAndTexts(links), c.want)
			}
		}
	}
}

func TestBase(t *testing.T) {
	var e Extractor
	for html, want := range map[string]string{
		`<p>`: "",
		`<base target=x><base href="/a&amp;b"><base href=/c>`:     "/a&b",
		`<base href=""><base href=/c>`:                            "",
		`<template><base href=/a></template><base href=/b>`:       "/b",
		`<svg><base href=/a /></svg><a href=1><base href=/b></a>`: "/b",
	} {
		a, _ := e.Anchors([]byte(html))
		l, _ := e.DescribedLinks([]byte(html))
		if h := e.Head([]byte(html)).Base; string(a) != want || string(l) != want || string(h) != want {
			t.Errorf("%s: bases %q, %q and %q, want %q", html, a, l, h, want)
		}
	}
}

func describeLinks(links []Link) (lines []string) {
	for _, l := range links {
		line := fmt.Sprintf("%s@%s %s", l.Element, l.Attr, l.Href)
		names := strings.Fields("rel alt title target hreflang type method")
		for i, v := range [][]byte{l.Rel, l.Alt, l.Title, l.Target, l.Hreflang, l.Type, l.Method} {
			if v != nil {
				line += fmt.Sprintf(" %s=%s", names[i], v)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestLinks(t *testing.T) {
	const html = `<link rel=icon href=i.png><script src=s.js type=module></script>
		<style>@import "a.css"; @import url(b.css); p{background:URL( 'c (1).png' )} q{x:url()}</style>
		<body background=bg.gif><a href=1 target=_top title="A&amp;B" rel="" hreflang=de data-href=2>
		<img longdesc=d.html src=p.png alt="" srcset="no.png 2x"></a><My-Card data-uri=3>
		<form action=/s method=post><input onclick="window.open('/win', 'x')"></form>
		<div onclick="location.href = '/to?a&amp;b'"></div><div onclick="count()"></div>
		<video src=v.mp4 poster=v.jpg></video><q cite=q.html></q><img>`
	want := []string{
		"link@href i.png rel=icon", "script@src s.js type=module",
		"style@ b.css", "style@ c (1).png", "style@ a.css",
		"body@background bg.gif", "a@data-href 2", "a@href 1 rel= title=A&B target=_top hreflang=de",
		"img@src p.png alt=", "img@longdesc d.html", "my-card@data-uri 3",
		"form@action /s method=post", "input@onclick /win", "div@onclick /to?a&b",
		"video@src v.mp4", "video@poster v.jpg", "q@cite q.html",
	}
	var e Extractor
	if _, links := e.DescribedLinks([]byte(html)); !slices.Equal(describeLinks(links), want) {
		t.Errorf("got\n%s", strings.Join(describeLinks(links), "\n"))
	}
}

func checkEach(t *testing.T, method func([]byte) []byte, cases map[string]string) {
	t.Helper()
	for html, want := range cases {
		if got := method([]byte(html)); string(got) != want {
			t.Errorf("%q gives %q, want %q", html, got, want)
		}
	}
}

func TestText(t *testing.T) {
	checkEach(t, new(Extractor).Text, map[string]string{
		"": "",
		"<title> A &amp; B </title><p>one\n two<p>three<br><br>four ": "A & B\none two\nthree\nfour",
		"<span>1</span><span>Intro</span><nav>x</nav>y":               "1Intro\nx\ny",
		"<table><tr><td>a<td>b<tr><td>c</table>":                      "a b\nc",
		"a<script>b</script><style>c</style><!--d-->e<noscript>f":     "ae\nf",
		"a  b<pre>c  d\r\n\n\t&lt;<b>e </b> f</pre>g  h":              "a b\nc  d\n\n\t<e  f\ng h",
		"a\x01\x7fb<pre>\x1bc":                                        "a b\n c",
		"<textarea>&lt;b>  x</textarea><iframe><p>y</iframe>":         "<b> x",
		"<xmp>never closed":                                           "never closed",
		"<select><option>a<option>b</select>":                         "a b",
		"<xmp><b>  x</xmp><plaintext><i>&amp;":                        "<b>  x\n<i>&amp;",
	})
}

func TestTitle(t *testing.T) {
	checkEach(t, new(Extractor).Title, map[string]string{
		"<p>none": "",
		"<title>\n A  &amp; <b>B </title><title>C</title>": "A & <b>B",
		"<svg><title>icon</title></svg><title>page":        "page",
		"</title><title>": "",
	})
}

func TestLanguage(t *testing.T) {
	checkEach(t, new(Extractor).Language, map[string]string{
		`<html><body><p lang=fr>`: "",
		`<html lang=" en-GB "><meta http-equiv=content-language content=de>`: "en-GB",
		`<html lang="" xml:lang=nl>`:                                         "nl",
		`<html><meta http-equiv=Content-Language content="de, fr">`:          "de",
		`<html><body lang=sv>`:                                               "sv",
	})
}

func TestHead(t *testing.T) {
	head := new(Extractor).Head([]byte(`<html lang=en><title>T</title><meta name=a content="b&amp;c"><meta charset=utf-8>
		<link rel=next href=/2><link rel=none><script>x</script><body><script src=s.js></script><meta property=p content>`))
	got := fmt.Sprintf("%s %s %q", head.Title, head.Lang, head.Metas)
	const want = `T en [{"a" "" "" "" "b&c"} {"" "" "" "" ""} {"" "p" "" "" ""}]`
	if got != want || head.Metas[2].Content == nil || head.Metas[1].Content != nil {
		t.Errorf("got %s", got)
	}
}

func TestResultsOutliveOtherMethods(t *testing.T) {
	var e Extractor
	_, links := e.Anchors([]byte(`<a href="a&amp;b">one</a>`))
	title := e.Title([]byte(`<title>first</title>`))
	other := []byte(`<html lang="e&#110;"><title>second</title><a href="c&amp;d">two</a>`)
	e.Links(other)
	e.Text(other)
	e.Head(other)
	e.Language(other)
	if got := hrefsAndTexts(links) + " " + string(title); got != "a&b=one first" {
		t.Errorf("got %q", got)
	}
}
