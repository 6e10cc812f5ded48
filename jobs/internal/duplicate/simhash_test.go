package duplicate

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/jobs/internal/shingle"
)

func sketchOf(t *testing.T, text string) *sketch {
	t.Helper()
	s, ok := new(sketcher).sketch([]byte(text))
	if !ok {
		t.Fatalf("%q is too short", text)
	}
	return &s
}

func sharedKeys(a, b *sketch) (n int) {
	for i, key := range a.keys {
		if key != 0 && key == b.keys[i] {
			n++
		}
	}
	return n
}

func TestEveryScript(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, script := range map[string]struct {
		first           rune
		letters, length int
		space           string
	}{
		"Latin": {'a', 26, 5, " "}, "Cyrillic": {'а', 32, 6, " "}, "Arabic": {'ب', 18, 4, " "},
		"Chinese": {'一', 500, 2, ""}, "Thai": {'ก', 46, 4, ""},
	} {
		words := func(n int) string {
			var text strings.Builder
			for range n {
				for range script.length {
					text.WriteRune(script.first + rng.Int32N(int32(script.letters)))
				}
				text.WriteString(script.space)
			}
			return text.String()
		}
		start, end := words(200), words(200)
		original, edited, other := sketchOf(t, start+end), sketchOf(t, start+words(5)+end), sketchOf(t, words(400))
		if d := original.hash.distance(&edited.hash); d > 30 || sharedKeys(original, edited) == 0 {
			t.Errorf("%s: an edit is %d bits away and shares %d keys", name, d, sharedKeys(original, edited))
		}
		if d := original.hash.distance(&other.hash); d < 95 || sharedKeys(original, other) > 0 {
			t.Errorf("%s: another text is %d bits away and shares %d keys", name, d, sharedKeys(original, other))
		}
	}
}

const sentence = "After two winters of repair the water wheel at the old mill in Köln turned again on Sunday 5 May, in front of a small crowd. "

func TestFormMakesNoDifference(t *testing.T) {
	if *sketchOf(t, sentence) != *sketchOf(t, strings.ToUpper(strings.ReplaceAll(sentence, " ", " –\n"))) {
		t.Error("case or punctuation changes the sketch")
	}
	if *sketchOf(t, strings.Repeat(sentence, 2)) != *sketchOf(t, strings.Repeat(sentence, 300)) {
		t.Error("repeats change the sketch")
	}
	if _, ok := new(sketcher).sketch([]byte(strings.Repeat("Loading ", 100))); ok {
		t.Error("one word has a sketch")
	}
}

func TestSimHashCountsVotes(t *testing.T) {
	shingles := make([]uint64, 1000)
	for i := range shingles {
		shingles[i] = shingle.Mix(uint64(i))
	}
	got := simHash(shingles)
	for bit := range hashBits {
		votes := 0
		for _, s := range shingles {
			votes += int(shingle.Mix(s+uint64(bit/64)) >> (bit % 64) & 1)
		}
		if (got[bit/64]>>(bit%64)&1 == 1) != (votes > len(shingles)/2) {
			t.Errorf("bit %d is wrong for %d votes", bit, votes)
		}
	}
}
