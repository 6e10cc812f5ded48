package tokens

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

var oracle = codec.NewR50kBase()

func check(t *testing.T, c *Counter, text string) {
	t.Helper()
	want, err := oracle.Count(text)
	if err != nil {
		t.Fatal(err)
	}
	got := c.Count([]byte(text))
	if got != want {
		t.Fatalf("%.200q has %d tokens, want %d", text, got, want)
	}
}

var fragments = []string{
	" ", " ", "  ", "\n", "\n", "\r\n", "\t", "\u00a0", "\u3000", "\u0085", "\x1c", "\x00", "'", "'s", "'ll", "'RE", "re", "the", "Mill",
	"international", "Straßenbahnhaltestelle", "磨坊的水车在转动", "の", "мельница", "e\u0301", "𝒜", "𝟘", "🙂", "½", "2031", ".", "--------", "@[`{",
	"<|endoftext|>", "\ufffd",
}

func randomText(random *rand.Rand, from []string, n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(from[random.IntN(len(from))])
	}
	return text.String()
}

func TestCountsEqualTiktokens(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c Counter
	for range 20000 {
		text := randomText(random, fragments, random.IntN(20))
		check(t, &c, text)
		// The lines are remembered now, and have other neighbours.
		check(t, &c, strings.ReplaceAll(text, "\n", " \n\n"))
	}
}

func TestEveryTokenIsKnown(t *testing.T) {
	m := merger{vocabulary: loadVocabulary()}
	for id := range uint(50256) {
		text, err := oracle.Decode([]uint{id})
		if err != nil {
			t.Fatal(err)
		}
		if m.count([]byte(text)) != 1 {
			t.Fatalf("%q is not one token", text)
		}
	}
}

func TestOddBytesArePunctuation(t *testing.T) {
	var c Counter
	for _, text := range []string{"a\x7fb", "a\xffb"} {
		got := c.Count([]byte(text))
		if got != 3 {
			t.Errorf("%q has %d tokens, want 3", text, got)
		}
	}
}

func TestLongWords(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var c Counter
	for _, alphabet := range []string{"a", "-", "\n", "0 1", "e t a o n s r", "- = --------", "ÃÂ", "的 是 ー"} {
		check(t, &c, randomText(random, strings.Split(alphabet, " "), 20001))
	}
	if cap(c.words.merger.parts) > 4*firstWindow {
		t.Errorf("%d parts were held", cap(c.words.merger.parts))
	}
}

func TestWindowsThatDisagreeAreNoticed(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	m := merger{vocabulary: loadVocabulary()}
	outcomes := map[bool]int{}
	for range 2000 {
		word := []byte(randomText(random, []string{"inter", "nation", "al", "s", "e", "ing"}, 12))
		got, ok := m.countInWindows(word, 12)
		outcomes[ok]++
		if ok && got != m.encode(word) {
			t.Fatalf("%q has %d tokens in windows, want %d", word, got, m.encode(word))
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the outcomes are %v, want both", outcomes)
	}
}

func FuzzCount(f *testing.F) {
	f.Add(strings.Join(fragments, ""))
	f.Add("a\xff \xe4\xb8\n\xc2 \x85\n\xa0")
	var c Counter
	f.Fuzz(func(t *testing.T, text string) {
		// The library's compiled pattern skips U+007F, which GPT-2's does not.
		if utf8.ValidString(text) && !strings.Contains(text, "\x7f") {
			check(t, &c, text)
			return
		}
		got := c.Count([]byte(text))
		if got < 1 || got > len(text) {
			t.Fatalf("%q has %d tokens", text, got)
		}
	})
}

func BenchmarkLongWord(b *testing.B) {
	word := bytes.Repeat([]byte("a"), 1<<20)
	b.SetBytes(int64(len(word)))
	for b.Loop() {
		new(Counter).Count(word)
	}
}
