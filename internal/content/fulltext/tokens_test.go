package fulltext

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func tokensOf(text string) (tokens []string) {
	for token := range Tokens(text) {
		tokens = append(tokens, string(token.Text))
	}
	return tokens
}

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"E-Mail: o'Neil@example.com, C++": "e mail o neil example com c",
		"Straße ØL Łódź İstanbul Ærø":     "strasse ol lodz istanbul aero",
		"Ｆｕｌｌ　ｗｉｄｔｈ１ ﬁn Acme™":            "full width1 fin acme",
		"soft\u00adly zero\u200bwidth":    "softly zero width",
		"東京タワー333m":                       "東 京 タ ワ ー 333m",
		"東、京 a 都":                         "東 ¦ 京 a 都",
		"กินข้าว":                         "กิ น ข้ า ว",
		"हिन्दी भाषा।":                    "हिन्दी भाषा",
		"a\xffb\x00c 🙂":                   "a b c",
		strings.Repeat("x", 500) + " y":   strings.Repeat("x", maxToken) + " y",
	} {
		if got := string(PhraseOf(text)); got != want {
			t.Errorf("%q gives %q, not %q", text, got, want)
		}
	}
}

func TestWhatMakesADifference(t *testing.T) {
	for _, same := range [][2]string{
		{"café", "CAFE\u0301"}, {"ΟΔΌΣ", "οδος"}, {"Ёж", "еж"}, {"ｶﾞｰ", "ガー"}, {"한", "\u1112\u1161\u11ab"},
		{"كِتَاب", "كتاب"}, {"שָׁלוֹם", "שלום"}, {"Việt", "viet"}, {"\u0958", "\u0915\u093c"}, {"क्\u200dष", "क्ष"}, {"donʼt", "don't"},
	} {
		if PhraseOf(same[0]) != PhraseOf(same[1]) {
			t.Errorf("%q differ", same)
		}
	}
	for _, other := range [][2]string{{"कि", "क"}, {"が", "か"}, {"ข้าว", "ขาว"}, {"하", "한"}, {"கல்", "கல"}} {
		if PhraseOf(other[0]) == PhraseOf(other[1]) {
			t.Errorf("%q are the same", other)
		}
	}
}

// FTS5 would cut a token at any other ASCII than letters and digits, and a quote would end a query.
func requireSoundTokens(t *testing.T, text string) {
	last := 0
	for token := range Tokens(text) {
		isOdd := func(b byte) bool { return b < utf8.RuneSelf && plainBytes[b] != b || b == 0 }
		if len(token.Text) == 0 || len(token.Text) > maxToken+utf8.UTFMax || !utf8.Valid(token.Text) || slices.ContainsFunc(token.Text, isOdd) {
			t.Fatalf("the token %q", token.Text)
		}
		if token.Start < last || token.End < token.Start || token.End > len(text) {
			t.Fatalf("%q is from %d to %d, after %d", token.Text, token.Start, token.End, last)
		}
		last = token.Start
	}
}

func TestEveryCharacterGivesSoundTokens(t *testing.T) {
	for r := range rune(0x30000) {
		requireSoundTokens(t, "東"+string(r)+"京")
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("東\u0301 ㈠½ ﷺ \u3099a\xff")
	f.Fuzz(requireSoundTokens)
}

func TestKey(t *testing.T) {
	for url, want := range map[string]string{
		"HTTP://Bücher.example:80/a/../%7eb#c": "xn--bcher-kva.example/~b",
		"https://a.example":                    "a.example/",
		"urn:x":                                "urn:x",
	} {
		if got := Key(url); got != want {
			t.Errorf("%s gives %s", url, got)
		}
	}
}
