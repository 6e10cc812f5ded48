package cdxindex

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func checkKey(t *testing.T, url, want string) {
	t.Helper()
	got, err := Key(url)
	if err != nil {
		got = "error"
	}
	if got != want {
		t.Errorf("Key(%q) = %q, want %q", url, got, want)
	}
}

func TestKey(t *testing.T) {
	id := strings.Repeat("a1", 16)
	for url, want := range map[string]string{
		"":                                   "-",
		" HTTPS://WWW.www7.Shop.Test:443/":   "test,shop)/",
		"shop.test:0080/a\n/b\u2028":         "test,shop)/a/b",
		"https://u:p@a..shop.test.:80#x":     "test,shop,a:80)/",
		"shop.test/a/%252e%252e/B//c/./":     "test,shop)/b/c",
		"shop.test/%":                        "test,shop)/%25",
		"shop.test/Ö %e9":                    "test,shop)/%c3%96%20%e9",
		"shop.test?z=1&a=&a&a-=0":            "test,shop)/?a&a=&a-=0&z=1",
		"shop.test/?SID=" + id + "&x=1":      "test,shop)/?x=1",
		"shop.test/?sid=" + id + "0":         "test,shop)/?sid=" + id + "0",
		"shop.test/(" + id[:24] + ")/a.aspx": "test,shop)/a.aspx",
		"straße.test":                        "test,strasse)/",
		"%6Dü.test":                          "test,xn--m-eha)/",
		"http://2130706433/":                 "1,0,0,127)/",
		"http://[::1]/":                      "::1)/",
		"dns:a.test":                         "test,a)",
		"shop.test:http/":                    "error",
	} {
		checkKey(t, url, want)
	}
}

func TestKeysOfTheReferenceTables(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "reference/cdx.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, tables, _ := strings.Cut(string(text), "\n## 6.")
	tables, _, _ = strings.Cut(tables, "\n## 8.")
	const hex = "0123456789abcdef0123456789abcdef"
	tables = strings.NewReplacer("{H}", hex, "{HU}", strings.ToUpper(hex), "` + raw byte 0x7F + `", "\x7f").Replace(tables)
	pair, checked := regexp.MustCompile("^`([^`]*)` \\| `?([^`|]*[^`| ])`? \\|"), 0
	for line := range strings.Lines(tables) {
		// A row has one pair and another tool's key, or else two pairs.
		for rest := strings.TrimPrefix(line, "| "); pair.MatchString(rest); checked++ {
			match := pair.FindStringSubmatch(rest)
			checkKey(t, match[1], match[2])
			rest = strings.TrimSpace(rest[len(match[0]):])
		}
	}
	if checked != 9+62 {
		t.Errorf("checked %d keys", checked)
	}
}

func TestRealLinesAreReproduced(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "samples/commoncrawl/index/cdx-00187"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(text)) {
		c, err := ParseLine(line)
		if err != nil {
			t.Fatal(err)
		}
		checkKey(t, c.URL, c.Key)
		if got := string(c.AppendCDXJ(nil)); strings.TrimSpace(got) != strings.TrimSpace(line) {
			t.Errorf("got  %swant %s", got, line)
		}
		checked++
	}
	if checked != 1140 {
		t.Errorf("checked %d lines", checked)
	}
}

func TestPatterns(t *testing.T) {
	urls := strings.Fields(`a.test/ a.test/d a.test/d/x a.test/dog a.test/d?q=1 sub.a.test/ a-b.test/ a.test:81/ b.example/ a.test/*`)
	for pattern, want := range map[string]string{
		"a.test":                "a.test/",
		"https://www.A.test/d/": "a.test/d",
		"a.test/d*":             "a.test/d a.test/d/x a.test/dog a.test/d?q=1",
		"a.test/d/*":            "a.test/d/x",
		"a.test/d?*":            "a.test/d?q=1",
		"a.test/*":              "a.test/ a.test/d a.test/d/x a.test/dog a.test/d?q=1 a.test/*",
		"http://*.a.test/*":     "a.test/ a.test/d a.test/d/x a.test/dog a.test/d?q=1 sub.a.test/ a.test/*",
		"a.test:81/*":           "a.test:81/",
		"*.example":             "b.example/",
		"*":                     strings.Join(urls, " "),
	} {
		p, err := ParsePattern(pattern)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, url := range urls {
			if matches([]Pattern{p}, lineKey(url)) {
				got = append(got, url)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s matches %v, want %s", pattern, got, want)
		}
	}
	for _, pattern := range []string{"", "*.", "*.a.test/d", "a.*.test", "*a.test", "a.test:x", "two words", "http://"} {
		if _, err := ParsePattern(pattern); err == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}

func FuzzKeyAndPattern(f *testing.F) {
	for _, seed := range []string{"a.test/m%FC?b=1&a", "http://[::1]:8/../%25", "*.ß.test", "dns:", "1.2.3.04/(x)/", "urn:%ff*", "a.!b", `{"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, url string) {
		_, _ = ParsePattern(url)
		c := Capture{Key: lineKey(url), Timestamp: "20260101000000", URL: url}
		for _, line := range [][]byte{c.AppendCDXJ(nil), c.AppendCDX11(nil)} {
			if back, err := ParseLine(content(string(line))); err != nil || back.Key != c.Key {
				t.Fatalf("%q reads back as %q, %v", line, back.Key, err)
			}
		}
	})
}
