package contact

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/langid"
)

// Many pages declare no language, or the English of their template.

// traditionalChinese stands in for a language, since it points to other regions.
const traditionalChinese = "zho-Hant"

var scriptLanguages = [...]struct {
	script   *unicode.RangeTable
	language string
}{
	{unicode.Han, "zho"}, {unicode.Hiragana, "jpn"}, {unicode.Katakana, "jpn"}, {unicode.Hangul, "kor"},
	{unicode.Thai, "tha"}, {unicode.Greek, "ell"}, {unicode.Hebrew, "heb"},
}

// Common characters that Chinese writes in two ways.
const (
	simplifiedForms  = "电话们这为国联络网关于与业产务会时发页权"
	traditionalForms = "電話們這為國聯絡網關於與業產務會時發頁權"
)

// languageOf returns the language of text: that of its script if the script has
// only one and little else was declared, or else the declared one.
func languageOf(text []byte, declared string) string {
	if declared != "" && declared != "eng" && declared != "zho" {
		return declared
	}
	const samples = 512
	counts := map[string]int{}
	latin, traditional := 0, 0
	for i, step := 0, len(text)/samples+1; i < len(text); i += step {
		if isLetter(text[i]) {
			latin++
		}
		if text[i] < utf8.RuneSelf {
			continue
		}
		r := runeAround(text, i)
		for _, s := range scriptLanguages {
			if unicode.Is(s.script, r) {
				counts[s.language]++
			}
		}
		if strings.ContainsRune(traditionalForms, r) {
			traditional++
		} else if strings.ContainsRune(simplifiedForms, r) {
			traditional--
		}
	}
	if 10*counts["jpn"] > counts["zho"] { // Japanese is often mostly Chinese characters
		counts["jpn"] += counts["zho"]
	}
	language, most := declared, latin
	for _, s := range scriptLanguages {
		if counts[s.language] > most {
			language, most = s.language, counts[s.language]
		}
	}
	if language == "zho" && traditional > 0 {
		return traditionalChinese
	}
	return language
}

// runeAround returns the character of which text[i] is a byte.
func runeAround(text []byte, i int) rune {
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	r, _ := utf8.DecodeRune(text[i:])
	return r
}

// detectLanguage is slow, so it is the last resort.
func detectLanguage(text []byte) string {
	lines := slices.Clone(text)
	for i, c := range lines {
		switch c {
		case blockMark:
			lines[i] = '\n'
		case inlineMark, '\n':
			lines[i] = ' '
		}
	}
	// On names and menus alone, the guess would pick a country by chance.
	const minProse = 80
	for line := range bytes.Lines(lines) {
		if len(bytes.TrimSpace(line)) >= minProse {
			return langid.New().Detect(lines).Language
		}
	}
	return ""
}

// endsRightToLeft reports whether the last word of text is Arabic or Hebrew.
func endsRightToLeft(text []byte) bool {
	const near = 32
	_, word, _ := cutLastWord(text[max(len(text)-near, 0):])
	return bytes.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) })
}
