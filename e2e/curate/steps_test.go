package curate

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const contact = "\nThe miller answers letters to ada@mill-lane.test, and the server at 8.8.4.4 takes the orders."

// site has a page for each way to be dropped.
func site(t *testing.T) *clitest.Shell {
	optedOut := article("opted-out", story(english, 3))
	optedOut.Header = "X-Robots-Tag: noai\r\n"
	sh := clitest.New(t)
	sh.Write("CC-MAIN-2026-04/site.warc.gz", fixture.Archive(
		article("code", story(english, 1)+"\nThe wheel is drawn by the line { turn }."),
		article("good", story(english, 1)+contact+"\nPlease read the privacy policy of the mill."),
		article("copy", story(english, 1)+contact),
		article("porn", story(english, 2)),
		optedOut,
		fixture.Page{URL: "https://mill.test/empty", Body: "<script>draw()</script>"},
		fixture.Page{URL: "https://mill.test/image", Type: "image/png", Body: "\x89PNG"},
		article("german", story(german, 4)),
		article("short", "The miller has gone to the market with her daughter, and will be back on Monday."+contact),
	))
	return sh
}

func TestTheWholeRecipe(t *testing.T) {
	sh := site(t)
	all := curate(t, sh, "CC-MAIN-2026-04 --lang en --keep-rejected")
	mustBe(t, all, "code:curly-brackets good copy:duplicate porn:banned-word opted-out:opt-out empty:no-text german:other-language short:words")
	for _, r := range all {
		if strings.Contains(r.Text, "ada@") || strings.Contains(r.Text, "8.8.4.4") || (r.Minhash == "") != (r.Reason != "") {
			t.Errorf("%+v", r)
		}
	}
	good := all[1]
	if good.Crawl != "CC-MAIN-2026-04" || good.Language != "eng" || *good.LanguageScore < 0.65 || good.ClusterSize != 2 ||
		strings.Contains(good.Text, "privacy") || strings.Contains(good.Text, "Shop") || !strings.Contains(good.Text, "email@example.com") {
		t.Errorf("%+v", good)
	}
	sh.Write("good.jsonl", texts("good", good.Text))
	if alone := curate(t, sh, "good.jsonl --steps tokens"); *alone[0].Tokens != *good.Tokens {
		t.Errorf("the row says %d tokens, and its text has %d", *good.Tokens, *alone[0].Tokens)
	}

	sh.Run(0, "run", "curate", "CC-MAIN-2026-04", "-o", "out", "--format", "csv").Says("1 not-text", "1 emails-replaced", "left after", "deu", "https://mill.test/copy")
	if header, _, _ := strings.Cut(sh.Read("out/part-00000.csv"), "\r"); !strings.HasPrefix(header, "id,url,date,crawl,language,language_score,text,tokens,cluster_size,") {
		t.Errorf("the columns are %s", header)
	}
	funnel := funnelOf(t, sh, "out")
	if got := fmt.Sprint(funnel.Steps, funnel.Total().Documents); got != "[input urls text language quality dedup pii tokens] [8 6 5 5 3 2 2 2]" {
		t.Errorf("the funnel is %s", got)
	}
	if left := funnel.Left["eng"].Tokens; left[7] != *good.Tokens || left[3] <= left[4] {
		t.Errorf("the English tokens are %v", left)
	}
	report := sh.Run(0, "report", "out").Stdout
	for _, want := range []string{"Left after each step", "<bdi>deu</bdi>", "curly-brackets", "The miller has gone to the market"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	if strings.Contains(report+sh.Read("out/_manifest.json"), "ada@") {
		t.Error("an example has an address")
	}
}

func TestOptionsOfTheSteps(t *testing.T) {
	sh := site(t)
	sh.Write("banned.txt", []byte("\ufeff# Ours\r\nGerman\r\n"))
	sh.Write("rules/configs/deu_Latn.yml", []byte("stopwords:\n- windmühle\n- wassermühle\n"))
	sh.Write("benchmark.jsonl", []byte(`{"question":"`+strings.Split(story(german, 4), "\n")[2]+`"}`+"\n"+`{"question":"Why?"}`))
	for line, want := range map[string]string{
		"":                                       "good german",
		"--lang de,fr":                           "german",
		"--steps urls":                           "code good copy empty german short",
		"--skip-steps dedup":                     "good copy german",
		"--ignore-opt-outs --lang en":            "good opted-out",
		"--banned-words banned.txt":              "good porn",
		"--threshold c4=off":                     "code german",
		"--rules rules":                          "good",
		"--decontaminate benchmark.jsonl":        "good",
		"--keep language=='de' --keep words>100": "german",
		"--exclude-url https://mill.test/good":   "copy german",
	} {
		if got := verdicts(curate(t, sh, "CC-MAIN-2026-04 "+line)); got != want {
			t.Errorf("%s: %s, want %s", line, got, want)
		}
	}
	sh.Run(0, strings.Fields("run curate CC-MAIN-2026-04 --decontaminate benchmark.jsonl")...).Says("1 of the entries in benchmark.jsonl")
	measured := curate(t, sh, "CC-MAIN-2026-04 --signals --keep-rejected")
	if porn, short := measured[3], measured[7]; porn.Words != nil || *short.Words > 50 || porn.Text == "" {
		t.Errorf("%+v, %+v", porn, short)
	}
}

func TestMarkdownKeepsItsStructure(t *testing.T) {
	sh := clitest.New(t)
	p := article("one", story(english, 1)+contact)
	p.Body = strings.Replace(p.Body, "</p>", "</p><h2>Repairs</h2>", 1)
	sh.Write("a.warc.gz", fixture.Archive(p))
	text := curate(t, sh, "a.warc.gz --markdown")[0].Text
	if !strings.Contains(text, "\n\n## Repairs\n\n") || strings.Contains(text, "ada") {
		t.Errorf("%q", text)
	}
}

func TestRowsNeedOnlyText(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("bare.csv", []byte("body\n\""+story(english, 1)+"\"\n\""+story(german, 1)+"\"\n"))
	mustBe(t, curate(t, sh, "bare.csv --text-column body --steps quality"), "bare.csv:5")
	if rows := curate(t, sh, "bare.csv --text-column body"); len(rows) != 2 || rows[1].Language != "deu" {
		t.Errorf("%+v", rows)
	}
	sh.Write("rich.csv", []byte("id,dump,language,language_score,robots,text\n"+
		"a,CC-MAIN-2013-20,de,0.75,,\""+story(german, 1)+"\"\nb,,de,,\"noindex NoAI\",\""+story(german, 2)+"\"\n"))
	rows := curate(t, sh, "rich.csv --steps urls,quality --keep-rejected")
	mustBe(t, rows, "a b:opt-out")
	if a := rows[0]; a.Crawl != "CC-MAIN-2013-20" || a.Language != "deu" || *a.LanguageScore != 0.75 || a.Tokens != nil {
		t.Errorf("%+v", a)
	}
}

func TestRowsOfDatatrove(t *testing.T) {
	sh := clitest.New(t)
	var lines []byte
	for _, metadata := range []string{
		`"url":"https://mill.test/a","dump":"CC-MAIN-2013-20","language":"de","language_score":0.5,"date":"2013-05-18T05:48:54Z"`,
		`"url":"https://mill.test/porn","language":"de"`, `"url":"https://mill.test/c","language":"und"`,
	} {
		lines = fmt.Appendf(lines, "{\"text\":%q,\"metadata\":{%s}}\n", story(german, 1), metadata)
	}
	sh.Write("in.jsonl", lines)
	rows := curate(t, sh, "in.jsonl --steps urls,quality --keep-rejected --keep date<'2014'")
	mustBe(t, rows, "a porn:banned-word c:stop-words")
	if a := rows[0]; a.Crawl != "CC-MAIN-2013-20" || a.Language != "deu" || *a.LanguageScore != 0.5 {
		t.Errorf("%+v", a)
	}
}

func TestWhatWasRejectedStaysOut(t *testing.T) {
	sh := site(t)
	curate(t, sh, "CC-MAIN-2026-04 --skip-steps dedup --keep-rejected -o judged")
	mustBe(t, curate(t, sh, "judged --steps dedup"), "good german")
	sh.Run(0, "run", "curate", "judged", "--steps", "pii").Says("5 rejected-before")
	sh.Run(0, "run", "fulltext", "judged", "-o", "index").Says("5 rejected-before")
	sh.Run(0, "search", "index", "miller").Says("2 hits")
}

func TestWETServesWithoutTheStepText(t *testing.T) {
	sh := site(t)
	sh.Run(0, "convert", "CC-MAIN-2026-04", "--as", "wet", "-o", "site.wet.gz")
	if out := sh.Try("run", "curate", "site.wet.gz"); out.Code == 0 {
		t.Error("main text was taken from WET")
	}
	sh.Run(0, "run", "curate", "site.wet.gz", "--skip-steps", "text").Says("3 rows", "opt-outs-unknown")
}

func TestAClassifier(t *testing.T) {
	sh := clitest.New(t)
	var lines []string
	for seed := range uint64(40) {
		for label, language := range map[string][][]string{"hq": english, "cc": german} {
			lines = append(lines, "__label__"+label+" "+strings.ReplaceAll(story(language, seed), "\n", " "))
		}
	}
	slices.SortFunc(lines, func(a, b string) int { return strings.Compare(a[20:], b[20:]) })
	sh.Write("train", []byte(strings.Join(lines, "\n")))
	train := exec.CommandContext(t.Context(), testenv.Program(t, "fasttext"), strings.Fields("supervised -input train -output m -dim 8 -epoch 30 -lr 1 -thread 1")...)
	train.Dir = sh.Dir
	if out, err := train.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	sh.Write("in.jsonl", texts("en", story(english, 100), "de", story(german, 100)))
	rows := curate(t, sh, "in.jsonl --classifier m.bin --signals --keep-rejected")
	mustBe(t, rows, "en de:classifier")
	if *rows[0].ClassifierScore < 0.9 || *rows[1].ClassifierScore > 0.1 {
		t.Errorf("the scores are %v and %v", *rows[0].ClassifierScore, *rows[1].ClassifierScore)
	}
	mustBe(t, curate(t, sh, "in.jsonl --classifier m.bin --classifier-label __label__cc"), "de")
	mustBe(t, curate(t, sh, "in.jsonl --classifier m.bin --min-classifier-score 0"), "en de")
	sh.Run(2, strings.Fields("run curate in.jsonl --classifier m.bin --classifier-label good")...).Says(`no label "good"`, "hq")
}

func TestWrongUsageIsRefused(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("in.jsonl", texts("a", "Some text."))
	sh.Write("words.txt", []byte("mill\n"))
	sh.Write("urls.csv", []byte("url,title\nhttps://mill.test/,The mill\n"))
	for line, want := range map[string]string{
		"--steps qualty":            `no step "qualty"`,
		"--steps ,":                 "names no step",
		"--steps classify":          "needs --classifier",
		"--steps quality --lang de": "--lang belongs to the step language",
		"--lang klingon":            "knows no language",
		"--similarity 80":           "share from 0.5 to 1",
		"--similarity NaN":          "share from 0.5 to 1",
		"--min-language-score 65":   "from 0 to 1",
		"--min-classifier-score 1":  "needs --classifier",
		"--classifier words.txt":    "--classifier: words.txt",
		"--threshold min_word=3":    "min_words",
		"--keep wrds>3":             "words",
		"--keep words":              "not a condition",
		"--keep url=='x'":           "unknown name url",
		"--steps pii --signals":     "needs the step quality",
		"--banned-words words.txt":  "no column url",
		"--decontaminate words.txt": "nothing would be dropped",
		"--against urls.csv":        "column text",
		"--against nothing":         "nothing",
		"--markdown":                "HTML",
	} {
		sh.Run(2, strings.Fields("run curate in.jsonl "+line)...).Says(want)
	}
}
