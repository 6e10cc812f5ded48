package index

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

type capture = cdxindex.Capture

func keyHas(part string) func(capture) bool {
	return func(c capture) bool { return strings.Contains(c.Key, part) }
}

func (w *world) query(code int, args string) clitest.Output {
	return w.Run(code, strings.Fields("query --format cdxj "+args)...)
}

func TestThreeSourcesGiveTheSameRows(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for args, keep := range map[string]func(capture) bool{
		"*.test *.example *.site03.test":    nil,
		"http://www.site03.test/p/0?q=é":    keyHas("site03)/p/0?"),
		"site03.test/p/1*":                  keyHas("site03)/p/1"),
		"site03.test --match host":          keyHas("site03)"),
		"--domain site03.test":              keyHas("site03"),
		"*.test --lang is":                  func(c capture) bool { return c.Languages == "isl" },
		"*.example --status 3xx":            func(c capture) bool { return c.Status == 301 && keyHas("example,")(c) },
		"*.test --mime pdf --until 2026-01": func(c capture) bool { return c.Truncated != "" && keyHas("test,")(c) },
		"nowhere.test/*":                    keyHas("nowhere"),
	} {
		for _, via := range []string{"zipnum", "server", "columnar"} {
			w.query(0, args+" --via "+via).Prints(cdxj(captures(newCrawl), keep)).Says(newCrawl + " via " + via)
		}
	}
	w.query(0, "* --via columnar --crawl "+oldCrawl).Prints(cdxj(captures(oldCrawl), nil))
	w.query(0, "nowhere.test").Says("no captures")
}

func TestAcrossCrawls(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for args, want := range map[string]string{
		"":                            "20251210 20251220 20260110 20260120",
		"--latest":                    "20260120",
		"--latest --until 2026-01-15": "20260110",
		"--closest 2025-12-24":        "20251220",
		"--unique":                    "20251210",
		"--limit 3":                   "20251210 20251220 20260110",
		"--since 2026 --limit 1":      "20260110",
	} {
		var days []string
		for _, row := range clitest.Rows[struct{ Timestamp, Crawl string }](t, w.Run(0, strings.Fields("query site02.example/p/0?q=é --crawl last:2 "+args)...).Stdout) {
			if days = append(days, row.Timestamp[:8]); !strings.Contains(row.Crawl, row.Timestamp[:4]) {
				t.Errorf("%+v is in the wrong crawl", row)
			}
		}
		if got := strings.Join(days, " "); got != want {
			t.Errorf("%s gives %s, want %s", args, got, want)
		}
	}
	for args, want := range map[string]string{"": "2640\n", "--latest": "1200\n", "--unique": "1000\n"} {
		w.query(0, "* --count --crawl last:2 "+args).Prints(want)
	}
}

func TestAListAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	text := "\ufeffName;URL\r\nb; SITE09.test/p/3?q=é \r\n\r\na;*.site02.example\r\nagain;https://site09.test/p/3?q=%C3%A9\r\n"
	var saved []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		saved = append(saved, byte(unit), byte(unit>>8))
	}
	w.Write("urls.csv", saved)
	want := cdxj(captures(newCrawl), func(c capture) bool { return keyHas("site02")(c) || keyHas("site09)/p/3?")(c) })
	w.query(0, "--urls urls.csv").Prints(want)
	w.Stdin = strings.NewReader(text)
	w.query(0, "--urls -").Prints(want)
	w.Write("bad.txt", []byte("a.test\nb.test\nnot a url\nc.test\n"))
	w.query(2, "--urls bad.txt").Says("line 3")
	w.Write("empty.txt", nil)
	w.query(2, "--urls empty.txt --domain site02.example").Says("no URLs")
}

func TestABlockThatFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const patterns = "*.site10.example *.site12.example *.site14.example *.site16.example *.site30.example"
	want := cdxj(captures(newCrawl), func(c capture) bool { return strings.Contains(patterns, c.Key[8:14]+".") })
	w.data.Inject(mirror.Fault{Key: "cdx-00001", Status: 503})
	out := w.query(1, patterns+" --via zipnum").Says("cdx-00001.gz, bytes", "may be missing", "incomplete")
	if out.Stdout == "" || len(out.Stdout) >= len(want) {
		t.Errorf("%d bytes of rows, of %d", len(out.Stdout), len(want))
	}
	w.query(1, patterns+" --via zipnum --count").Prints("")
	if w.query(1, patterns+" --via zipnum -o rows.cdxj"); w.Exists("rows.cdxj") {
		t.Error("an incomplete answer was saved")
	}
	w.query(0, patterns).Prints(want).Says("trying via server")
	w.failPage.Store(0)
	w.query(1, patterns).Says("page 1 of 1", "incomplete")

	w.data.Reset()
	w.data.Inject(mirror.Fault{Key: "cdx-00001", Times: 1, Status: 503}, mirror.Fault{Key: "cdx-00001", Times: 1, Cut: mirror.Reset, After: 50})
	w.query(0, patterns+" --via zipnum").Prints(want).Says("retrying")
}

func TestFallbacks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	icelandic := cdxj(captures(newCrawl), func(c capture) bool { return c.Languages == "isl" })
	w.query(0, "*.test --lang is").Prints(icelandic).Says("via columnar")
	w.data.Inject(mirror.Fault{Key: "part-00008", Status: 404})
	w.query(0, "*.test --lang is").Prints(icelandic).Says("trying via zipnum")
	w.query(1, "*.test --lang is --via columnar").Says("part-00008", "incomplete")

	w.data.Inject(mirror.Fault{Key: "cluster.idx", Status: 404})
	w.query(0, "*.site03.test").Prints(cdxj(captures(newCrawl), keyHas("site03"))).Says("trying via server")
	before := w.serverRequests.Load()
	if w.query(1, "*.test").Says("cluster.idx"); w.serverRequests.Load() != before {
		t.Error("the server was asked for a whole top-level domain")
	}
	w.failPage.Store(1)
	w.query(1, "*.test --via server").Says("page 2 of 7", "560 captures")
}

func TestColumnarReadsOnlyWhatItNeeds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	requests := func(args string) int {
		w.data.Reset()
		w.query(0, args+" --via columnar")
		return len(w.data.Requests(".parquet"))
	}
	all := requests("*")
	for _, args := range []string{"*.site03.test", "* --lang is", "* --limit 1"} {
		if n := requests(args); n > all/2 {
			t.Errorf("%s takes %d requests, and everything %d", args, n, all)
		}
	}
}

func TestTheCacheSparesRequestsAndNeverLies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	want := cdxj(captures(newCrawl), keyHas("site39"))
	w.query(0, "*.site39.test").Prints(want)
	w.data.Reset()
	if w.query(0, "*.site39.test").Prints(want); len(w.data.Requests("cc-index")) != 1 {
		t.Errorf("a warm lookup makes %v", w.data.Requests("cc-index"))
	}
	for _, piece := range must(filepath.Glob(w.Path("../*/cache/index/*"))) {
		w.Write(must(filepath.Rel(w.Dir, piece)), []byte(strings.Repeat("spoiled", 9)))
	}
	w.data.Reset()
	if w.query(0, "*.site39.test").Prints(want); len(w.data.Requests("cdx-")) == 0 {
		t.Error("no piece was spoiled")
	}
	w.putZipNum(t, newCrawl)
	w.data.Reset()
	if w.query(0, "*.site39.test").Prints(want); len(w.data.Requests("cdx-")) == 0 {
		t.Error("pieces of an index that was replaced are used")
	}
}

func TestAColdLookupInAMillionLines(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	dir := "cc-index/collections/" + newCrawl + "/indexes/"
	var cluster []byte
	for i := range 1_000_000 {
		if i == 618_033 {
			cluster = append(cluster, w.fetch(dir+"cluster.idx")...)
		}
		cluster = fmt.Appendf(cluster, "%s,host%07d)/a/path/that/is/as/long/as/most/of/them/are 20260101000000\tother.gz\t0\t200000\t1\n", []string{"com", "zw"}[i/618_033], i)
	}
	w.data.Put(dir+"cluster.idx", cluster)
	w.data.Reset()
	w.query(0, "site21.test/p/3?q=é --crawl "+newCrawl).Prints(cdxj(captures(newCrawl), keyHas("site21)/p/3?")))
	requests, size := w.data.Requests(""), 0
	for _, r := range requests {
		var first, last int
		must(fmt.Sscanf(r.Range, "bytes=%d-%d", &first, &last))
		size += last - first + 1
	}
	if t.Logf("%d requests, %d bytes", len(requests), size); len(requests) > 20 || size > 1e6 {
		t.Fail()
	}
}

func TestOutputFormats(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const ask = "query site02.example/p/4?q=é "
	run := func(code int, args string) clitest.Output { return w.Run(code, strings.Fields(ask+args)...) }
	file := mirror.Key(newCrawl, mirror.WARC, 0, 2)
	run(0, "--format csv").Prints("urlkey,timestamp,url,mime,status,digest,length,offset,filename,mime_detected,charset,languages,truncated,redirect,crawl\n" +
		`"example,site02)/p/4?q=%c3%a9",20260110000000,https://www.site02.example/p/4?q=é,text/html,301,D0000000000000000000000000000064,900,64000,` + file + ",text/html,,,,/elsewhere," + newCrawl + "\n")
	run(0, "--format cdx11").Prints(" CDX N b a m s k r M S V g\nexample,site02)/p/4?q=%c3%a9 20260110000000 https://www.site02.example/p/4?q=é text/html 301 D0000000000000000000000000000064 /elsewhere - 900 64000 " + file + "\n")
	for name, start := range map[string]string{"r.parquet": "PAR1", "r.cdxj": "example,", "r.CDX": " CDX", "r.cdxj.gz": "\x1f\x8b", "r.jsonl": `{"urlkey"`} {
		if run(0, "-o "+name); !strings.HasPrefix(w.Read(name), start) {
			t.Errorf("%s starts with %.10q", name, w.Read(name))
		}
	}
	run(2, "-o r.cdxj").Says("--overwrite")
	run(2, "-o r.cdxj --index r.cdxj --overwrite").Says("also an input")
	run(2, "-o x.csv --format cdxj").Says("ends like")
}

func TestWrongUsageMakesNoRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for args, want := range map[string]string{
		"":                                  "nothing to look for",
		"*.a.test/docs":                     "cannot have a path",
		"a.test --via athena":               "--via",
		"a.test --match fuzzy":              "exact, prefix",
		"a.test --latest --closest 2020":    "not both",
		"a.test --closest soon":             "--closest",
		"a.test --since 2025 --until 2024":  "--since",
		"a.test --crawl 2025 --index i.cdx": "not both",
		"a.test --limit -1":                 "--limit",
		"* --via server":                    "cannot list",
		"a.test --crawl tomorrow":           "--crawl",
		`a.test --where header("x")=="y"`:   "header",
	} {
		w.query(2, args).Says(want)
	}
	if requests := w.data.Requests(""); len(requests) > 0 || w.serverRequests.Load() > 0 {
		t.Errorf("got %v", requests)
	}
}

func TestACrawlWithoutLanguagesIsPointedOut(t *testing.T) {
	w := newWorld(t)
	for _, filter := range []string{"--lang=de", `--where=language=="de"`, `--where="deu"in(languages)`} {
		w.query(1, "example.com --via zipnum --crawl CC-MAIN-2016-50 "+filter).Says("no languages in CC-MAIN-2016-50")
	}
}
