package filter

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/page"
)

func compiled(t testing.TB, s Spec) *Filter {
	t.Helper()
	f, err := Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// judge checks a filter on the rows that toRow makes of each word. A word that
// starts with ! is to be rejected.
func judge(t *testing.T, s Spec, reason, words string, toRow func(string) Row) {
	t.Helper()
	f := compiled(t, s)
	for word := range strings.FieldsSeq(words) {
		want := ""
		value, rejected := strings.CutPrefix(word, "!")
		if rejected {
			want = reason
		}
		if got, err := f.Reject(OfRow(new(toRow(strings.TrimPrefix(value, "∅"))))); got != want || err != nil {
			t.Errorf("%+v on %s: %q, %v", s, word, got, err)
		}
	}
}

func at(s string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, s)
	return t
}

func TestDomains(t *testing.T) {
	for domains, urls := range map[string]string{
		"Example.com": `http://example.com https://a.b.EXAMPLE.com.:8443/ http://u:p@example.com/ !∅ !http://notexample.com/
			!http://example.com.a.test/ !http://example.com@a.test/ !http://a.test/example.com`,
		"www.a.test, *.b.test":     "http://www.a.test/ !http://a.test/ http://b.test/ http://x.b.test/",
		"bücher.test":              "http://xn--bcher-kva.test/ http://www.BÜCHER.test/ !http://bucher.test/",
		"xn--bcher-kva.test":       "http://bücher.test/",
		"de,.co.uk":                "http://a.de/ http://a.co.uk/ !http://de.test/ !http://a.uk/",
		"192.0.2.1,2001:db8::1":    "http://192.0.2.1/ !http://192.0.2.10/ http://[2001:DB8::1]:80/",
		"https://a.test/some/path": "http://a.test/other",
	} {
		judge(t, Spec{Domains: []string{domains}}, ReasonDomain, urls, func(s string) Row { return Row{URL: s} })
	}
}

func TestStatuses(t *testing.T) {
	for statuses, codes := range map[string]string{
		"200": "200 !201 !0 !2000 !-1", "4XX,30x": "400 499 300 309 !310 !500", "200-299": "200 299 !300", "4xx-5xx": "400 599 !399",
		"any": "0 404", "200,any": "0 404", "200,none": "0 200 !404",
	} {
		judge(t, Spec{Statuses: []string{statuses}}, ReasonStatus, codes, func(s string) (r Row) {
			_, _ = fmt.Sscan(s, &r.Status)
			return r
		})
	}
}

func TestMediaTypes(t *testing.T) {
	for wanted, types := range map[string]string{
		"Text/HTML; charset=utf-8": "text/html TEXT/html;charset=x !application/xhtml+xml !text/plain !∅",
		"html":                     "text/html application/xhtml+xml !text/xml",
		"image/*":                  "image/png !text/image !∅",
		"image":                    "image/png !text/html",
		".pdf":                     "application/pdf application/x-pdf !application/pdfx",
		"xml,svg,jpg":              "text/xml application/rss+xml image/svg+xml image/jpeg !image/png",
		"none":                     "∅ !text/html",
		"*/*":                      "∅ text/html",
	} {
		judge(t, Spec{MediaTypes: []string{wanted}}, ReasonMediaType, types, func(s string) Row { return Row{MediaType: s} })
	}
}

func TestLanguages(t *testing.T) {
	for wanted, labels := range map[string]string{
		"de": "deu eng,deu de !eng !∅", "DEU": "deu", "ger": "deu", "chi,fre,dut": "zho fra nld", "de-AT": "deu", "zh,fr": "zho fra", "cmn": "zho",
		"iw": "heb", "he": "heb", "nb": "nor !nno", "no": "nor", "fil": "tgl", "tl": "tgl", "id": "ind !msa", "ms": "msa !ind",
		"sr": "srp !hrv", "ceb": "ceb", "en,none": "eng ∅ !deu", "any": "∅ deu",
	} {
		judge(t, Spec{Languages: []string{wanted}}, ReasonLanguage, labels, func(s string) Row { return Row{Languages: s} })
	}
}

func TestSinceAndUntil(t *testing.T) {
	dated := func(s string) Row { return Row{Date: at(s)} }
	judge(t, Spec{Since: "2024-03", Until: "2024"}, ReasonDate,
		"!2024-02-29T23:59:59Z 2024-03-01T00:00:00Z 2024-12-31T23:59:59.9Z !2025-01-01T00:00:00Z !∅", dated)
	judge(t, Spec{Until: "2024"}, ReasonDate, "1996-01-01T00:00:00Z !∅", dated)
	judge(t, Spec{Since: "2024"}, ReasonDate, "2096-01-01T00:00:00Z !∅", dated)
}

func TestParseDate(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		spellings []string
		start     string
		length    time.Duration
	}{
		{[]string{"2024", " 2024 "}, "2024-01-01T00:00:00Z", 366 * day},
		{[]string{"2024-02", "2024-2", "202402", "2024/02"}, "2024-02-01T00:00:00Z", 29 * day},
		{[]string{"2024-12-31", "20241231", "2024.12.31"}, "2024-12-31T00:00:00Z", day},
		{[]string{"2024030112", "2024-03-01T12"}, "2024-03-01T12:00:00Z", time.Hour},
		{[]string{"2024-03-01 12:30", "202403011230", "2024-03-01 13:30 +01"}, "2024-03-01T12:30:00Z", time.Minute},
		{[]string{"20240301123005", "20240301T123005Z", "2024-03-01t12:30:05z", "2024-03-01T09:00:05-03:30", "2024-03-01 12:30:05 UTC"}, "2024-03-01T12:30:05Z", time.Second},
		{[]string{"2024-03-01T12:30:05.250Z"}, "2024-03-01T12:30:05.25Z", time.Millisecond},
	} {
		for _, s := range c.spellings {
			if p, err := ParseDate(s); err != nil || !p.Start.Equal(at(c.start)) || p.End.Sub(p.Start) != c.length {
				t.Errorf("%q gives %v, %v", s, p, err)
			}
		}
	}
	for _, s := range []string{"", "24", "01/02/2024", "01022024", "240301", "1709251200", "20243", "2024-33", "2023-02-29", "2024-03-00", "2024-03-01T24:00", "yesterday"} {
		if p, err := ParseDate(s); err == nil {
			t.Errorf("%q gives %v", s, p)
		}
	}
}

func TestUsageErrors(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		want string
	}{
		{Spec{Domains: []string{"a.test b.test"}}, `--domain: "a.test b.test" is not a domain`},
		{Spec{Domains: []string{""}}, "--domain is empty"},
		{Spec{Statuses: []string{"ok"}}, `--status: "ok" is not a status`},
		{Spec{Statuses: []string{"299-200"}}, "not a status"},
		{Spec{Statuses: []string{"20"}}, "not a status"},
		{Spec{Statuses: []string{"xxx"}}, "not a status"},
		{Spec{MediaTypes: []string{"text/h*"}}, "not a media type"},
		{Spec{MediaTypes: []string{"text/html pdf"}}, "not a media type"},
		{Spec{Languages: []string{"german"}}, `--lang: "german" is not a language code`},
		{Spec{Languages: []string{"jp"}}, "not a language code"},
		{Spec{Since: "2024-03", Until: "2024-02"}, "--since 2024-03 is after --until 2024-02"},
		{Spec{Until: "soon"}, `--until: "soon" is not a date`},
		{Spec{Where: " "}, "--where: the expression is empty"},
		{Spec{Where: "stauts == 200"}, "the names are url, "},
		{Spec{Where: "status = 200"}, "compare with =="},
		{Spec{Where: `status == "200"`}, "mismatched types"},
		{Spec{Where: "host"}, "is not a condition"},
		{Spec{Where: "nil"}, "is not a condition"},
		{Spec{Where: `url matches "("`}, "missing closing )"},
		{Spec{Where: "header(1) == ''"}, "cannot use int"},
		{Spec{Where: `date > "March"`}, "is not a date"},
		{Spec{Where: `date > now()`}, "unknown name now"},
		{Spec{Where: `language == "english"`}, "not a language code"},
		{Spec{Where: "status ==\n\x1b"}, "--where: "},
	} {
		if _, err := Compile(c.spec); err == nil || !strings.Contains(account.WithFlags(err), c.want) || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("%+v gives %q, want %q", c.spec, fmt.Sprint(err), c.want)
		}
	}
}

func TestNeed(t *testing.T) {
	for _, c := range []struct {
		spec       Spec
		need       page.Need
		setsStatus bool
	}{
		{Spec{}, 0, false},
		{Spec{Domains: []string{"a.test"}, Since: "2024", Where: `path contains "status" && type == "response"`}, 0, false},
		{Spec{Statuses: []string{"any"}}, 0, true},
		{Spec{Statuses: []string{"404"}}, page.Headers, true},
		{Spec{MediaTypes: []string{"pdf"}, Languages: []string{"de"}}, page.Headers | page.Language, false},
		{Spec{Where: "status > 399"}, page.Headers, true},
		{Spec{Where: `header("Server") != ""`}, page.Headers, false},
		{Spec{Where: `"de" in languages`}, page.Language, false},
	} {
		if f := compiled(t, c.spec); f.Need() != c.need || f.SetsStatus() != c.setsStatus || c.spec.IsZero() != (fmt.Sprint(c.spec) == fmt.Sprint(Spec{})) {
			t.Errorf("%+v needs %q and sets status: %v", c.spec, f.Need(), f.SetsStatus())
		}
	}
}

func manyDomains(n int) (domains []string) {
	for i := range n {
		domains = append(domains, fmt.Sprintf("site%d.test", i))
	}
	return domains
}

func TestFlagsDoNotAllocate(t *testing.T) {
	f := compiled(t, Spec{Domains: append(manyDomains(1000), "example.co.uk"), Statuses: []string{"2xx"}, MediaTypes: []string{"html"}, Since: "2024"})
	if n := testing.AllocsPerRun(10, func() {
		if reason, _ := f.Reject(OfRow(&shop)); reason != "" {
			t.Error(reason)
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkReject(b *testing.B) {
	for name, s := range map[string]Spec{
		"1 domain":       {Domains: manyDomains(1)},
		"500000 domains": {Domains: manyDomains(500_000)},
		"where":          {Where: `status == 200 && tld == "uk" && path startsWith "/shop"`},
		"lang":           {Languages: []string{"fr"}},
	} {
		b.Run(name, func(b *testing.B) {
			f := compiled(b, s)
			b.ReportAllocs()
			for b.Loop() {
				_, _ = f.Reject(OfRow(&shop))
			}
		})
	}
}

func BenchmarkCompile500000Domains(b *testing.B) {
	s := Spec{Domains: manyDomains(500_000)}
	for b.Loop() {
		compiled(b, s)
	}
}
