package weburl

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const page = "https://a.test/x/y.html?q#f"

var resolved = map[string]string{
	"":                          "https://a.test/x/y.html?q",
	"#top":                      "https://a.test/x/y.html?q#top",
	"?a='b'":                    "https://a.test/x/y.html?a=%27b%27",
	"100%":                      "https://a.test/x/100%",
	" /one\n/two\t.html\r\n":    "https://a.test/one/two.html",
	"../../../z/./%2e%2E/w/..":  "https://a.test/",
	"//B.test:443":              "https://b.test/",
	"HTTP://b.test:0443/a b/é":  "http://b.test:443/a%20b/%C3%A9",
	`\\b.test\c`:                "https://b.test/c",
	"https:z":                   "https://a.test/x/z",
	"http://bücher.example/":    "http://xn--bcher-kva.example/",
	"http://0x7f.1/":            "http://127.0.0.1/",
	"mailto:ann@a.test":         "mailto:ann@a.test",
	"JavaScript:void(0)":        "javascript:void(0)",
	"/\xff":                     "https://a.test/%EF%BF%BD",
	"http://":                   "",
	"http://b.test:65536/":      "",
	"http://two words.example/": "",
}

func TestResolve(t *testing.T) {
	for ref, want := range resolved {
		if got := Resolve(page, ref); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", ref, got, want)
		}
	}
	if got := Resolve("not a url", "/x") + Resolve("not a url", "http://b.test"); got != "http://b.test/" {
		t.Errorf("against an invalid base: %q", got)
	}
}

func TestLimits(t *testing.T) {
	for _, ref := range []string{"/" + strings.Repeat("a", MaxLength), "http://" + strings.Repeat("é", maxHost)} {
		if got := Resolve(page, ref); got != "" {
			t.Errorf("resolved a link of %d bytes", len(ref))
		}
	}
}

func TestRebase(t *testing.T) {
	for href, want := range map[string]string{
		"/other/":       "https://a.test/other/z",
		"//b.test":      "https://b.test/z",
		"http://":       "https://a.test/x/z",
		"javascript://": "https://a.test/x/z",
	} {
		if got := NewBase(page, nil).Rebase(href).Resolve("z"); got != want {
			t.Errorf("base %q: got %q, want %q", href, got, want)
		}
	}
}

func TestQueryUsesTheDocumentCharset(t *testing.T) {
	latin := NewBase(page, charmap.Windows1252)
	for _, c := range [][2]string{
		{latin.Resolve("/é?é=中#é"), "https://a.test/%C3%A9?%E9=%26%2320013%3B#%C3%A9"},
		{latin.Resolve("mailto:a@a.test?subject=é"), "mailto:a@a.test?subject=%C3%A9"},
		{NewBase(page, simplifiedchinese.GBK).Resolve("/?q=中"), "https://a.test/?q=%D6%D0"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

// The full parser takes a host that ends like this for an IP address, which the
// standard does not.
var signedNumber = regexp.MustCompile(`(^|\.)-[0-9]+$`)

// agree checks the fast path against the full parser, and reports whether it
// took the link.
func agree(t *testing.T, base, ref string) bool {
	t.Helper()
	b := NewBase(base, nil)
	slow := b.resolveSlowly(clean(ref))
	if plain, ok := b.parts.resolvePlain(ref); ok && plain != slow {
		t.Errorf("%q against %q: taken as plain it gives %q, full parser %q", ref, base, plain, slow)
	}
	if host, ok := PlainHost(ref); ok && b.parts.scheme != "" && cmp.Or(host, Host(b.href)) != Host(b.Resolve(ref)) {
		t.Errorf("%q against %q: its plain host is %q, and it resolves to %q", ref, base, host, b.Resolve(ref))
	}
	fast, ok := b.parts.resolve(clean(ref))
	if ok && fast != slow && !signedNumber.MatchString(Host(fast)) {
		t.Errorf("%q against %q: fast path gives %q, full parser %q", ref, base, fast, slow)
	}
	return ok
}

func TestWebPlatformVectors(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "vectors/url/wpt/wpt-urltestdata.json"))
	if err != nil {
		t.Fatal(err)
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		t.Fatal(err)
	}
	total, fast := 0, 0
	for _, entry := range entries {
		var v struct{ Input, Base, Href string }
		if json.Unmarshal(entry, &v) != nil {
			continue // a comment
		}
		total++
		if agree(t, v.Base, v.Input) {
			fast++
		}
		if got := Resolve(v.Base, v.Input); got != v.Href {
			t.Errorf("%q against %q = %q, want %q", v.Input, v.Base, got, v.Href)
		}
	}
	if total < 800 || fast < 100 {
		t.Errorf("%d vectors, %d on the fast path", total, fast)
	}
}

func TestFastPathAgreesOnRandomLinks(t *testing.T) {
	testenv.Slow(t)
	pieces := strings.Fields(`http:// https:// // / / / . .. %2e %2E a.test B xn-- 1 0x : :80 :443 ? # @ \ % ' " ^ | { é _ - mailto: c:`)
	pieces = append(pieces, " ", "\n", "\x00", "\x7f", "\xff", "`")
	rng := rand.New(rand.NewPCG(1, 2))
	link := func() (s string) {
		for range rng.IntN(8) {
			s += pieces[rng.IntN(len(pieces))]
		}
		return s
	}
	for range 20000 {
		agree(t, "http://a.test/"+link(), link())
		agree(t, page, "//"+link())
		agree(t, page, "mailto:"+link())
		agree(t, page, "http://"+link()+"/"+link())
		agree(t, page, "https://a.test/"+link())
	}
}

func FuzzFastPath(f *testing.F) {
	for ref := range resolved {
		f.Add(page, ref)
	}
	f.Fuzz(func(t *testing.T, base, ref string) {
		agree(t, base, ref)
		if host := Host(ref); !strings.Contains(host, Domain(host)) && isASCII(host) {
			t.Errorf("Domain(%q) = %q", host, Domain(host))
		}
	})
}

func TestHostDomainTLD(t *testing.T) {
	for url, want := range map[string][3]string{
		"https://u:p@WWW.Example.co.uk.:8080/a@b": {"www.example.co.uk", "example.co.uk", "uk"},
		"http://a.b.github.io?x":                  {"a.b.github.io", "b.github.io", "io"},
		"//co.uk#x":                               {"co.uk", "co.uk", "uk"},
		"http://localhost":                        {"localhost", "localhost", "localhost"},
		"http://192.0.2.1:80/":                    {"192.0.2.1", "192.0.2.1", ""},
		"http://[2001:DB8::1]:80/":                {"2001:db8::1", "2001:db8::1", ""},
		"http://www.Bücher.example/a b":           {"www.xn--bcher-kva.example", "xn--bcher-kva.example", "example"},
		"mailto:ann@a.test":                       {},
		"/go?to=http://a.test/":                   {},
	} {
		host := Host(url)
		if got := [3]string{host, Domain(host), TLD(host)}; got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func BenchmarkResolve(b *testing.B) {
	base := NewBase(page, nil)
	refs := []string{"https://www.b.test/news/2024/story.html?id=7", "/about/team", "../img/logo.png", "#main"}
	for name, resolve := range map[string]func(string) string{"weburl": base.Resolve, "whatwg-url": base.resolveSlowly} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				resolve(refs[i%len(refs)])
			}
		})
	}
}
