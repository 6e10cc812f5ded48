package quality

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func mustBook(t testing.TB, thresholds ...string) *Book {
	t.Helper()
	book, err := NewBook(thresholds, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	return book
}

const prose = `The ferry to Ambleholm leaves at dawn, and it doesn't wait for anyone who is late.
Most passengers bring bread with them, because the kiosk on board closed several winters ago.
Halfway across, a line of black rocks marks the channel that pilots have used for centuries.
Seals often rest there in summer. Children count them while their parents read or sleep.
On arrival the crew unloads mail, milk and timber before the whole boat turns round again.`

func check(book *Book, text, language string) Verdict {
	return new(Checker).Check(book, []byte(text), language, "", true)
}

// numbered returns n lines, in which %s stands for a word that is in no other.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		word := string([]byte{'k', 'a' + byte(i%26), 'a' + byte(i/26), 'o'})
		text.WriteString("\n" + strings.ReplaceAll(format, "%s", word))
	}
	return text.String()
}

func TestEachFaultHasItsReason(t *testing.T) {
	first, _, _ := strings.Cut(prose, "\n")
	oneLine := strings.ReplaceAll(prose, "\n", " ")
	for _, c := range [][2]string{
		{"", prose},
		{"words", ""},
		{"duplicate-paragraphs", strings.Repeat(prose+"\n\n", 2)},
		{"duplicate-lines", prose + strings.Repeat("\nHome", 5)},
		{"duplicate-line-chars", oneLine + "\nOne\nTwo\nSix\n" + oneLine},
		{"top-2gram", prose + strings.Repeat(" buy now", 30)},
		{"duplicate-5grams", prose + " " + oneLine},
		{"word-length", prose + numbered("%saaaaaaaaaaaaaaaaaaaa", 50)},
		{"hashes", prose + numbered("#%s", 20)},
		{"bullet-lines", "• " + strings.ReplaceAll(prose, "\n", "\n- ")},
		{"ellipsis-lines", strings.ReplaceAll(prose, ".\n", "…\n")},
		{"letter-tokens", prose + numbered("%s (%s)", 12)},
		{"stop-words", strings.ToUpper(prose)},
		{"lorem-ipsum", prose + "\nLorem IPSUM dolor.\nif x { y }"},
		{"curly-brackets", prose + "\nif x { y }\nLorem ipsum dolor."},
		{"sentences", strings.ReplaceAll(oneLine, ".", "")},
		{"punctuated-lines", strings.ReplaceAll(prose, "\n", " Yes\n") + " Yes"},
		{"short-lines", prose + numbered("%s or %s", 12)},
		{"repeated-line-chars", prose + "\nRead more here\n" + first[:40] + "\nRead more here"},
	} {
		got := check(mustBook(t), c[1], "")
		if got.Reason != c[0] || string(got.Text) != c[1] {
			t.Errorf("got %q, want %q, for %q", got.Reason, c[0], got.Text)
		}
	}
}

func TestC4RemovesLines(t *testing.T) {
	text := "Home\r\n" + strings.Replace(prose, "dawn,", "dawn,[12][edit][][citation needed]", 1) +
		"\r\n\r\nPlease enable JavaScript { now }\u2028This site USES COOKIES today.\nsee this " + strings.Repeat("x", 1001)
	lenient := []string{"repetition=off", "gopher=off"}
	if got := check(mustBook(t, lenient...), text, "eng"); got.Reason != "" || string(got.Text) != prose {
		t.Errorf("got %q, %q", got.Reason, got.Text)
	}
	if got := check(mustBook(t, append(lenient, "c4=off")...), text, "eng"); got.Reason != "" || string(got.Text) != text {
		t.Errorf("without C4: got %q, %q", got.Reason, got.Text)
	}
}

func TestPhrasesAreFoundAtEveryOffset(t *testing.T) {
	for _, phrase := range phrases {
		for n := range 2 * stride {
			line := []byte(strings.Repeat("x", n) + strings.ToUpper(phrase.text))
			if findPhrases(line) != phrase.kind || findPhrases(line[:len(line)-1]) != 0 {
				t.Errorf("%q", line)
			}
		}
	}
}

// The n-gram counter leaves out what cannot recur, so it is compared with plain counting.
func TestGramsAgreeWithPlainCounting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	book := mustBook(t)
	for range 300 {
		tokens := make([]string, 10+random.IntN(120))
		variety := 1 + random.IntN(5)
		for i := range tokens {
			tokens[i] = []string{"ox", "elk", "hare", "stoat", "badger"}[random.IntN(variety)]
		}
		text := strings.Join(tokens, " ")
		got := check(book, text, "").Signals
		for n := 2; n <= longestGram; n++ {
			want := ratio(plainGramChars(tokens, n), len(text))
			if s := top2gram + signal(n-2); got[s] != want {
				t.Fatalf("%s of %q: got %v, want %v", Signals[s].Name, text, got[s], want)
			}
		}
	}
}

func plainGramChars(tokens []string, n int) (chars int) {
	counts := map[string]int{}
	var order []string
	for i := 0; i+n <= len(tokens); i++ {
		gram := strings.Join(tokens[i:i+n], " ")
		order = append(order, gram)
		counts[gram]++
		if n > longestTopGram && counts[gram] > 1 {
			chars += len(gram) - (n - 1)
			i += n - 1
		}
	}
	if n > longestTopGram {
		return chars
	}
	top := slices.MaxFunc(order, func(a, b string) int { return counts[a] - counts[b] })
	return len(top) * counts[top]
}

func TestThresholdsWinOverFilesAndDefaults(t *testing.T) {
	file := []byte("max_avg_word_length: 3\nlanguage_score: 0.5\nstopwords: [ferry, kiosk]\n")
	text := prose + "\nMenu"
	for _, c := range []struct {
		name, language, thresholds, reason, text string
		hasScore                                 bool
	}{
		{"fin_Latn.yml", "fin", "", "word-length", text, true},
		{"fin_Latn.yml", "eng", "", "", prose, false},
		{"fin_Latn.yml", "deu", "", "stop-words", text, false},
		{"fin_Latn.yml", "fin", "max_word_length=off", "", text, true},
		{"fin_Latn.yml", "fin", "MAX-word-length=9 c4=on", "", prose, true},
		{"fin_Latn.yml", "eng", "min_words=500", "words", text, false},
		{"fin_Latn.yml", "tur", "gopher=off min_words=500", "words", text, false},
		{"mine.yml", "eng", "", "word-length", text, true},
		{"mine.yml", "deu", "max_word_length=on", "", text, true},
	} {
		book, err := NewBook(strings.Fields(c.thresholds), c.name, file)
		if err != nil {
			t.Fatal(err)
		}
		got := check(book, text, c.language)
		_, hasScore := book.LeastLanguageScore(c.language, "Latn")
		if got.Reason != c.reason || string(got.Text) != c.text || hasScore != c.hasScore {
			t.Errorf("%s, %s, %s: got %q, %d bytes, %v", c.name, c.language, c.thresholds, got.Reason, len(got.Text), hasScore)
		}
	}
}

func TestBadThresholdsAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"max_duplicate_line=0.2": "did you mean max_duplicate_lines?", "words=3": "_words?", "gofer=off": "did you mean gopher?",
		"min_words": "NAME=VALUE", "min_words=": "whole number", "min_words=1.5": "whole number", "min_words=-1": "whole number",
		"max_hashes=NaN": "a number", "max_hashes=inf": "a number", "max_short_lines=67": "from 0 to 1",
		"c4=0": "on or off", "remove_citations=1": "on or off", "min_words=9 max_words=8": "above max_words",
	} {
		_, err := NewBook(strings.Fields(settings), "", nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

func TestListedDefaultsAreTheDefaults(t *testing.T) {
	settings := []string{"repetition=off", "gopher=off", "c4=off", "fineweb=off"}
	for _, threshold := range Thresholds() {
		if familyDocs[family(threshold.Name)] == "" {
			settings = append(settings, threshold.Name+"="+threshold.Default)
		}
	}
	if got, want := mustBook(t, settings...).rules[english].limits, mustBook(t).rules[english].limits; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCheckDoesNotAllocate(t *testing.T) {
	book, text := mustBook(t), []byte(prose+"\nSee (www.example.com/a-b)[1] at 10km, 3pm; 船は夜明けに出る。")
	var checker Checker
	for _, language := range []string{"eng", "deu"} {
		if n := testing.AllocsPerRun(5, func() { checker.Check(book, text, language, "Latn", true) }); n > 0 {
			t.Errorf("%s: %v allocations", language, n)
		}
	}
}

func TestHugeTextsAreRejectedAndForgotten(t *testing.T) {
	testenv.Slow(t)
	book := mustBook(t)
	for _, unit := range []string{"a", "word ", "!", "\xff", "a\n", "a@b.", "[1", "字", ".", " "} {
		for _, language := range []string{"eng", "zho"} {
			var checker Checker
			text := bytes.Repeat([]byte(unit), (maxTokens+9)/len(unit))
			got := checker.Check(book, append(text, '!'), language, "", true)
			if got.Reason == "" || cap(checker.scanner.Tokens)+cap(checker.cleaner.kept) > 0 {
				t.Errorf("%q in %s: reason %q, room for %d tokens", unit, language, got.Reason, cap(checker.scanner.Tokens))
			}
		}
	}
}

func FuzzCheck(f *testing.F) {
	for i, text := range []string{prose, "", "a[1] b c.\r\n\r\n{ (x): e.g.\xff", "船は夜明けに出る。\nเรือออกตอนเช้า", "l'île http://a.example/ ދ. ።"} {
		f.Add([]byte(text), uint8(i))
	}
	books := []*Book{mustBook(f), mustBook(f, "repetition=off", "gopher=off", "fineweb=off", "min_sentences=off")}
	languages := []string{"", "deu", "jpn", "tha", "xyz"}
	var used Checker
	f.Fuzz(func(t *testing.T, text []byte, choice uint8) {
		book, language := books[choice%2], languages[int(choice)%len(languages)]
		original := string(text)
		want := check(book, original, language)
		if got := used.Check(book, text, language, "", false); got.Reason != want.Reason || !bytes.Equal(got.Text, want.Text) {
			t.Fatalf("got %q, but %q when all is measured", got.Reason, want.Reason)
		}
		if got := used.Check(book, text, language, "", true); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("a used checker gives %v, and a new one %v", got, want)
		}
		if string(text) != original || len(want.Text) > len(text) {
			t.Fatal("the input was changed, or has grown")
		}
		for i, value := range want.Signals {
			if math.IsNaN(value) || math.IsInf(value, 0) || value < 0 {
				t.Fatalf("%s is %v", Signals[i].Name, value)
			}
		}
	})
}
