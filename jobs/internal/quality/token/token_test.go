package token

import (
	"slices"
	"strings"
	"testing"
)

func scan(isEnglish bool, line string) ([]Token, Counts) {
	var s Scanner
	s.Reset(isEnglish, len(line))
	counts := s.Line([]byte(line))
	return s.Tokens, counts
}

// expectTokens takes lines in which a bar marks each split that no space shows.
func expectTokens(t *testing.T, isEnglish bool, lines ...string) {
	t.Helper()
	for _, line := range lines {
		var want []Token
		for _, text := range strings.Fields(strings.ReplaceAll(line, "|", " ")) {
			want = append(want, Token{Hash([]byte(text)), Length([]byte(text))})
		}
		got, _ := scan(isEnglish, strings.ReplaceAll(line, "|", ""))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}

func TestEnglishIsSplitAsBySpaCy(t *testing.T) {
	expectTokens(t, true,
		"Do|n't re|-|run 10|km in the U.S. and/or wait|...",
		"She|’ll say we|'d|'ve gone|, well|, can|not|. It|'s Ann|'s",
		"(|\"|Dr. Quill|\"|) ex|-|Gov. Oake|, e.g. at 3|pm|.",
		"$|5.50 US$|9 12|% 1|-|2 +3 4|+ 20|°|C|. a|/|b x|=|y end|.|Start",
		"see https://example.com/a-b?c=d,e or ann-b@example.org|. (|so|): :-) ☃|☃",
	)
}

func TestOtherLanguagesAreSplitIntoWords(t *testing.T) {
	expectTokens(t, false,
		"„|Nord-Ost|“|, 1.234,5 km|... l'|île ta' https://example.com/a",
		"नाव सुबह चलती है|।",
		"渡船|在|清晨|出发|。|フェリー|は|朝|に|出|ます|。",
	)
}

func TestSentences(t *testing.T) {
	for line, want := range map[string]int{"One. Two?! \"Three.\"": 3, "Mr. Oake left... and came back.": 1, "Stop.  )": 2} {
		if _, got := scan(true, line); got.Sentences != want {
			t.Errorf("%s: got %d, want %d", line, got.Sentences, want)
		}
	}
	for _, line := range []string{"船来了。我们走！", "Նավը եկավ: Գնանք:", "ਕਿਸ਼ਤੀ ਆਈ| ਚਲੋ|", "ጀልባው መጣ፡፡ እንሂድ፡፡", "کښتۍ راغله. ځو.\u200f"} {
		var s Scanner
		s.Reset(false, 0)
		if got := s.Line([]byte(line)); got.Sentences != 2 || !s.EndsSentence([]byte(line)) {
			t.Errorf("%s: %d sentences, or no end", line, got.Sentences)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("Don't (re-run) www.example.com: 10km...\u00a0“x”")
	f.Add("l'île 船は ދ. เรือ\xff")
	f.Fuzz(func(t *testing.T, line string) {
		want := 0
		for _, r := range line {
			if !isSpace(r) {
				want++
			}
		}
		if _, got := scan(true, line); got.TokenChars != want {
			t.Errorf("the tokens have %d characters of %d", got.TokenChars, want)
		}
		if _, got := scan(false, line); got.TokenChars > want {
			t.Errorf("the tokens have %d characters of %d", got.TokenChars, want)
		}
	})
}
