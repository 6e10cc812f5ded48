package jobs

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/mapreduce"
)

// rowsOf runs a job that must meet no damage.
func rowsOf[R any](t *testing.T, job *mapreduce.Job, inputs ...string) (rows []R, result mapreduce.Result) {
	t.Helper()
	var out bytes.Buffer
	result, err := mapreduce.Run(t.Context(), job, mapreduce.Config{Inputs: inputs, Writer: &out})
	if err != nil || len(result.Damage) > 0 {
		t.Fatal(err, result.Damage)
	}
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var row R
		if err := decoder.Decode(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows, result
}

// expectRows compares a job's rows, as far as R has their columns.
func expectRows[R any](t *testing.T, job *mapreduce.Job, input string, want ...R) mapreduce.Result {
	t.Helper()
	got, result := rowsOf[R](t, job, input)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	return result
}

func archiveOf(t *testing.T, pages ...fixture.Page) string {
	return fileOf(t, fixture.Archive(pages...))
}

func fileOf(t *testing.T, data []byte) string {
	name := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func corpusFiles(t *testing.T) string { return filepath.Join(testenv.Shared(t, "corpus"), "*.warc.gz") }

// whirlwind returns one real capture as "warc" or "warc.wet".
func whirlwind(t *testing.T, kind string) string {
	return testenv.Shared(t, "samples/commoncrawl/triple-2024-22-whirlwind/whirlwind."+kind+".gz")
}

// pair2014 returns the same real captures as "warc" or "warc.wat".
func pair2014(t *testing.T, kind string) string {
	return testenv.Shared(t, "samples/commoncrawl/triple-2014-35-eugeneware/CC-MAIN-20140820021334-00006-ip-10-180-136-8.ec2.internal."+kind)
}

func realWAT(t *testing.T) string {
	return testenv.Shared(t, "samples/commoncrawl/pair-2026-12/sample.wat.gz")
}

// realWET returns the sample without its last record, which is cut short.
func realWET(t *testing.T) string {
	data, err := os.ReadFile(testenv.Shared(t, "samples/commoncrawl/pair-2026-12/test.wet"))
	if err != nil {
		t.Fatal(err)
	}
	return fileOf(t, data[:bytes.LastIndex(data, []byte("WARC/1.0\r\n"))])
}

// referencePage is a page of the corpus as x/net/html reads it.
type referencePage struct {
	htmltest.Page
	tree *goquery.Document
}

var referenceCache []referencePage

// referencePages returns every eighth page of the corpus, if it is in UTF-8.
func referencePages(t *testing.T) []referencePage {
	if referenceCache != nil {
		return referenceCache
	}
	for i, p := range htmltest.Corpus(t) {
		if i%8 != 0 || !utf8.Valid(p.Body) {
			continue
		}
		p.Body = bytes.TrimPrefix(p.Body, []byte("\ufeff"))
		root, err := html.ParseWithOptions(bytes.NewReader(p.Body), html.ParseOptionEnableScripting(false))
		if err != nil {
			t.Fatal(err)
		}
		referenceCache = append(referenceCache, referencePage{p, goquery.NewDocumentFromNode(root)})
	}
	return referenceCache
}

// compareOnCorpus runs a job on the corpus and checks the rows of each reference
// page.
func compareOnCorpus[R any](t *testing.T, job *mapreduce.Job, urlOf func(R) string, same func(referencePage, []R) bool) {
	t.Helper()
	rows, _ := rowsOf[R](t, job, corpusFiles(t))
	byURL, captures := map[string][]R{}, map[string]int{}
	for _, row := range rows {
		byURL[urlOf(row)] = append(byURL[urlOf(row)], row)
	}
	for _, p := range htmltest.Corpus(t) {
		captures[p.URL]++
	}
	var different []string
	compared := 0
	for _, p := range referencePages(t) {
		if captures[p.URL] > 1 {
			continue
		}
		if compared += len(byURL[p.URL]); !same(p, byURL[p.URL]) {
			different = append(different, p.URL)
		}
	}
	t.Logf("%d rows compared; these pages differ: %q", compared, different)
	if compared < 100 || len(different) > 0 {
		t.Fail()
	}
}
