package corpus

import (
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const (
	english = "After two winters of repair, the water wheel at the old mill turned again on Sunday, in front of a small crowd."
	german  = "Nach zwei Wintern der Reparatur drehte sich das Wasserrad der alten Mühle am Sonntag wieder, vor einer kleinen Menge von Zuschauern."
)

func TestMarkdown(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(
		fixture.Page{URL: "https://a.test/news/", Body: `<base href=/b/><nav><a href=/>Home</a></nav><main><h1>The wheel</h1><p>` + english + ` <a href=more>It weighs 10<sup>3</sup> kg.</a></p>` +
			`<img src="data:," data-src=wheel.jpg alt=Wheel><p>` + english + ` <a href="javascript:x()">&lt;b>*Really*</a>.</p></main>`},
		fixture.Page{URL: "https://a.test/plain", Type: "text/plain", Body: "# no heading\r\n    <b>\r\n\r\n\r\n1. no list"}))
	const heading, last, plain = "# The wheel\n\n" + english, "\n\n" + english + ` \<b>\*Really\*.`, "\\# no heading  \n\\<b>\n\n1\\. no list"
	for flags, want := range map[string]string{
		"":                        "Home\n\n" + heading + " It weighs 10^3 kg." + last,
		"--main":                  heading + " It weighs 10^3 kg." + last,
		"--main --links --images": heading + " [It weighs 10^3 kg.](https://a.test/b/more)\n\n![Wheel](https://a.test/b/wheel.jpg)" + last,
	} {
		rows := clitest.Rows[textRow](t, sh.Run(0, append(strings.Fields("run text in.warc.gz --markdown"), strings.Fields(flags)...)...).Stdout)
		if len(rows) != 2 || rows[0].Text != want || rows[1].Text != plain {
			t.Errorf("%s gives %q", flags, rows)
		}
	}
	sh.Run(2, "run", "text", "in.warc.gz", "--links").Says("needs --markdown")
	sh.Run(2, "run", "text", "in.warc.gz", "--comments").Says("needs --main")
	sh.Run(0, "run", "text", "in.warc.gz", "-o", "rows.jsonl")
	sh.Run(2, "run", "text", "rows.jsonl", "--markdown").Says("use WARC")
}

func TestMetaColumns(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("CC-MAIN-2025-05.warc.gz", fixture.Archive(fixture.Page{URL: "https://a.test/", Body: `<html lang=de><meta name=author content="Ada Quern">` +
		`<meta property=article:published_time content=2020-03-09><meta name=robots content=noai><p>` + german}))
	out := sh.Run(0, "run", "text", "CC-MAIN-2025-05.warc.gz", "--meta", "--mark-truncated", "--digest", "--format", "tsv").Stdout
	const columns = "id url date title language text file offset length published author description site_name license robots truncated crawl " +
		"language_score language_source script digest"
	header, row, _ := strings.Cut(out, "\n")
	if !slices.Equal(strings.Fields(header), strings.Fields(columns)) {
		t.Errorf("the columns are %s", header)
	}
	if !strings.Contains(row, "\t2020-03-09\tAda Quern\t\t\t\tnoai\tfalse\tCC-MAIN-2025-05\t0.9") || !strings.Contains(row, "\tdeclared\tLatn\t") {
		t.Errorf("the row is %q", row)
	}
}

type languageRow struct{ URL, Language string }

func TestDetectionOverrulesATemplate(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(
		fixture.Page{URL: "https://a.test/template", Body: "<html lang=en><p>" + german},
		fixture.Page{URL: "https://a.test/right", Body: "<html lang=en><p>" + english},
		fixture.Page{URL: "https://a.test/short", Body: "<html lang=de><p>Shop"}))
	for language, want := range map[string][]languageRow{
		"de": {{"https://a.test/template", "deu"}, {"https://a.test/short", "deu"}},
		"en": {{"https://a.test/right", "eng"}},
	} {
		if got := clitest.Rows[languageRow](t, sh.Run(0, "run", "text", "in.warc.gz", "--lang", language).Stdout); !slices.Equal(got, want) {
			t.Errorf("--lang %s gives %v", language, got)
		}
	}
}

func TestLanguageModel(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(fixture.Page{URL: "https://a.test/", Body: "<html lang=fr><p>Die Mühle"}))
	sh.Write("bad.ftz", []byte("no model"))
	sh.Run(2, "run", "text", "in.warc.gz", "--language-model", "bad.ftz").Says("bad.ftz", "fastText")

	sh.Run(0, "plan", "text", "in.warc.gz", "--language-model", testenv.Shared(t, "languages/lid.176.ftz"), "-o", "out")
	sh.Run(0, "work", "out", "--phase", "map")
	sh.Run(0, "work", "out", "--phase", "finish")
	if got := clitest.Rows[languageRow](t, sh.Run(0, "export", "out").Stdout); len(got) != 1 || got[0].Language != "deu" {
		t.Errorf("got %v", got)
	}
}
