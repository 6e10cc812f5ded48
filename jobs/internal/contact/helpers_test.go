package contact

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

func eachPage(t testing.TB, archive io.Reader, visit func(*page.Page)) {
	t.Helper()
	for p, err := range page.NewReader(warc.NewReader(archive, nil), &page.ReaderOptions{Need: page.HTML | page.Language}).All() {
		if err != nil {
			t.Fatal(err)
		}
		visit(p)
	}
}

func eachCorpusPage(t testing.TB, visit func(*page.Page)) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus"), "*.warc.gz"))
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		eachPage(t, bytes.NewReader(data), visit)
	}
}

func mustFind(t testing.TB, f *Finder, p *page.Page) Findings {
	t.Helper()
	found, err := f.Find(p)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func findOn(t testing.TB, f *Finder, on fixture.Page) (found Findings) {
	t.Helper()
	eachPage(t, bytes.NewReader(on.Record()), func(p *page.Page) {
		found = mustFind(t, f, p)
		found.LeftOut = maps.Clone(found.LeftOut)
	})
	return found
}

func valuesOf(found Findings) string {
	var values []string
	for _, c := range found.Contacts {
		values = append(values, c.Value)
	}
	return strings.Join(values, " | ")
}

// checkBodies compares the values found in each body with those wanted. One
// Finder serves them all, so whatever leaks from page to page shows.
func checkBodies(t *testing.T, url string, wants map[string]string) {
	t.Helper()
	var f Finder
	for body, want := range wants {
		if got := valuesOf(findOn(t, &f, fixture.Page{URL: url, Body: "<!doctype html>" + body})); got != want {
			t.Errorf("%s\n got %q\nwant %q", body, got, want)
		}
	}
}
