package corpus

import (
	"bytes"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// withField returns the page's record with one more line in its WARC header.
func withField(p fixture.Page, line string) []byte {
	return bytes.Replace(p.Record(), []byte("\r\n"), []byte("\r\n"+line+"\r\n"), 1)
}

// mustChoose requires rows for the URLs that end in these names. The command is split
// at spaces, and more arguments follow it as they are.
func mustChoose(t *testing.T, sh *clitest.Shell, want, command string, more ...string) clitest.Output {
	t.Helper()
	out := sh.Run(0, slices.Concat(strings.Fields(command), more)...)
	var names []string
	for _, row := range clitest.Rows[struct{ URL string }](t, out.Stdout) {
		if row.URL != "" {
			names = append(names, path.Base(row.URL))
		}
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("%s %q chooses %q, want %q", command, more, got, want)
	}
	return out
}

func TestTruncatedCaptures(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc", slices.Concat(
		withField(fixture.Page{URL: "https://a.test/cut", Body: "<a href=/>half a sen"}, "WARC-Truncated: length"),
		fixture.Page{URL: "https://a.test/short", Body: "<a href=/>half", Header: "Content-Length: 900\r\n"}.Record(),
		fixture.Page{URL: "https://a.test/whole", Body: "<a href=/>all</a>"}.Record()))
	sh.Run(0, "convert", "a.warc", "--as", "wat", "-o", "a.wat")
	sh.Run(0, "convert", "a.warc", "--as", "wet", "-o", "a.wet")
	for _, command := range []string{"run text a.warc", "run text a.wet", "run links a.wat"} {
		mustChoose(t, sh, "cut short whole", command).Says("2 truncated-pages")
		mustChoose(t, sh, "whole", command, "--where", "not truncated")
	}
	mustChoose(t, sh, "cut short", "ls a.warc --where truncated")
	rows := strings.Split(sh.Run(0, "run", "text", "a.warc", "--mark-truncated", "--format", "csv").Stdout, "\n")
	for i, ending := range []string{"id,url,date,title,language,text,file,offset,length,truncated", ",true", ",true", ",false"} {
		if !strings.HasSuffix(strings.TrimSpace(rows[i]), ending) {
			t.Errorf("the line %q does not end in %q", rows[i], ending)
		}
	}
}

func TestAPartialReplyIsTruncated(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc", slices.Concat(
		fixture.Page{URL: "https://a.test/part", Status: 206, Body: "<p>half", Header: "Content-Range: bytes 0-6/900\r\n"}.Record(),
		fixture.Page{URL: "https://a.test/whole", Status: 206, Body: "<p>full", Header: "Content-Range: bytes 0-6/7\r\n"}.Record()))
	sh.Run(0, "convert", "a.warc", "-o", "a.wat")
	sh.Run(0, "convert", "a.warc", "-o", "a.wet")
	for _, file := range []string{"a.warc", "a.wat", "a.wet"} {
		mustChoose(t, sh, "part", "run grep --in url -e ^h --where truncated "+file)
	}
}

func TestTextIsToldFromOtherBytes(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc", slices.Concat(
		fixture.Page{URL: "https://a.test/wide", Type: "text/plain; charset=utf-16le", Body: "h\x00i\x00"}.Record(),
		fixture.Page{URL: "https://a.test/binary", Type: "text/plain", Body: "h\x00i\x00"}.Record(),
		fixture.Page{URL: "https://a.test/compress", Body: "\x1f\x9d\x90abc", Header: "Content-Encoding: compress\r\n"}.Record(),
		fixture.Page{URL: "https://a.test/dictionary", Body: "\xffDCBabc", Header: "Content-Encoding: dcb\r\n"}.Record()))
	if out := mustChoose(t, sh, "wide", "run text a.warc").Says("3 not-text"); !strings.Contains(out.Stdout, `"text":"hi"`) {
		t.Errorf("got %s", out.Stdout)
	}
}

func TestTruncationIsNotAskedOfUnmarkedWET(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc", withField(fixture.Page{URL: "https://a.test/cut", Body: "<p>half"}, "WARC-Truncated: length"))
	sh.Run(0, "convert", "a.warc", "--as", "wet", "-o", "own.wet")
	mustChoose(t, sh, "cut", "ls own.wet --where truncated")

	sh.Run(0, "filter", "own.wet", "--where", "truncated", "-o", "cut.wet")
	mustChoose(t, sh, "cut", "run text cut.wet --where truncated")

	own := sh.Read("own.wet")
	foreign := strings.Replace(own, "Marks:", "Other:", 1)
	sh.Write("foreign.wet", []byte(foreign))
	sh.Write("bare.wet", []byte(own[strings.LastIndex(own, "WARC/1.0"):]))
	sh.Write("joined.wet", []byte(own+foreign))
	for _, file := range []string{"foreign.wet", "bare.wet", "joined.wet"} {
		sh.Run(0, "run", "text", file)
		for _, command := range []string{"run text --mark-truncated", "run words --where !truncated", "run count --by truncated", "ls --where truncated", "filter -o kept.wet --where truncated"} {
			sh.Run(1, append(strings.Fields(command), file)...).Says(file, "WET files hold no marks of truncation: use WARC")
		}
	}
}

func TestTruncationIsNotAskedOfACrawlsWET(t *testing.T) {
	t.Parallel()
	const crawl = "CC-MAIN-2025-08"
	server := mirror.New(t, mirror.Options{})
	server.AddCrawl(crawl, mirror.WARC, [][]byte{withField(fixture.Page{URL: "https://a.test/cut", Body: "<p>half"}, "WARC-Truncated: length")})
	sh := clitest.New(t)
	sh.Env = append(sh.Env, "WARCMILL_DATA_URL="+server.URL)
	mustChoose(t, sh, "cut", "run text --where truncated --crawl "+crawl)
	mustChoose(t, sh, "cut", "run text --mark-truncated --crawl "+crawl)
}

func TestMimeMatchesTheIdentifiedType(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc", slices.Concat(
		fixture.Page{URL: "https://a.test/declared", Type: "application/pdf", Body: "%PDF-1"}.Record(),
		withField(fixture.Page{URL: "https://a.test/identified", Body: "%PDF-2"}, "WARC-Identified-Payload-Type: application/pdf; version=1.4"),
		withField(fixture.Page{URL: "https://a.test/page", Type: "a/b", Body: "<a href=/>a</a>"}, "WARC-Identified-Payload-Type: text/html; charset=UTF-8")))
	sh.Run(0, "convert", "a.warc", "--as", "wat", "-o", "a.wat")
	sh.Run(0, "index", "a.warc", "--zipnum", "zipnum")
	sh.Run(0, "index", "a.warc", "-o", "a.cdxj")
	const pdfs, grep = "declared identified", "run grep --in url -e ^h --mime pdf "
	for _, command := range []string{"ls a.warc --mime pdf", "index a.warc --mime pdf --format jsonl", grep + "a.warc", grep + "a.wat"} {
		mustChoose(t, sh, pdfs, command)
	}
	for _, index := range []string{"a.cdxj", "zipnum"} {
		mustChoose(t, sh, pdfs, "query * --mime pdf --format jsonl --index "+index)
		mustChoose(t, sh, pdfs, grep+"--url * --index "+index)
		sh.Run(0, "fetch", "*", "--mime", "pdf", "--index", index, "-o", index+".warc")
		mustChoose(t, sh, pdfs, "ls "+index+".warc")
	}
	mustChoose(t, sh, "page", "run links a.warc --where", `mime_detected == "text/html"`)
	if index := sh.Read("a.cdxj"); !strings.Contains(index, `"mime-detected": "text/html"`) {
		t.Errorf("the identified type keeps its parameter in\n%s", index)
	}

	t.Run("columnar", func(t *testing.T) {
		sh.Run(0, "index", "a.warc", "-o", "rows.jsonl")
		c := exec.CommandContext(t.Context(), testenv.Program(t, "duckdb"), "-c", `COPY (SELECT urlkey url_surtkey, url,
			strptime(timestamp, '%Y%m%d%H%M%S') fetch_time, status::SMALLINT fetch_status, mime content_mime_type, mime_detected content_mime_detected,
			filename warc_filename, "offset" warc_record_offset, length warc_record_length FROM 'rows.jsonl') TO 'table.parquet'`)
		c.Dir = sh.Dir
		if out, err := c.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		mustChoose(t, sh, pdfs, "query * --mime pdf --format jsonl --index table.parquet")
	})
}

func TestEveryLineOfARepeatedHeaderCounts(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc.gz", fixture.Archive(
		fixture.Page{URL: "https://a.test/both", Body: "<a href=/>a</a>", Header: "X-Robots-Tag: noindex\r\nx-robots-tag: noai\r\n"},
		fixture.Page{URL: "https://a.test/none", Body: "<a href=/>a</a>"}))
	sh.Run(0, "convert", "a.warc.gz", "--as", "wat", "-o", "a.wat")
	for where, want := range map[string]string{
		`not (header("X-Robots-Tag") contains "noai")`:                            "none",
		`upper(header("X-Robots-Tag")) == "NOINDEX, NOAI"`:                        "both",
		`header("X-Robots-Tag") == "noindex" && "noai" == header("X-Robots-Tag")`: "both",
		`header("X-Robots-Tag") != "noai"`:                                        "none",
		`header("X-Robots-Tag") not in ["noai", "none"]`:                          "none",
		`header("X-Robots-Tag") matches "^noai$"`:                                 "both",
		`any(["X-Robots-Tag"], header(#) startsWith "noai")`:                      "both",
		`header("X-Robots-Tag") == ""`:                                            "none",
		`len(headers("X-Robots-Tag")) == 2`:                                       "both",
	} {
		mustChoose(t, sh, want, "run links a.warc.gz --where", where)
		mustChoose(t, sh, want, "run links a.wat --where", where)
	}
	sh.Run(2, "index", "a.warc.gz", "--where", `"noai" in headers("X-Robots-Tag")`).Says("an index has no headers")
}

func TestLangJudgesTheDetectedLanguage(t *testing.T) {
	t.Parallel()
	const german = "<p>Unser Mehl kommt aus der alten Mühle, und wir backen daraus jeden Morgen frisches Brot für die ganze Stadt."
	sh := clitest.New(t)
	sh.Write("a.warc.gz", fixture.Archive(
		fixture.Page{URL: "https://a.test/mislabelled", Body: "<html lang=en>" + german},
		fixture.Page{URL: "https://a.test/number", Body: "<html lang=de><p>1"},
		fixture.Page{URL: "https://a.test/unlabelled", Body: german}))
	sh.Run(0, "index", "a.warc.gz", "-o", "a.cdxj")
	sh.Run(0, "run", "text", "a.warc.gz", "-o", "rows.jsonl")
	for _, input := range []string{"a.warc.gz", "--index a.cdxj --url *", "--index a.cdxj --url * --latest", "--locations rows.jsonl"} {
		command := "run text --detect-language " + input
		mustChoose(t, sh, "mislabelled unlabelled", command+" --lang de").Says("2 languages-detected")
		mustChoose(t, sh, "mislabelled unlabelled", command, "--where", `language == "de"`)
		mustChoose(t, sh, "number", command+" --lang en,none")
	}
	mustChoose(t, sh, "mislabelled number", "run text a.warc.gz --lang de")
}
