package pii

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	first  = "email@example.com"
	second = "firstname.lastname@example.org"
	phone  = "+1 202-555-0100"
)

var replaced = map[string]string{
	"ada@mill.test, bo@mill.test or cy@mill.test.":         first + ", " + second + " or " + first + ".",
	"[ada@mill.test](mailto:ada@mill.test?cc=x)":           "[" + first + "](mailto:" + second + "?cc=x)",
	`**ada\_o'neil+x\@old\-mill\.test**`:                   "**" + first + "**",
	"_ada@mill.test_ and...bo@mill.test.Call us":           "_" + first + "_ and..." + second + ".Call us",
	"请联系ada@mill.test获取，或bo＠mill.test.谢谢":                  "请联系" + first + "获取，或" + second + ".谢谢",
	"邮箱：用户@例子.中国获取":                                        "邮箱：" + first + "获取",
	"jörg@mühle.test иван@пример.рф":                       first + " " + second,
	"?to=ada%40mill.test&x":                                "?to=" + first + "&x",
	"you@yourdomain.con 10001@163.test":                    first + " " + second,
	"ada@mill.test.pdf bo@mill.test.2031 cy@old_mill.test": first + ".pdf " + second + ".2031 " + first,
	"ada@mill.testbo@mill.test":                            first,
	"8.8.8.8:53, root@9.9.9.9 and 1.1.1.1.":                "192.0.2.1:53, root@198.51.100.1 and 203.0.113.1.",
	"地址8.8.8.8是 008.008.004.004":                           "地址192.0.2.1是 198.51.100.1",
	"The new version. 8.8.8.8 server 8.8.4.4":              "The new version. 192.0.2.1 server 198.51.100.1",
	"[2a00:1:2::f]:443 IPv6:2A00::1: up":                   "[2001:db8::1]:443 IPv6:2001:db8::1: up",
	"2a00:1:2:3:4:5:6:7:8080 ::ffff:8.8.8.8":               "2001:db8::1:8080 ::ffff:198.51.100.1",
}

var kept = []string{
	"", first, second, "logo@2x.png pkg@1.2.3 pkg@1.2.3-beta.rc @ada.mill a@b git@mill.test:ada/flour.git 感谢@张三.今天",
	"10.0.0.1 127.0.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.0 0.0.0.0 203.0.113.9",
	"1.3.6.1.4.1 1.2.3 8.8.8.256 1.050.000.000 100.000.000.000 v1.2.3.4 Version: 1.2.3.4 Section 4.2.1.3 § 4.2.1.3",
	"12:30:45 2031:10:05 00:1a:2b:3c:4d:5e std::vector 2024::Edition ::1 fe80::2a00:1:2:3 fd00::1 2001:db8::5",
	"Tel: +49 30 23125 123",
}

func TestDetailsAreReplaced(t *testing.T) {
	var s Scrubber
	for text, want := range replaced {
		got, _ := s.Scrub([]byte(text), "", "")
		if string(got) != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestLookalikesStay(t *testing.T) {
	var s Scrubber
	for _, text := range kept {
		given := []byte(text)
		got, found := s.Scrub(given, "", "")
		if string(got) != text || found != (Counts{}) || text != "" && &got[0] != &given[0] {
			t.Errorf("%q became %q, with %+v", text, got, found)
		}
	}
}

func TestPhones(t *testing.T) {
	s := Scrubber{Phones: true}
	for _, c := range []struct {
		text, url, language, want string
		found                     Counts
	}{
		{"Tel: (030) 23125 123\nFax: 030 23125 124", "https://mill.de/", "", "Tel: " + phone + "\nFax: " + phone, Counts{Phones: 2}},
		{"Tel. 030 23125123 / 030 23125124", "", "de", "Tel. " + phone + " / " + phone, Counts{Phones: 2}},
		{"Ada (+44 (0)20 7946 0123), ada@mill.test", "", "", "Ada (" + phone + "), " + first, Counts{Emails: 1, Phones: 1}},
		{"NY 10001 212-555-0142, 8.8.8.8", "", "eng", "NY 10001 " + phone + ", 192.0.2.1", Counts{IPs: 1, Phones: 1}},
		{"[Ring](tel:+442079460123)", "", "", "[Ring](tel:" + phone + ")", Counts{Phones: 1}},
		{"電話：０３－１２３４－５６７８です", "", "jpn", "電話：" + phone + "です", Counts{Phones: 1}},
		{"ISBN 978-3-16-148410-0, 2031-10-05", "", "deu", "ISBN 978-3-16-148410-0, 2031-10-05", Counts{}},
	} {
		got, found := s.Scrub([]byte(c.text), c.url, c.language)
		if string(got) != c.want || found != c.found {
			t.Errorf("%q became %q with %+v, want %q with %+v", c.text, got, found, c.want, c.found)
		}
	}
}

func checkSettles(t *testing.T, s *Scrubber, text string) {
	t.Helper()
	scrubbed, found := s.Scrub([]byte(text), "https://mill.de/", "eng")
	once := string(scrubbed)
	if (once == text) != (found == Counts{}) || utf8.ValidString(text) && !utf8.ValidString(once) {
		t.Fatalf("%q became %q, with %+v", text, once, found)
	}
	twice, found := s.Scrub(scrubbed, "https://mill.de/", "eng")
	if string(twice) != once || found != (Counts{}) {
		t.Fatalf("%q became %q, and then %q", text, once, twice)
	}
}

func TestScrubbingTwiceChangesNothingMore(t *testing.T) {
	fragments := strings.Split(`@|@|＠|%40|.|.|:|::| | |\|-|+|(|)|a|Co|mill.test|ada@mill.test|中国|8|8.8.8.8|2a00:|2a00::1|v|Tel |030 23125123|+44 20 7946 0123|`+first, "|")
	random := rand.New(rand.NewPCG(1, 2))
	var s Scrubber
	for i := range 30000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		s.Phones = i%4 == 0
		checkSettles(t, &s, text.String())
	}
}

func FuzzScrub(f *testing.F) {
	for text := range replaced {
		f.Add(text, false)
	}
	for _, text := range kept {
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, phones bool) {
		checkSettles(t, &Scrubber{Phones: phones}, text)
	})
}
