package corpus

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

type documentRow struct {
	URL, Title, Language, Text, Author, Format string
	Pages                                      int
	Truncated                                  bool
}

func filePage(name, mediaType string, body []byte) fixture.Page {
	return fixture.Page{URL: "https://mill.test/" + name, Type: mediaType, Body: string(body)}
}

const report = "The wheel turned again on Sunday, in front of a small crowd. Write to office@mill.test"

// writeDocuments mislabels both, as servers do.
func writeDocuments(sh *clitest.Shell) {
	sh.Write("in.warc.gz", fixture.Archive(
		filePage("report", "text/html", fixture.PDF("Report", "Ada Quern", report, "Page two")),
		filePage("brief", "application/octet-stream", fixture.DOCX("Brief", "Tom Weir", german)),
		filePage("copy", "text/html", []byte("<p>"+german)),
		filePage("logo", "application/pdf", []byte("\x89PNG\r\n\x1a\n"))))
}

func TestTextOfDocuments(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	writeDocuments(sh)
	without := sh.Run(0, "run", "text", "in.warc.gz").Says("3 not-text", "--documents would read 2 PDF")
	if strings.Count(without.Stdout, "\n") != 1 || strings.Contains(without.Stdout, `"format"`) {
		t.Errorf("without the flag: %s", without.Stdout)
	}
	want := []documentRow{
		{"https://mill.test/report", "Report", "eng", report + "\n\nPage two", "Ada Quern", "pdf", 2, false},
		{"https://mill.test/brief", "Brief", "deu", german, "Tom Weir", "docx", 0, false},
		{URL: "https://mill.test/copy", Language: "deu", Text: german},
	}
	for _, flags := range []string{"", "--main", "--meta --markdown --digest"} {
		out := sh.Run(0, strings.Fields("run text in.warc.gz --documents "+flags)...).Says("1 not-text", "2 documents")
		if got := clitest.Rows[documentRow](t, out.Stdout); !slices.Equal(got, want) {
			t.Errorf("%s gives %+v", flags, got)
		}
	}
	mustChoose(t, sh, "brief", "run text in.warc.gz --documents --lang de")
	sh.Run(0, "convert", "in.warc.gz", "-o", "in.warc.wet.gz")
	if out := sh.Try("run", "text", "--documents", "in.warc.wet.gz").Says("use WARC"); out.Code == 0 {
		t.Error("WET passes for documents")
	}
}

func TestOtherJobsReadDocuments(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	writeDocuments(sh)
	sh.Write("echo.py", []byte("import json, sys\nfor line in sys.stdin:\n    p = json.loads(line)\n"+
		"    print(json.dumps({'seq': p['seq'], 'rows': [{'title': p['title']}]}), flush=True)\n"))
	testenv.Program(t, "python3")
	for command, sign := range map[string]string{
		"words":                       `"crowd"`,
		"grep -e crowd":               `"crowd"`,
		"grep -e crowd --in url,text": `"crowd"`,
		"contacts":                    "office@mill.test",
		"dedup":                       `"duplicate_of":"https://mill.test/brief"`,
		"exec --script echo.py --send title,headers": "Report",
	} {
		args := strings.Fields("run " + command + " in.warc.gz")
		without, with := sh.Run(0, args...).Says("2 documents-not-read"), sh.Run(0, append(args, "--documents")...)
		if strings.Contains(without.Stdout, sign) || !strings.Contains(with.Stdout, sign) {
			t.Errorf("%s gives\n%s\nand with --documents\n%s", command, without.Stdout, with.Stdout)
		}
	}
}

func TestLangJudgesDocumentsInEveryJob(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(filePage("de", "", fixture.DOCX("", "", german+" post@mill.test")), filePage("en", "", fixture.DOCX("", "", report))))
	for _, job := range []string{"words", "grep -e mill", "grep -e mill --count", "contacts", "dedup"} {
		sh.Run(0, strings.Fields("run "+job+" in.warc.gz --documents --lang de")...).Says("1 lang", "1 documents")
	}
}

func TestOnlyADocumentIsTakenForOne(t *testing.T) {
	t.Parallel()
	pdf := string(fixture.PDF("", "", report))
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(
		filePage("lesson", "text/plain", []byte("A file begins so:\n"+pdf)),
		filePage("json", "application/json", []byte(`{"file": "`+pdf)),
		filePage("stray", "application/pdf", []byte("Notice: no such variable\n"+pdf)),
		filePage("late", "", append([]byte("\r\n"), fixture.DOCX("", "", german)...)),
		filePage("lost-page", "", []byte(strings.Replace(pdf, "/Count 1", "/Count 2", 1)))))
	var got []string
	for _, row := range clitest.Rows[documentRow](t, sh.Run(0, "run", "text", "in.warc.gz", "--documents").Says("1 not-text").Stdout) {
		got = append(got, fmt.Sprint(strings.TrimPrefix(row.URL, "https://mill.test/"), ":", row.Format, ":", row.Truncated))
	}
	if want := "lesson::false stray:pdf:false late:docx:false lost-page:pdf:true"; strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}

func TestAJobWithoutTheFlagSeesNoDocument(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	writeDocuments(sh)
	sh.Write("jobs.txt", []byte("text --documents -o first.jsonl\ntext -o second.jsonl\nwords --documents -o third.jsonl\n"))
	sh.Run(0, "run", "--jobs", "jobs.txt", "in.warc.gz")
	for name, want := range map[string]bool{"first.jsonl": true, "second.jsonl": false, "third.jsonl": true} {
		if strings.Contains(sh.Read(name), "crowd") != want {
			t.Errorf("%s has %s", name, sh.Read(name))
		}
	}
}

func TestEveryDocumentIsAccountedFor(t *testing.T) {
	t.Parallel()
	whole := fixture.PDF("Report", "", report, "Page two")
	damaged := fixture.Zip("word/document.xml", `<document><body><p></body>`, "[Content_Types].xml", "<Types/>")
	sh := clitest.New(t)
	first := filePage("broken", "application/zip", damaged)
	sh.Write("in.warc.gz", fixture.Archive(first,
		filePage("locked", "application/pdf", fixture.EncryptedPDF("secret", report)),
		filePage("scan", "application/pdf", fixture.ScannedPDF()),
		filePage("stub", "application/pdf", whole[:40]),
		filePage("cut", "application/pdf", whole[:bytes.LastIndex(whole, []byte("endstream"))-len("Page two")]),
		filePage("whole", "application/pdf", whole)))
	out := sh.Run(3, "run", "text", "in.warc.gz", "--documents")
	out.Says("offset 0", "word/document.xml", "1 encrypted-document", "1 scanned-document", "1 truncated-document", "1 documents-salvaged")
	var got []string
	for _, row := range clitest.Rows[documentRow](t, out.Stdout) {
		got = append(got, fmt.Sprint(row.URL, " ", row.Truncated, " ", strings.HasPrefix(row.Text, report)))
	}
	if want := []string{"https://mill.test/cut true true", "https://mill.test/whole false true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if rows := sh.Run(3, "run", "dedup", "in.warc.gz", "--documents").Says("1 encrypted-document").Stdout; strings.Count(rows, "\n") != 5 {
		t.Errorf("dedup gives %s", rows)
	}
}
