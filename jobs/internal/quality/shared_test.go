package quality

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func readShared(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(testenv.Shared(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// sharedLines returns the lines of a file, which may be compressed.
func sharedLines(t testing.TB, name string) []string {
	t.Helper()
	content := readShared(t, name)
	if strings.HasSuffix(name, ".gz") {
		r, err := gzip.NewReader(bytes.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		content, err = io.ReadAll(r)
		if err != nil {
			t.Fatal(err)
		}
	}
	return strings.Split(strings.TrimSpace(string(content)), "\n")
}

func mainTexts(t testing.TB) map[string][]byte {
	t.Helper()
	texts := map[string][]byte{}
	for _, line := range sharedLines(t, "corpus/main-text.jsonl.gz") {
		var row struct {
			URL  string
			Text string `json:"main_content"`
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		texts[row.URL] = []byte(row.Text)
	}
	return texts
}

var datatroveReasons = map[string]string{
	"keep": "", "curly_bracket": "curly-brackets", "char_dup_ratio": "repeated-line-chars", "line_punct_ratio": "punctuated-lines",
	"gopher_below_alpha_threshold": "letter-tokens", "gopher_enough_stop_words": "stop-words", "gopher_short_doc": "words",
	"gopher_too_many_bullets": "bullet-lines", "gopher_too_many_hashes": "hashes", "dup_line_char_frac": "duplicate-line-chars",
	"dup_line_frac": "duplicate-lines", "dup_para_frac": "duplicate-paragraphs", "duplicated_5_n_grams": "duplicate-5grams",
	"duplicated_9_n_grams": "duplicate-9grams", "top_2_gram": "top-2gram", "top_3_gram": "top-3gram", "top_4_gram": "top-4gram",
}

func TestVerdictsAreDatatroves(t *testing.T) {
	texts := mainTexts(t)
	book := mustBook(t)
	var checker Checker
	rows := sharedLines(t, "curation/datatrove-verdicts.tsv")[1:]
	sameTokens := 0
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		url, verdict := cells[0], cells[1]
		got := checker.Check(book, texts[url], "eng", "Latn", true)
		if got.Reason != datatroveReasons[verdict[strings.Index(verdict, ":")+1:]] {
			t.Errorf("%s: got %q, want %s", url, got.Reason, verdict)
		}
		if verdict == "keep" && !strings.HasPrefix(fmt.Sprintf("%x", sha256.Sum256(got.Text)), cells[3]) {
			t.Errorf("%s: the kept text differs", url)
		}
		if strconv.Itoa(len(checker.scanner.Tokens)) == cells[2] {
			sameTokens++
		}
	}
	t.Logf("%d of %d texts have as many tokens as spaCy finds", sameTokens, len(rows))
	if ratio(sameTokens, len(rows)) < 0.98 {
		t.Error("that is too few")
	}
}

// newsStories returns the same stories in each language, as paragraphs of two sentences.
func newsStories(t testing.TB) map[string][][]byte {
	t.Helper()
	stories := map[string][][]byte{}
	var last string
	var sentence int
	for _, row := range sharedLines(t, "languages/ntrex.tsv.gz")[1:] {
		cells := strings.SplitN(row, "\t", 3)
		label := cells[0]
		if label+cells[1] != last {
			last, sentence = label+cells[1], 0
			stories[label] = append(stories[label], nil)
		}
		story := &stories[label][len(stories[label])-1]
		*story = append(*story, cells[2]...)
		*story = append(*story, "\n "[sentence%2])
		sentence++
	}
	return stories
}

func fineWeb2Book(t testing.TB) *Book {
	t.Helper()
	book, err := NewBook(nil, "configs.tar.gz", readShared(t, "curation/fineweb2-configs.tar.gz"))
	if err != nil {
		t.Fatal(err)
	}
	return book
}

// keptShare also counts the reasons.
func keptShare(book *Book, label string, texts [][]byte) (float64, map[string]int) {
	var checker Checker
	reasons := map[string]int{}
	for _, text := range texts {
		reasons[checker.Check(book, bytes.TrimSpace(text), langcode.Of(label), "", false).Reason]++
	}
	return ratio(reasons[""], len(texts)), reasons
}

// strictFiles have stop words that news seldom uses, or ask for more tokens with letters than it has.
var strictFiles = []string{"div", "fuc", "khm", "mlt", "sna-Latn", "tat", "tel"}

func TestNewsPassesAndJunkFailsInEveryLanguage(t *testing.T) {
	stories := newsStories(t)
	defaults, published := mustBook(t), fineWeb2Book(t)
	inEnglish, _ := keptShare(defaults, "eng", stories["eng"])
	for _, label := range slices.Sorted(maps.Keys(stories)) {
		kept, reasons := keptShare(defaults, label, stories[label])
		keptByFiles, fileReasons := keptShare(published, label, stories[label])
		t.Logf("%s: %.2f pass, and %.2f with the files", label, kept, keptByFiles)
		if keptByFiles < inEnglish-0.15 && !slices.Contains(strictFiles, label) {
			t.Errorf("%s: %.2f pass with the files: %v", label, keptByFiles, fileReasons)
		}
		if kept < inEnglish-0.12 {
			t.Errorf("%s: %.2f pass, and %.2f in English: %v", label, kept, inEnglish, reasons)
		}
		var junk [][]byte
		for _, story := range stories[label][:10] {
			letters := []rune(strings.ReplaceAll(string(story), "\n", " "))
			var menu []byte
			for item := range slices.Chunk(letters, 9) {
				menu = append(menu, string(item)+"\n"...)
			}
			junk = append(junk, menu, bytes.Repeat([]byte(string(letters[:80])+" "), 20))
		}
		if kept, _ := keptShare(defaults, label, junk); kept > 0 {
			t.Errorf("%s: %.2f of menus and repeats pass", label, kept)
		}
	}
}

func TestDetectedLanguagesFindTheirFiles(t *testing.T) {
	book := fineWeb2Book(t)
	for detected, file := range map[writing]writing{
		{"zho", "Hans"}: {"cmn", "Hani"}, {"zho", "Hant"}: {"cmn", "Hani"}, {"zho", ""}: {"cmn", "Hani"}, {"kor", "Kore"}: {"kor", "Hang"},
		{"jpn", "Hani"}: {"jpn", "Jpan"}, {"ara", "Arab"}: {"arb", "Arab"}, {"ara", ""}: {"arb", "Arab"}, {"nor", "Latn"}: {"nob", "Latn"},
		{"swa", "Latn"}: {"swh", "Latn"}, {"est", "Latn"}: {"ekk", "Latn"}, {"lav", "Latn"}: {"lvs", "Latn"}, {"msa", "Latn"}: {"zsm", "Latn"},
		{"sqi", "Latn"}: {"als", "Latn"}, {"tgl", "Latn"}: {"fil", "Latn"}, {"srp", ""}: {"srp", "Cyrl"}, {"fas", "Arab"}: {"fas", "Arab"},
	} {
		if book.rulesFor(detected.language, detected.script, nil) != book.rules[file] {
			t.Errorf("%v does not get the rules of %v", detected, file)
		}
	}
	if score, ok := book.LeastLanguageScore("deu", "Latn"); !ok || score != 0.821 {
		t.Errorf("German: %v, %v", score, ok)
	}
	if _, ok := book.LeastLanguageScore("eng", "Latn"); ok {
		t.Error("English has no file, but has a score")
	}
}

func benchmarkTexts(b *testing.B, language, script string, texts [][]byte) {
	book := mustBook(b)
	var checker Checker
	b.SetBytes(int64(len(bytes.Join(texts, nil))))
	b.ReportAllocs()
	for b.Loop() {
		for _, text := range texts {
			checker.Check(book, text, language, script, false)
		}
	}
}

func BenchmarkMainText(b *testing.B) {
	benchmarkTexts(b, "eng", "Latn", slices.Collect(maps.Values(mainTexts(b))))
}

func BenchmarkNews(b *testing.B) {
	stories := newsStories(b)
	for label, script := range map[string]string{"deu": "Latn", "rus": "Cyrl", "zho-CN": "Hans", "tha": "Thai"} {
		b.Run(label, func(b *testing.B) { benchmarkTexts(b, langcode.Of(label), script, stories[label]) })
	}
}

func BenchmarkRuleFiles(b *testing.B) {
	for b.Loop() {
		fineWeb2Book(b)
	}
}
