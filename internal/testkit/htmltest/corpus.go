// Package htmltest supplies pages to the tests of the scanner and of the
// packages built on it.
package htmltest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

// A Page is the body of one response.
type Page struct {
	URL, ContentType string
	Body             []byte
}

var corpus []Page

// Corpus returns the real pages of the reference data, which callers share.
func Corpus(t testing.TB) []Page {
	t.Helper()
	if corpus != nil {
		return corpus
	}
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus"), "*.warc.gz"))
	var pages []Page
	for _, file := range files {
		pages = append(pages, readPages(t, file)...)
	}
	if len(pages) == 0 {
		t.Fatal("the corpus has no pages")
	}
	corpus = pages
	return corpus
}

func readPages(t testing.TB, file string) (pages []Page) {
	f, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for record, err := range warc.NewReader(f, nil).All() {
		if err != nil {
			t.Fatal(err)
		}
		if record.Type() != "response" {
			continue
		}
		response, err := record.Response()
		if err != nil {
			t.Fatal(err)
		}
		body, err := response.AppendDecoded(nil)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, Page{record.URL(), response.Header().Get("Content-Type"), body})
	}
	return pages
}

// Benchmark times visit on the corpus. Each page is first copied into one
// buffer, where it is as warm as if it had just been inflated.
func Benchmark(b *testing.B, visit func(Page)) {
	pages, size := Corpus(b), 0
	for _, p := range pages {
		size += len(p.Body)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	var buf []byte
	start := cpuTime()
	for b.Loop() {
		for _, p := range pages {
			buf = append(buf[:0], p.Body...)
			p.Body = buf
			visit(p)
		}
	}
	b.ReportMetric(float64(size)*float64(b.N)/1e6/(cpuTime()-start).Seconds(), "MB/cpu-s")
}

// Soup joins up to limit pieces, chosen at random.
func Soup(rng *rand.Rand, pieces []string, limit int) (soup []byte) {
	for range rng.IntN(limit + 1) {
		soup = append(soup, pieces[rng.IntN(len(pieces))]...)
	}
	return soup
}
