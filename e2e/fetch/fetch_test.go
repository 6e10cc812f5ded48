package fetch

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestQueryToEveryKindOfArchive(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 6, 4)
	piped := w.run(0, "fetch *.site1.test site1.test/* --via zipnum").Says("6 records").Stdout
	if got := urlsIn(piped); !slices.Equal(got, urlsOf(1, 6)) {
		t.Errorf("got %q", got)
	}
	for _, r := range w.data.Requests(".warc.gz") {
		if r.Range == "" {
			t.Errorf("a whole file was asked for: %+v", r)
		}
	}
	for name, magic := range map[string]string{"a.warc.gz": piped, "a.warc.zst": "\x28\xb5", "a.warc": "WARC/"} {
		w.run(0, "fetch *.site1.test --crawl 2025 -o "+name)
		w.run(0, "check "+name)
		if data := w.Read(name); !strings.HasPrefix(data, magic) || !slices.Equal(urlsIn(data), urlsOf(1, 6)) || w.Exists("."+name+".fetch") {
			t.Errorf("%s is wrong, or its state is left", name)
		}
	}
	w.run(2, "fetch *.site2.test -o a.warc").Says("exists")
	w.run(0, "fetch *.site2.test -o a.warc --overwrite")
	if got := urlsIn(w.Read("a.warc")); !slices.Equal(got, urlsOf(2, 6)) {
		t.Errorf("got %q", got)
	}
	w.run(0, "fetch *.nowhere.test -o none.warc.gz").Says("0 records")
	w.run(0, "check none.warc.gz")
}

func TestLocationsInEveryFormatThatWeWrite(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 3, 3)
	want := w.run(0, "fetch *.site1.test").Stdout
	sources := []string{"fetch *.site1.test --dry-run", "run links --url *.site1.test --format csv", "run text --url *.site1.test", "ls --url *.site1.test"}
	for _, format := range words("jsonl csv tsv table cdxj cdx11") {
		sources = append(sources, "query *.site1.test --format "+format)
	}
	for _, source := range sources {
		w.Write("list", []byte(w.run(0, source).Stdout))
		if out := w.Try(words("fetch --locations list --locations list")...); out.Stdout != want {
			t.Errorf("%s: %s", source, out.Stderr)
		}
	}
	w.Stdin = strings.NewReader(w.Read("all.cdxj"))
	w.run(0, "fetch --locations - --lang is").Prints(want)
	w.run(0, "fetch --locations list --status 404").Says("0 records", "3 others filtered out")
	w.run(2, "fetch --locations list --lang is").Says("no column named languages")
}

// The first record has no URL, so its row has a gap.
func TestLocationsFromATableWithEmptyCells(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 3, 3)
	w.Write("all.warc.gz", []byte(readFromRoot("examples/sample.warc.gz")))
	w.run(0, "ls all.warc.gz -o list.txt")
	w.run(0, "ls all.warc.gz -o list.csv")
	if !strings.Contains(w.Read("list.csv"), "warcinfo,,") {
		t.Fatalf("every row has a URL:\n%s", w.Read("list.csv"))
	}
	w.run(0, "fetch --locations list.txt").Prints(w.run(0, "fetch --locations list.csv").Stdout)
}

func TestCommonCrawlsOwnRecords(t *testing.T) {
	dir := testenv.Shared(t, "samples/commoncrawl/range-records")
	sh, data := clitest.New(t), mirror.New(t, mirror.Options{})
	var list string
	records := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(dir, "expected-cdx.tsv"))))) {
		name, row, _ := strings.Cut(line, "\t")
		c, record := must(cdxindex.ParseLine(row)), must(os.ReadFile(filepath.Join(dir, name)))
		sparse := must(os.Create(sh.Path(name)))
		must(sparse.WriteAt(append(record, make([]byte, 99)...), c.Offset))
		must(0, sparse.Close())
		data.PutFile(c.Filename, sh.Path(name))
		list, records[c.Filename] = list+row, string(record)
	}
	sh.Write("list", []byte(list))
	var want string
	for _, file := range slices.Sorted(maps.Keys(records)) {
		want += records[file]
	}
	sh.Run(0, "fetch", "--locations", "list", "--data-url", data.URL).Says("3 records").Prints(want)
	sh.Run(0, "run", "links", "--locations", "list", "--data-url", data.URL, "--lang", "en").Says("3 records, 2 pages")
}

func gzipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return out.Bytes()
}

func TestARCHitsBecomeWARC(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 1, 1)
	const key = "crawl-002/2009/09/17/12/1_12.arc.gz"
	block := "HTTP/1.1 200 OK\r\nContent-Type:text/html\r\nContent-Encoding:gzip\r\n\r\n" + fixture.Links("old")
	w.Write("in/"+key, slices.Concat(gzipped("filedesc://1_12.arc 0.0.0.0 20090917120000 text/plain 9\n1 0 test\n\n"),
		gzipped(fmt.Sprintf("http://old.test/a b 192.0.2.1 20090917120000 text/html %d\n%s\n", len(block), block))))
	w.data.PutFile(key, w.Path("in/"+key))
	w.Write("arc.cdxj", []byte(strings.ReplaceAll(w.run(0, "index --format cdxj in/"+key).Stdout, `"in/`, `"`)))
	w.run(0, "fetch old.test/* --index arc.cdxj -o old.warc.gz").Says("1 record")
	w.run(0, "check old.warc.gz")
	if text := w.run(0, "cat old.warc.gz").Stdout; !strings.HasPrefix(text, "WARC/1.") || !strings.Contains(text, block) {
		t.Errorf("got %q", text)
	}
	w.run(0, "run anchors --locations arc.cdxj --format csv").Prints("text,count\nold,1\n")
}

func TestPayloadsAsFiles(t *testing.T) {
	sh := clitest.New(t)
	pages := []fixture.Page{
		{URL: "http://a.test/Report.pdf", Type: "application/pdf", Body: "one"},
		{URL: "http://a.test/report.PDF", Type: "application/pdf", Body: "two"},
		{URL: "http://a.test/report.PDF", Type: "application/pdf", Body: "three", Date: "2026-02-01T00:00:00Z"},
		{URL: "http://a.test/../../%2e%2e/up", Body: string(gzipped("four")), Header: "Content-Encoding: gzip\r\n"},
	}
	sh.Write("in.warc.gz", fixture.Archive(pages...))
	sh.Run(0, words("index in.warc.gz -o in.cdxj")...)
	sh.Run(0, words("fetch * --index in.cdxj --files out")...).Says("4 records")
	rows := clitest.Rows[struct{ Path, URL string }](t, sh.Read("out/_files.jsonl"))
	for i, want := range words("one two three four") {
		if got := sh.Read("out/" + rows[i].Path); got != want || rows[i].URL != pages[i].URL {
			t.Errorf("%+v holds %q", rows[i], got)
		}
	}
	sh.Run(0, words("fetch * --index in.cdxj --files out")...).Says("already complete")
	sh.Write("out/a.test/notes.txt", []byte("mine"))
	sh.Run(2, words("fetch * --index in.cdxj --mime html --files out")...).Says("was 4 records", "is now 1 record")
	sh.Run(0, words("fetch * --index in.cdxj --mime html --files out --overwrite")...)
	if got := slices.Sorted(maps.Keys(tree(sh, "out/a.test"))); !slices.Equal(got, words("0000001-up.html notes.txt")) {
		t.Errorf("left: %q", got)
	}
	sh.Run(2, words("fetch * --index in.cdxj --files . --overwrite")...).Says("not empty")
	sh.Run(2, words("fetch * --index in.cdxj -o ./in.warc.gz --overwrite")...).Says("never overwritten")
}

func TestBadRecordsAreNamedAndLeftOut(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 4, 1)
	lines := slices.Collect(strings.Lines(w.Read("all.cdxj")))
	lines[1] = strings.Replace(lines[1], `"offset": "0"`, `"offset": "5"`, 1)
	lines[2] = strings.Replace(lines[2], `"url": "http`, `"url": "http://other.test/", "was": "`, 1)
	w.Write("bad.cdxj", []byte(strings.Join(lines, "")))
	says := []string{w.keys[1], "offsets count compressed bytes", w.keys[2], `"http://other.test/" is listed`}
	w.run(3, "fetch --locations bad.cdxj -o a.warc.gz").Says(says...).Says("2 bad records")
	if got, all := urlsIn(w.Read("a.warc.gz")), urlsOf(0, 4); !slices.Equal(got, []string{all[0], all[3]}) {
		t.Errorf("got %q", got)
	}
	for range 2 {
		w.run(3, "fetch --locations bad.cdxj --files out").Says(says...)
		w.run(3, "run links --locations bad.cdxj -o links").Says(says...)
	}
	w.run(1, "fetch --locations bad.cdxj -o strict.warc.gz --strict")
	w.run(1, "run links --locations bad.cdxj --strict")
	w.Write("worse.cdxj", []byte(lines[1]))
	w.run(1, "fetch --locations worse.cdxj -o none.warc.gz").Says("offsets count compressed bytes", "none of the records")
	if w.Exists("strict.warc.gz") || w.Exists("none.warc.gz") {
		t.Error("a failed fetch left an output")
	}
}

func TestUnreadableFileFailsAndTheRestIsKept(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 10, 100)
	want := w.run(0, "fetch --locations all.cdxj").Stdout
	for _, status := range []int{404, 500} {
		name := fmt.Sprint(status, ".warc.gz")
		w.data.Inject(mirror.Fault{Key: w.keys[4], Status: status})
		w.run(1, "fetch --locations all.cdxj -o "+name).Says(w.keys[4], "100 records in 1 file could not be read", "kept")
		w.run(2, "fetch *.site1.test -o "+name).Says("belongs to a different fetch", "--locations all.cdxj")
		if got := urlsIn(w.run(1, "fetch --locations all.cdxj").Stdout); len(got) != 900 || w.Exists(name) {
			t.Errorf("%d records were printed, or the output exists", len(got))
		}
		w.archiveRequests()
		w.run(0, "fetch --locations all.cdxj -o "+name).Says("resumed after 800 records")
		if n := w.archiveRequests(); n != 2 || w.Read(name) != want {
			t.Errorf("%d requests, or a different result", n)
		}
	}
}

func TestDamagedStateIsFetchedAgain(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 3, 200)
	const command = "fetch --locations all.cdxj -o a.warc.gz"
	w.data.Inject(mirror.Fault{Key: w.keys[2], Status: 404})
	w.run(1, command)
	w.data.Reset()
	batch := must(filepath.Glob(w.Path(".a.warc.gz.fetch/*.tmp")))[0]
	data := must(os.ReadFile(batch))
	data[100]++
	must(0, os.WriteFile(batch, data, 0o666))
	w.run(1, command).Says("damaged")
	w.run(0, command)
	w.run(0, "fetch --locations all.cdxj").Prints(w.Read("a.warc.gz"))
}

func TestIncompleteLookupFetchesNothing(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 2, 2)
	w.data.Inject(mirror.Fault{Key: "cdx-00000", Status: 500})
	for _, command := range []string{"fetch -o out.warc.gz", "run anchors -o out"} {
		w.run(1, command+" --url *.test --via zipnum").Says("lookup is incomplete")
	}
	if w.Exists("out.warc.gz") || w.Exists("out") || w.archiveRequests() > 0 {
		t.Error("work was begun")
	}
}

func TestWrongUsage(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 1, 1)
	w.Write("urls.txt", []byte("url\nhttp://site0.test/\n"))
	for command, says := range map[string]string{
		"fetch":                                     "nothing to look for",
		"fetch a.test -o a.csv":                     ".warc.gz",
		"fetch a.test -o a.warc --files b":          "not both",
		"fetch a.test --locations all.cdxj":         "takes the place of an index",
		"fetch --locations nope.csv":                "nope.csv",
		"fetch --locations urls.txt":                "filename",
		"fetch --locations all.cdxj --status x":     "--status",
		"run anchors in.warc.gz --url a.test":       "either INPUT or a query",
		"run anchors --url a.test --sample 1%":      "whole files",
		"run anchors --url a.test --kind wat":       "whole files",
		"run anchors --locations all.cdxj --latest": "takes the place of an index",
	} {
		w.run(2, command).Says(says)
	}
	if n := len(w.data.Requests("")); n > 0 {
		t.Errorf("%d requests were made", n)
	}
}

func TestOutputInS3(t *testing.T) {
	minio := storetest.StartMinIO(t)
	w := newWorld(t, mirror.Options{}, 3, 100)
	w.Env = append(w.Env, minio.Env()...)
	bucket := minio.Bucket(t)
	w.data.Inject(mirror.Fault{Key: w.keys[2], Status: 404})
	w.run(1, "fetch --locations all.cdxj -o "+bucket+"/a.warc.gz")
	w.data.Reset()
	w.run(0, "fetch --locations all.cdxj -o "+bucket+"/a.warc.gz").Says("resumed after 200")
	w.run(0, "cat "+bucket+"/a.warc.gz").Prints(w.run(0, "cat --crawl "+crawl).Stdout)
	w.run(0, "fetch *.site1.test --files "+bucket+"/files").Says("3 records")
	w.run(0, "fetch *.site1.test --files "+bucket+"/files").Says("already complete")
	w.run(0, "fetch *.site2.test --files "+bucket+"/files --overwrite")
}
