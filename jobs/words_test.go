package jobs

import (
	"strings"
	"testing"
	"unicode"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

type wordCount struct {
	Word         string
	Count, Pages int
}

func TestWords(t *testing.T) {
	input := archiveOf(t,
		fixture.Page{URL: "https://a.test/", Body: "<p>Müh&shy;le, MU\u0308HLE!<p>don’t 3.5 水車<script>no</script> " + strings.Repeat("x", 101)},
		fixture.Page{URL: "https://b.test/", Type: "text/plain", Body: "mühle Don't well-made ЖУК ｆｕｌｌ"})
	dont, mill := wordCount{"don't", 2, 2}, wordCount{"mühle", 3, 2}
	result := expectRows(t, Words(WordsOptions{}), input, dont, wordCount{"full", 1, 1}, wordCount{"made", 1, 1}, mill,
		wordCount{"well", 1, 1}, wordCount{"жук", 1, 1}, wordCount{"水", 1, 1}, wordCount{"車", 1, 1})
	if result.Counters["overlong-words"] != 1 {
		t.Errorf("got %+v", result)
	}
	expectRows(t, Words(WordsOptions{MinPages: 2}), input, dont, mill)
	input = archiveOf(t, fixture.Page{URL: "https://a.test/", Body: "<p>Mill mill 3.5 - Éa"})
	expectRows(t, Words(WordsOptions{KeepCase: true, Numbers: true}), input,
		wordCount{"3.5", 1, 1}, wordCount{"Mill", 1, 1}, wordCount{"mill", 1, 1}, wordCount{"Éa", 1, 1})
}

// Words that are rarely joined to others can be counted by a much simpler rule.
func TestWordsOnRealText(t *testing.T) {
	corpus, _ := rowsOf[pageText](t, Text(TextOptions{}), corpusFiles(t))
	for input, pages := range map[string][]pageText{corpusFiles(t): corpus, realWET(t): wetPages(t)} {
		want := map[string]*wordCount{"which": {}, "would": {}, "und": {}}
		for _, p := range pages {
			seen := map[string]bool{}
			for word := range strings.FieldsFuncSeq(p.Text, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("'’_\u00ad", r) }) {
				word = strings.ToLower(strings.Trim(word, "'’"))
				if count := want[word]; count != nil {
					if count.Count++; !seen[word] {
						count.Pages, seen[word] = count.Pages+1, true
					}
				}
			}
		}
		rows, _ := rowsOf[wordCount](t, Words(WordsOptions{MinPages: 5}), input)
		for _, got := range rows {
			if w := want[got.Word]; w != nil {
				if got.Count > w.Count || got.Count < w.Count*98/100 || got.Pages > w.Pages || got.Pages < w.Pages*98/100 {
					t.Errorf("%s: got %v, want about %v", input, got, *w)
				}
				delete(want, got.Word)
			}
		}
		if len(want) > 0 {
			t.Errorf("%s: no rows for %v", input, want)
		}
	}
}
