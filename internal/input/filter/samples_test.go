package filter

import (
	"errors"
	"os"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// The sample is one capture of the Aragonese Wikipedia, which Common Crawl labels as Spanish.
func TestOneRealCaptureAsWARCAndWET(t *testing.T) {
	for _, c := range []struct {
		spec   Spec
		reason string
		inWET  bool
	}{
		{Spec{Domains: []string{"wikipedia.org"}, Languages: []string{"es"}, Since: "2024-05", Until: "2024-05-18"}, "", true},
		{Spec{Domains: []string{"en.wikipedia.org"}}, ReasonDomain, true},
		{Spec{Until: "2024-05-17"}, ReasonDate, true},
		{Spec{Languages: []string{"en"}}, ReasonLanguage, true},
		{Spec{Statuses: []string{"2xx"}, MediaTypes: []string{"html"}, Where: `header("content-language") == "an" && ip != ""`}, "", false},
		{Spec{MediaTypes: []string{"txt"}}, ReasonMediaType, false},
	} {
		f := compiled(t, c.spec)
		for _, kind := range []string{"warc", "warc.wet"} {
			file, err := os.Open(testenv.Shared(t, "samples/commoncrawl/triple-2024-22-whirlwind/whirlwind."+kind+".gz"))
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = file.Close() })
			p, err := page.NewReader(warc.NewReader(file, nil), &page.ReaderOptions{Need: f.Need()}).Next()
			if kind == "warc.wet" && !c.inWET {
				if unserved := new(page.UnservedError); !errors.As(err, &unserved) {
					t.Errorf("%+v on WET gives %v", c.spec, err)
				}
				continue
			}
			if err != nil {
				t.Fatalf("%+v on %s: %v", c.spec, kind, err)
			}
			if reason, err := f.Reject(OfPage(p)); reason != c.reason || err != nil {
				t.Errorf("%+v on %s gives %q, %v", c.spec, kind, reason, err)
			}
		}
	}
}
