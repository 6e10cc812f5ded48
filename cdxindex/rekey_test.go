package cdxindex

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// otherRules key a URL as other tools do.
var otherRules = map[string]func(u *url.URL) string{
	"as it is written": func(u *url.URL) string { return reversed(u) + ")" + u.RequestURI() },
	"in lower case": func(u *url.URL) string {
		return reverseLabels(strings.TrimPrefix(u.Hostname(), "www.")) + ")" + strings.ToLower(u.RequestURI())
	},
	"final comma": func(u *url.URL) string { return "(" + reversed(u) + ",)" + u.RequestURI() },
	"host first":  func(u *url.URL) string { return u.Host + u.RequestURI() },
	"plain URL":   func(u *url.URL) string { return u.String() },
	"POST": func(u *url.URL) string {
		path, query, _ := strings.Cut(lineKey(u.String()), "?")
		return path + "?__wb_method=post&body=1&" + query
	},
	"unreversed address": func(u *url.URL) string {
		return strings.Replace(lineKey(u.String()), "7,2,0,192", "192,0,2,7", 1)
	},
}

func reversed(u *url.URL) string {
	return reverseLabels(u.Hostname()) + strings.TrimPrefix(u.Host, u.Hostname())
}

var oddURLs = strings.Fields(`http://m.test/ http://www.m.test/docs/ http://m.test/Docs/Read.HTML http://m.test/docs/%7Eann
	http://m.test/docs/caf%C3%A9 http://m.test/docs/a%2Fb http://m.test/docs//twice http://m.test/docs/./dot http://m.test/find?z=1&a=2
	http://m.test/find/?q=a%20B http://m.test/find?sid=0123456789abcdef0123456789abcdef&q=1 https://m.test:443/port
	http://sub.m.test/x/ http://www2.m.test/two http://192.0.2.7/a/ http://7.2.0.192/a/ http://www1.test/ http://www2.test/ http://a.www1.test/`)

var oddPatterns = append(strings.Fields(`m.test/docs/* m.test/docs* m.test/find?* m.test/* *.m.test 192.0.2.7/* *.www1.test www2.test/*`), oddURLs...)

// urlsOf returns sorted URLs, and requires the captures to be in order of their keys.
func urlsOf(t *testing.T, captures []Capture) (urls []string) {
	t.Helper()
	if !slices.IsSortedFunc(captures, func(a, b Capture) int { return strings.Compare(a.Key, b.Key) }) {
		t.Errorf("the keys are out of order: %v", captures)
	}
	for _, c := range captures {
		urls = append(urls, c.URL)
	}
	slices.Sort(urls)
	return urls
}

// bulk is enough lines to make a remote file or cluster large.
func bulk() (lines []string) {
	r := rand.New(rand.NewPCG(5, 6))
	padding := make([]byte, 200)
	for i := range 10_000 {
		for j := range padding {
			padding[j] = byte(r.Uint32())
		}
		c := Capture{URL: fmt.Sprintf("http://%c.%s/p%d", 'a'+i%10, []string{"example", "org", "test"}[i%3], i), Timestamp: "20260101000000", Digest: fmt.Sprintf("%x", padding)}
		c.Key = lineKey(c.URL)
		lines = append(lines, string(c.AppendCDXJ(nil)))
	}
	return lines
}

func TestAFewKeysByOtherRulesAreFoundByTheirURLs(t *testing.T) {
	testenv.Slow(t)
	var own []string
	for i, address := range oddURLs {
		own = append(own, lineOf(address, "20260101000000", i))
	}
	slices.Sort(own)
	reference := NewZipNum("cluster.idx", newDisk(t, own, ZipNumWriterOptions{}).options())
	others := bulk()
	for rule, keyOf := range otherRules {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			var lines []string
			for _, address := range oddURLs {
				u, err := url.Parse(address)
				if err != nil {
					t.Fatal(err)
				}
				c := Capture{Key: keyOf(u), Timestamp: "20260101000000", URL: address}
				lines = append(lines, string(c.AppendCDXJ(nil)))
			}
			slices.Sort(lines)
			small := newDisk(t, lines, ZipNumWriterOptions{BlockLines: 3})
			large := newDisk(t, slices.Sorted(slices.Values(slices.Concat(lines, others))), ZipNumWriterOptions{BlockLines: 50})
			for name, index := range map[string]*Index{
				"small file": NewSortedFile("plain.cdxj", small.options()), "packed file": NewSortedFile("packed.cdxj.gz", small.options()),
				"small cluster": NewZipNum("cluster.idx", small.options()),
				"large file":    NewSortedFile(elsewhere+"plain.cdxj", large.options()), "large cluster": NewZipNum(elsewhere+"cluster.idx", large.options()),
			} {
				for _, text := range oddPatterns {
					if name == "small file" {
						index = NewSortedFile("plain.cdxj", small.options()) // Only a first search passes over other hosts.
					}
					want, _ := collect(reference.Search(t.Context(), mustParse(t, text)...))
					got, errs := collect(index.Search(t.Context(), mustParse(t, text)...))
					if len(want) == 0 || len(errs) > 0 || !slices.Equal(urlsOf(t, got), urlsOf(t, want)) {
						t.Errorf("%s, %s: got %q, %v; want %q", name, text, urlsOf(t, got), errs, urlsOf(t, want))
					}
				}
			}
		})
	}
}

func TestALargeFileIsBisectedUnlessItMustBeReadWhole(t *testing.T) {
	lines := slices.Sorted(slices.Values(bulk()))
	search := func(lines []string, readWhole bool, pattern string) (found int, share float64, isSampled bool) {
		d := &disk{files: map[string]*bytes.Buffer{"large": bytes.NewBufferString(strings.Join(lines, ""))}}
		options := d.options()
		options.ReadWhole, options.OnSample = readWhole, func() { isSampled = true }
		got, errs := collect(NewSortedFile(elsewhere+"large", options).Search(t.Context(), mustParse(t, pattern)...))
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		for _, r := range d.reads {
			share += float64(r.length) / float64(d.files["large"].Len())
		}
		t.Logf("%s: %d requests for %.0f%% of %d bytes", pattern, len(d.reads), 100*share, d.files["large"].Len())
		return len(got), share, isSampled
	}
	if found, share, isSampled := search(lines, false, "b.org/p1"); found != 1 || share > 0.25 || !isSampled {
		t.Errorf("found %d in %.2f of the file", found, share)
	}
	// This sorts between two top-level domains, far from the keys of its own.
	hostFirst := slices.Sorted(slices.Values(append([]string{`forum.z.test/ 20260101000000 {"url": "http://forum.z.test/"}` + "\n"}, lines...)))
	if found, _, isSampled := search(hostFirst, false, "*.z.test"); found != 1 || isSampled {
		t.Errorf("found %d of one host-first key", found)
	}
	misplaced := slices.Insert(slices.Clone(lines), 1234, lineOf("http://z.test/", "20260101000000", 0))
	if found, _, isSampled := search(misplaced, true, "z.test"); found != 1 || isSampled {
		t.Errorf("found %d of one misplaced line", found)
	}
}

func TestSitesThatShareAKeyAreToldApart(t *testing.T) {
	urls := strings.Fields("http://www.com/ http://www1.com/ http://www.www1.com/x http://a.www1.com/ http://www2.com/ http://www2.b.com/ http://www.gov.uk/ http://www1.co.uk/ http://www2.co.uk/")
	for pattern, want := range map[string]string{
		"www1.com": "http://www1.com/", "www.com/*": "http://www.com/", "www1.com/*": "http://www1.com/ http://www.www1.com/x",
		"*.www1.com": "http://www1.com/ http://www.www1.com/x http://a.www1.com/", "www1.com www2.com": "http://www1.com/ http://www2.com/",
		"b.com": "http://www2.b.com/", "gov.uk": "http://www.gov.uk/", "www2.co.uk": "http://www2.co.uk/",
		"*.com www1.com": strings.Join(urls[:6], " "),
	} {
		keep := Keep(mustParse(t, strings.Fields(pattern)...)...)
		got := slices.DeleteFunc(slices.Clone(urls), func(url string) bool { return !keep(&Capture{Key: lineKey(url), URL: url}) })
		if strings.Join(got, " ") != want {
			t.Errorf("%s matches %q", pattern, got)
		}
	}
}

func TestAPOSTIsAlsoFoundByItsStoredKey(t *testing.T) {
	c := Capture{Key: "test,a)/find?__wb_method=post&q=1", URL: "http://a.test/find"}
	if !Keep(mustParse(t, "a.test/find?q=1&__wb_method=POST")...)(&c) {
		t.Error("it is not found")
	}
}

func checkPlainKey(t *testing.T, key, url string) bool {
	t.Helper()
	isPlain := isPlainKeyOf(key, url)
	if isPlain && key != lineKey(url) {
		t.Fatalf("%q passes for the key of %q, which is %q", key, url, lineKey(url))
	}
	return isPlain
}

func TestTheQuickTestOfKeysIsNeverWrong(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	plain := 0
	for range 20_000 {
		host := pick(r, "", "", "www.", "www.www.", "www2.", "1.2.3.", ".") + pick(r, "a.test", "A.test", "a..test", "4", "a.test:80", "a.test.", "a")
		target := ""
		for range r.IntN(5) {
			target += pick(r, "/", "/", "a", "B", ".", "?", "=", "&", "%41", "#", "sid=0123456789abcdef0123456789abcdef", "(abcdefghijklmnopqrstuvwx)/a.aspx")
		}
		url := "http://" + host + "/" + target
		checkPlainKey(t, reverseLabels(strings.TrimPrefix(host, "www."))+")/"+lower(target), url)
		checkPlainKey(t, reverseLabels(strings.TrimPrefix(host, "www."))+")/"+lower(strings.TrimSuffix(target, "/")), url)
		if checkPlainKey(t, lineKey(url), url) {
			plain++
		}
	}
	if plain < 100 {
		t.Errorf("only %d URLs took the quick test", plain)
	}
}

func FuzzOwnKey(f *testing.F) {
	f.Add("test,a)/b?c=d", "http://www.a.test/B?c=d")
	f.Fuzz(func(t *testing.T, key, url string) {
		checkPlainKey(t, key, url)
		isRespelling(key, lineKey(url))
		if p, err := ParsePattern(url); err == nil {
			otherSpellings([]Pattern{p}, nil)
		}
	})
}
