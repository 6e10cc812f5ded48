package contact

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestEmailsInLinks(t *testing.T) {
	checkBodies(t, "http://mill.test/", map[string]string{
		`<a href="mailto:Ada@Mill.TEST">write</a>`:                          "ada@mill.test",
		`<area href=" MAILTO: ada%40mill.test?subject=100%">`:               "ada@mill.test",
		`<a href="mailto:a@mill.test,b@mill.test; c@mill.test">`:            "a@mill.test | b@mill.test | c@mill.test",
		`<a href="mailto:Ada%20Miller%20%3Cada@mill.test%3E">`:              "ada@mill.test",
		`<a href="mailto:?to=a@mill.test&cc=b@mill.test&body=c@mill.test">`: "a@mill.test",
		"<a href='mailto://ada@mi\nll.test'>":                               "ada@mill.test",
		`<a href="&#109;ailto:ada&#64;mill.test">`:                          "ada@mill.test",
		`<a href="mailto:o'neill+rye@mühle.example">`:                       "o'neill+rye@xn--mhle-0ra.example",
		`<a href="mailto:?subject=Look&body=x">share</a>`:                   "",
		`<a href="mailto:ada@mill">`:                                        "",
		`<!-- <a href="mailto:ada@mill.test"> -->`:                          "",
	})
}

func TestEmailsInText(t *testing.T) {
	checkBodies(t, "http://mill.test/", map[string]string{
		"Write to ada@mill.test.":                      "ada@mill.test",
		"('ada@mill.test'), &lt;bo@example.co.za&gt;":  "ada@mill.test | bo@example.co.za",
		"<b>Mail</b><i>ada@mill.test</i><b>Call</b>":   "ada@mill.test",
		"ada@<wbr>mill<!-- -->.test":                   "ada@mill.test",
		"Sales.....ada@mill.test...or not":             "ada@mill.test",
		"ada@example.com.Call us":                      "ada@example.com",
		"Ada@Example.Co.Uk":                            "ada@example.co.uk",
		"邮箱ada@mill.test或电话":                           "ada@mill.test",
		"müller@mill.test":                             "müller@mill.test",
		"a@mill.test/b@mill.test":                      "a@mill.test | b@mill.test",
		"logo@2x.jpg logo@3x.zip icon@large.png":       "",
		"left-pad@1.3.0 root@192.0.2.1 me@home":        "",
		"@ada@social.example":                          "",
		"https://ada@mill.test ftp://a:b@mill.test/x":  "",
		"git@mill.test:rye.git deploy@mill.test:/srv":  "",
		"ssh ada@mill.test":                            "",
		"ada_<b>miller@mill.test</b>":                  "",
		"20260105093011.ga48213.b7c1@mx.mill.test":     "",
		"<code>ada@mill.test</code> bo@mill.test":      "bo@mill.test",
		"<p><code>x</p>ada@mill.test":                  "ada@mill.test",
		"<script>a='ada@mill.test'</script>":           "",
		"<textarea>ada@mill.test</textarea>":           "",
		"<input placeholder=ada@mill.test>":            "",
		strings.Repeat("a", maxLocal+1) + "@mill.test": "",
	})
}

func TestObfuscatedEmailsAreCountedAndNotDecoded(t *testing.T) {
	for body, want := range map[string]int64{
		"ada [at] mill.test":                      1,
		"ada(at)mill(dot)test, bo{AT}mill[.]test": 2,
		"ada at mill dot co dot test":             1,
		"ada @ mill.test":                         1,
		"ada<b>@</b>mill.test":                    1,
		"ad***@mill.test ad...@mill.test":         2,
		"nqn@zvyy.grfg":                           1,
		"ada@NOSPAMmill.test":                     1,
		`<a href="mailto:ada[at]mill.test">`:      1,
		`<a href="/cdn-cgi/l/email-protection#0061"><span data-cfemail="0061">[email protected]</span></a>`: 1,
		`<a href="/cdn-cgi/l/email-protection" data-cfemail="0061">[email protected]</a>`:                   1,
		`<a href="https://mill.test/cdn-cgi/l/email-protection#0061">a</a><i data-cfemail="0061">`:          2,
		"Meet at noon (at the mill), clause 3(a) applies, 5 @ 2.50":                                         0,
	} {
		found := findOn(t, new(Finder), fixture.Page{URL: "http://mill.test/", Body: "<p>" + body})
		if len(found.Contacts) > 0 || found.LeftOut[obfuscated] != want {
			t.Errorf("%s: %v", body, found)
		}
	}
}

func TestPlaceholdersAreLeftOutOnOrdinarySites(t *testing.T) {
	const body = `ada@example.com you@mill.test <a href="mailto:info@your-domain.example"></a> (202) 555-0143
		<a href="mailto:bo@example.com"></a> <a href="tel:+12025550144"></a>`
	found := findOn(t, new(Finder), fixture.Page{URL: "http://mill.invalid/", Body: "<html lang=en>" + body})
	if got := valuesOf(found); got != "bo@example.com | +12025550144" || found.LeftOut[placeholder] != 4 {
		t.Errorf("%v", found)
	}
	if found = findOn(t, new(Finder), fixture.Page{URL: "http://mill.test/", Body: "<html lang=en>" + body}); len(found.Contacts) != 6 {
		t.Errorf("on an example site: %v", found)
	}
}
