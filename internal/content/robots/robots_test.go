package robots

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestRules(t *testing.T) {
	for _, c := range []struct{ file, allowed, denied string }{
		{"User-agent: *\nDisallow: /a", "/A /b /robots.txt", "/a /about"},
		{"User-agent: *\nDisallow: /p\nAllow: /p", "/p", ""},
		{"User-agent: *\nDisallow: /\nAllow: /$", "/ /robots.txt", "/x"},
		{"User-agent: *\nDisallow: /*.gif$", "/a.gif?x=1", "/a.gif /a.gif.gif"},
		{"User-agent: *\nDisallow: /baz\nDisallow: /é\nDisallow: /a%2fb", "/a/b", "/%62az /%c3%a9 /a%2Fb"},
		{"User-agent: *\nDisallow: /a%2Ab\nDisallow: /c$d", "/axb /c", "/a*b /c$d"},
		{"User-agent: *\nDisallow:", "/x", ""},
		{"Disallow: /stray\nUser-agent: *\nDisallow: /a\n\nUser-agent: *\nDisallow: /b", "/stray", "/a /b"},
		{"User-agent: *\nDisallow: /\nUser-agent: BOT2/1.0\nDisallow: /a", "/b", "/a"},
		{"User-agent: bot\nDisallow: /a\nUser-agent: bot22\nDisallow: /b", "/a /b", ""},
		{"User-agent: bot2\nSitemap: /s\n\nUser-agent: x\rDisallow: /a # why", "/b", "/a"},
		{"User-agent: *\nDisallow: /\nUser-agent: bot2", "/a", ""},
		{"User-agent: *\nDisallow: /" + strings.Repeat("*a", 200) + "b", "/" + strings.Repeat("a", 2000), ""},
		{"User-agent: *\nDisallow: /\n#" + strings.Repeat("x", MaxSize-36) + "\nAllow: /only-this", "", "/other"},
	} {
		rules := Parse([]byte(c.file), "bot2")
		for path := range strings.FieldsSeq(c.allowed + " " + c.denied) {
			if want := slices.Contains(strings.Fields(c.allowed), path); rules.Allows(path) != want {
				t.Errorf("%.80q: Allows(%.40q) is not %v", c.file, path, want)
			}
		}
	}
}

func TestSitemaps(t *testing.T) {
	body := []byte("\ufeffSITEMAP : /1.xml # main\rSitemap:\n# Sitemap: /no.xml\n<pre>Site-map:/2.xml</pre><a>Sitemap page</a>\nSitemap /3.xml")
	if got := Sitemaps(body); !slices.Equal(got, []string{"/1.xml", "", "/2.xml"}) {
		t.Errorf("Sitemaps gives %q", got)
	}
	if got := Parse(body, "bot").Sitemaps; !slices.Equal(got, []string{"/1.xml", "/2.xml", "/3.xml"}) {
		t.Errorf("Parse gives %q", got)
	}
}

func TestDelay(t *testing.T) {
	for value, want := range map[string]time.Duration{"2": 2 * time.Second, "0.5": time.Second / 2, "0,5": time.Second / 2, "-1": 0, "NaN": 0, "soon": 0, "1e30": 1e9 * time.Second} {
		if got := Parse([]byte("User-agent: x\nCrawl-delay: 9\nAllow: /\nUser-agent: *\nCrawl-delay: "+value), "bot").Delay; got != want {
			t.Errorf("%s gives %s", value, got)
		}
	}
}

func TestTags(t *testing.T) {
	for value, want := range map[string]Tags{
		"None": {NoIndex: true, NoFollow: true},
		"other: noindex, nofollow, bot: noarchive":               {NoArchive: true},
		"max-image-preview: none, nofollow":                      {NoFollow: true},
		"unavailable_after: Wed, 03 Dec 2025 13:09:53 GMT, none": {NoIndex: true, NoFollow: true},
	} {
		var got Tags
		if got.AddHeader(value, "Bot"); got != want {
			t.Errorf("%q gives %+v", value, got)
		}
	}
	var got Tags
	got.AddMeta("other", "noindex", "bot")
	got.AddMeta("ROBOTS", "max-image-preview: none, NoFollow", "bot")
	if got != (Tags{NoFollow: true}) {
		t.Errorf("meta gives %+v", got)
	}
}

// googleOnly are the vectors that docs/reference/quality.md names.
var googleOnly = []string{
	"index-page http://foo.com/allowed-slash/",
	"non-ascii-paths http://foo.bar/foo/bar/ツ",
	"non-ascii-paths http://foo.bar/foo/bar/ツ",
	"non-ascii-paths http://foo.bar/foo/bar/baz",
}

var (
	field  = regexp.MustCompile(`(\w+):\s*((?:"(?:[^"\\]|\\.)*"\s*)+|\w+)`)
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func TestGoogleVectors(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "vectors/robots/google-spec-test/correctness"), "*.textproto"))
	var differing []string
	cases := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		values := map[string]string{}
		for _, match := range field.FindAllStringSubmatch(string(text), -1) {
			values[match[1]] = ""
			for _, part := range quoted.FindAllString(match[2], -1) {
				unquoted, err := strconv.Unquote(strings.ReplaceAll(part, `\'`, "'"))
				if err != nil {
					t.Fatalf("%s: %s: %v", file, part, err)
				}
				values[match[1]] += unquoted
			}
			if match[1] != "expected_outcome" {
				continue
			}
			cases++
			_, target := weburl.Split(cmp.Or(values["testurl"], "http://a.test/"))
			if Parse([]byte(values["robotstxt"]), values["useragent"]).Allows(target) != (match[2] == "ALLOWED") {
				differing = append(differing, strings.TrimSuffix(filepath.Base(file), ".textproto")+" "+values["testurl"])
			}
		}
	}
	if t.Logf("%d cases", cases); !slices.Equal(differing, googleOnly) {
		t.Errorf("these differ: %q", differing)
	}
}

func TestByteOrderMarks(t *testing.T) {
	for _, name := range []string{"utf8", "utf16le", "utf16be"} {
		body, err := os.ReadFile(testenv.Shared(t, "vectors/robots/crawler-commons/robots-with-"+name+"-bom.txt"))
		if err != nil || Parse(body, "bot").Allows("/profile") {
			t.Errorf("%s: the rules are not read: %v", name, err)
		}
	}
}
