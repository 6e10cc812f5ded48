package contact

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func script(json string) string { return `<script type="application/ld+json">` + json + "</script>" }

func TestJSONLD(t *testing.T) {
	checkBodies(t, "http://mill.test/", map[string]string{
		script(`{"@graph":[{"contactPoint":[{"telephone":["020 7946 0958"],"email":"mailto:ada@mill.test","faxNumber":"+442079460000"}],
			"sameAs":["https://x.com/examplemill","https://wiki.test/Mill"],
			"address":{"addressCountry":{"name":"United Kingdom"},"postalCode":"ZZ1 1ZZ","streetAddress":"1 Mill &amp; Weir\nLane"}}]};`): "1 Mill & Weir Lane, ZZ1 1ZZ, United Kingdom | ada@mill.test | " + london + " | https://x.com/examplemill",
		script(`{"schema:telephone":{"@value":"+1 202 555 0143 or +44 20 7946 0958"}}`):   washington + " | " + london,
		script(`{"address":"1 Mill Lane, Exampleton"}`):                                   "1 Mill Lane, Exampleton",
		script(`{"address":[{"addressLocality":"Exampleton"},"Exampleton","192.0.2.1"]}`): "",
		script(`{"email":"ada@mill.test"`) + script(`{"email":"bo@mill.test"}`):           "bo@mill.test",
		`<script type="application/json">{"email":"ada@mill.test"}</script>`:              "",
	})
}

func TestMicrodata(t *testing.T) {
	const office = `<div itemprop=address itemscope><span itemprop=postalCode>%d</span> <span itemprop=streetAddress><span>%[1]d</span> Mill Lane,</span></div>`
	checkBodies(t, "http://example.us/", map[string]string{
		fmt.Sprintf(office, 1) + fmt.Sprintf(office, 2):                                 "1 Mill Lane, 1 | 2 Mill Lane, 2",
		`<p itemprop=address>1 Mill Lane<br>Exampleton</p>`:                             "1 Mill Lane Exampleton",
		`<i itemprop=streetAddress>1 Mill Lane</i><i itemprop=streetAddress>Unit 2</i>`: "1 Mill Lane, Unit 2",
		`<span itemProp="name telephone"><span>202</span>5550143</span>`:                washington,
		`<meta itemprop=email content=ada@mill.test>`:                                   "ada@mill.test",
		`<link itemprop=sameAs href=https://x.com/examplemill>`:                         "https://x.com/examplemill",
		`<span itemprop=streetAddress>` + strings.Repeat("<p>1 long story", 100):        "",
	})
}

func TestEachValueComesOnceWithItsBestEvidence(t *testing.T) {
	body := `<p>a@mill.test b@mill.test c@mill.test d@mill.test D@mill.test
		<i itemprop=email>a@mill.test b@mill.test c@mill.test</i>` + script(`{"email":["a@mill.test","b@mill.test"]}`) + `<a href=mailto:a@mill.test>`
	const want = "[{email a@mill.test link false} {email b@mill.test json-ld false} {email c@mill.test microdata false} {email d@mill.test text false}]"
	if got := fmt.Sprint(findOn(t, new(Finder), fixture.Page{URL: "http://mill.test/", Body: body}).Contacts); got != want {
		t.Error(got)
	}
}

func TestPlainText(t *testing.T) {
	found := findOn(t, new(Finder), fixture.Page{URL: "http://example.us/", Type: "text/plain", Body: "Ada <ada@mill.test>\r\nPhone:\r\n2025550143\n202\n555-0144"})
	if got := valuesOf(found); got != "ada@mill.test | "+washington {
		t.Error(got)
	}
}

var (
	pieces = []string{
		"ada", "@", "mill.test", ".", "..", " ", "+", "1", "44", "0", "202", "555", "0143", "202-555-0143", "-", "(", ")", "/", "０", "٣", "ü", "\xff", "\x1f",
		"Tel", "Fax", "[at]", " at ", " dot ", "%", "#", "?", ";", "x", "<p>", "<b>", "</b>", "<code>", "<svg>", `">`, `<a href="mailto:`, `<a href="tel:`,
		`<a href="//facebook.com/`, `<a href="//wa.me/`, "pg/", "pages/", "Webdesign:", "هاتف", "电", "fax", "|", "<br>", "<h2>", `<a rel=me href="//social.test/@`, "<b itemprop=address>", "<b itemprop='telephone streetAddress'>",
		`<script type=application/ld+json>{"telephone":"`, `"}</script>`,
	}
	normalForms = map[string]*regexp.Regexp{
		Email:  regexp.MustCompile(`^[^@\s]+@[a-z0-9.-]+$`),
		Phone:  regexp.MustCompile(`^\+[1-9]\d{5,18}$`),
		Social: regexp.MustCompile(`^https://[a-z0-9.-]+(/\S+)?$`),
	}
)

func checkAnyBody(t *testing.T, reused *Finder, body string) (contacts int) {
	on := fixture.Page{URL: "http://example.us/", Body: "<html>" + body, Type: "text/html; charset=utf-8"}
	found := findOn(t, reused, on)
	for _, c := range found.Contacts {
		if !utf8.ValidString(c.Value) || c.Kind != Address && !normalForms[c.Kind].MatchString(c.Value) {
			t.Errorf("%q gives %+v", body, c)
		}
	}
	if fresh := findOn(t, new(Finder), on); fmt.Sprint(fresh) != fmt.Sprint(found) {
		t.Errorf("%q gives %v, but %v after other pages", body, fresh, found)
	}
	return len(found.Contacts)
}

func TestSoupGivesNormalFormsWhateverCameBefore(t *testing.T) {
	testenv.Slow(t)
	rng, f, contacts := rand.New(rand.NewPCG(1, 2)), new(Finder), 0
	for range 2000 {
		contacts += checkAnyBody(t, f, string(htmltest.Soup(rng, pieces, 60)))
	}
	if contacts == 0 {
		t.Error("no page had a contact")
	}
}

func FuzzFind(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	f.Add(`<a href="tel:+1 202 555 0143">ada@mill.test</a> Tel 202-555-0144 <a href=//x.com/mill>`)
	finder := new(Finder)
	f.Fuzz(func(t *testing.T, body string) { checkAnyBody(t, finder, body) })
}

// Work that grew with the square of any of these would run into the test's time limit.
func TestRepetitivePages(t *testing.T) {
	testenv.Slow(t)
	for _, piece := range []string{"a@", "@", "1", "1 ", "(", "a.", "Tel 2025550143 ", "no ", " dot ", "<b itemprop=address>", "1234567,", "Design: a@b.de<br>"} {
		body := "<html>" + strings.Repeat(piece, 1<<20/len(piece)) + "<p>ada@mill.test"
		if got := valuesOf(findOn(t, new(Finder), fixture.Page{URL: "http://example.us/", Body: body})); !strings.Contains(got, "ada@mill.test") {
			t.Errorf("after many %q: %q", piece, got)
		}
	}
}
