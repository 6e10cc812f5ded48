package page_test

import (
	"errors"
	"testing"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

func TestAbout(t *testing.T) {
	html := `<title>The mill</title><meta property=og:description content="Shorter"><meta name=description content=" Oak &amp;amp;
		iron"><script type="application/ld+json">{"@type":"WebSite","name":"Valley Post"}</script><h1>The mill</h1><p>By Ada Quern | 9 May 2021`
	const pdfHeader = "application/pdf\r\nLink: </next>; rel=next, <https://creativecommons.org/licenses/by/4.0/>; rel=\"license\""
	r := read(response("text/html", html)+response(pdfHeader, "%PDF-1.4", "WARC-Target-URI: https://a.example/2020/02/03/a.pdf"), page.HTML)
	for _, want := range []page.About{
		{Published: "2021-05-09", Author: "Ada Quern", Description: "Oak & iron", SiteName: "Valley Post"},
		{Published: "2020-02-03", License: "CC-BY-4.0"},
	} {
		p, err := r.Next()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := p.About(); got != want || err != nil {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
}

func TestRobots(t *testing.T) {
	for _, c := range []struct{ header, html, want string }{
		{"", `<meta name=robots content="index, follow, max-image-preview: none">`, ""},
		{"", `<meta name=ROBOTS content="NoAI, noimageai"><p><meta name=robots content="none noai">`, "noai,nofollow,noimageai,noindex"},
		{"", `<meta name=CCBot content=noarchive><meta name=Google-Extended content=noindex><meta name=keywords content=none>`, "ccbot:noarchive,google-extended:noindex"},
		{"", `<meta name=tdm-reservation content=1>`, "tdm-reservation"},
		{"\r\nTDM-Reservation: 0\r\nContent-Usage: train-ai=y", "", ""},
		{"\r\nTDM-Reservation: 1\r\nContent-Usage: search=y, train-ai=n;x=1\r\nContent-Signal: ai-train=no", "", "ai-train=n,tdm-reservation,train-ai=n"},
		{"\r\nX-Robots-Tag: noml, GPTBot: noindex, nofollow\r\nx-robots-tag: unavailable_after: 25 Jun 2030 15:00:00 PST, nosnippet", "", "gptbot:nofollow,gptbot:noindex,noml,nosnippet"},
		{"\r\nX-Robots-Tag: noai", "%PDF-1.4 <meta name=robots content=none>", "noai"},
	} {
		p, err := read(response("text/html"+c.header, c.html), page.HTML).Next()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := p.Robots(); got != c.want || err != nil {
			t.Errorf("%q and %q give %q and %v, want %q", c.header, c.html, got, err, c.want)
		}
	}
}

func TestAboutAndRobotsNeedTheHTML(t *testing.T) {
	r := read(wetRecord("text"), 0)
	p, err := r.Next()
	if err != nil {
		t.Fatal(err)
	}
	var unserved *page.UnservedError
	_, aboutErr := p.About()
	_, robotsErr := p.Robots()
	if !errors.As(aboutErr, &unserved) || !errors.As(robotsErr, &unserved) {
		t.Errorf("WET gives %v and %v", aboutErr, robotsErr)
	}
	r.Reset(nil)
	if _, err := p.About(); !errors.Is(err, warc.ErrStale) {
		t.Errorf("a stale page gives %v", err)
	}
}
