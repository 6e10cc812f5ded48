package wordcount

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// compare holds Count to Unicode's rules, applied to the whole text.
func compare(t *testing.T, c *Counter, text string) {
	t.Helper()
	plain := strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' && !c.KeepCase {
			return r + 'a' - 'A'
		}
		return r
	}, strings.ReplaceAll(text, zeroWidthSpace, ""))
	want := map[string]int64{}
	for tokens := words.FromString(plain); tokens.Next(); {
		switch word := tokens.Value(); {
		case !c.isWord([]byte(word)):
		case utf8.RuneCountInString(word) == len(word):
			want[word]++
		default:
			want[c.normalize(word)]++
		}
	}
	c.Text = append(c.Text[:0], text...)
	got := map[string]int64{}
	for word, n := range c.Count() {
		if got[string(word)] != 0 {
			t.Fatalf("%q has %q twice", text, word)
		}
		got[string(word)] = n
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%q has %v, not %v", text, got, want)
	}
}

func TestEveryPlainLetterJoinsIntoWords(t *testing.T) {
	var c Counter
	for r := range rune(lastPlainLetter + 2) {
		compare(t, &c, strings.ReplaceAll("_ a_Z __. @[`{_ _a", "_", string(r)))
	}
}

func TestShortcutsChangeNoCount(t *testing.T) {
	testenv.Slow(t)
	pieces := strings.Split("a|Z|é|Ж|ß|1| | | |\n|\r|.|,|:|)|'|’|_|\u0301|\u200d|\u00ad|\uff9e|中|א|ア|🇩|\u00a0|\"|-|;|\t|\x00|@|ﬁ|fi|sixteen0letters1", "|")
	rng := rand.New(rand.NewPCG(25, 3))
	for _, c := range []*Counter{{}, {KeepCase: true, Numbers: true}} {
		for range 50_000 {
			compare(t, c, string(htmltest.Soup(rng, pieces, 16)))
		}
	}
}

func FuzzCount(f *testing.F) {
	f.Add("Don’t stop: 3.5 Жук, \u0301a.b\n")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			compare(t, new(Counter), text)
		}
	})
}

func TestManyDistinctWords(t *testing.T) {
	var text strings.Builder
	for i := range 3 * firstSlots {
		fmt.Fprintf(&text, "w%d averylongwordwithanumber%d Ж%d ", i, i%5000, i/2)
	}
	compare(t, new(Counter), text.String())
}
