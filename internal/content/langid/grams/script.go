package grams

import (
	"sync"
	"unicode"
)

// A Script is a writing system. The zero value stands for what is not a letter.
type Script uint8

const (
	latin Script = 1
	// unlisted is any script that scripts lacks.
	unlisted = Script(len(scripts) - 1)
	// ignored marks characters that neither belong to a word nor end it.
	ignored = unlisted + 1
)

// scripts lists the writing systems by their ISO 15924 codes. In a script that is
// spelled, it takes words and long n-grams to tell the languages apart.
var scripts = [...]struct {
	code    string
	letters *unicode.RangeTable
	spelled bool
}{
	{},
	{"Latn", unicode.Latin, true},
	{"Cyrl", unicode.Cyrillic, true},
	{"Arab", unicode.Arabic, true},
	{"Deva", unicode.Devanagari, true},
	{"Beng", unicode.Bengali, true},
	{"Hebr", unicode.Hebrew, true},
	{"Tibt", unicode.Tibetan, true},
	{"Armn", unicode.Armenian, false},
	{"Cans", unicode.Canadian_Aboriginal, false},
	{"Cher", unicode.Cherokee, false},
	{"Ethi", unicode.Ethiopic, false},
	{"Geor", unicode.Georgian, false},
	{"Grek", unicode.Greek, false},
	{"Gujr", unicode.Gujarati, false},
	{"Guru", unicode.Gurmukhi, false},
	{"Hani", unicode.Han, false},
	{"Khmr", unicode.Khmer, false},
	{"Knda", unicode.Kannada, false},
	{"Kore", unicode.Hangul, false},
	{"Laoo", unicode.Lao, false},
	{"Mlym", unicode.Malayalam, false},
	{"Mong", unicode.Mongolian, false},
	{"Mymr", unicode.Myanmar, false},
	{"Nkoo", unicode.Nko, false},
	{"Olck", unicode.Ol_Chiki, false},
	{"Orya", unicode.Oriya, false},
	{"Sinh", unicode.Sinhala, false},
	{"Syrc", unicode.Syriac, false},
	{"Taml", unicode.Tamil, false},
	{"Telu", unicode.Telugu, false},
	{"Tfng", unicode.Tifinagh, false},
	{"Thaa", unicode.Thaana, false},
	{"Thai", unicode.Thai, false},
	{"Zzzz", nil, false},
}

// Code returns the script's code in ISO 15924. Kana count as Hani.
func (s Script) Code() string { return scripts[s].code }

// ScriptOf returns the script that an ISO 15924 code names or is written in.
func ScriptOf(code string) Script {
	if code == "Hans" || code == "Hant" || code == "Jpan" {
		code = "Hani"
	}
	for s := range unlisted {
		if s.Code() == code {
			return s
		}
	}
	return unlisted
}

// A character holds what is needed of one code point.
type character struct {
	folded  uint16
	script  Script
	capital bool
}

// characters covers the Basic Multilingual Plane. Other planes count as spaces.
var characters = sync.OnceValue(func() *[1 << 16]character {
	table := new([1 << 16]character)
	set := func(letters *unicode.RangeTable, script Script) {
		for _, span := range letters.R16 {
			for r := rune(span.Lo); r <= rune(span.Hi); r += rune(span.Stride) {
				if unicode.IsLetter(r) || unicode.IsMark(r) {
					table[r] = character{uint16(unicode.ToLower(unicode.ToUpper(r))), script, unicode.IsUpper(r)}
				}
			}
		}
	}
	set(unicode.Letter, unlisted)
	set(unicode.Inherited, ignored)
	for s := latin; s < unlisted; s++ {
		set(scripts[s].letters, s)
	}
	set(unicode.Hiragana, ScriptOf("Jpan"))
	set(unicode.Katakana, ScriptOf("Jpan"))
	table['ー'].script = ScriptOf("Jpan")
	for r := 0x591; r <= 0x5c7; r++ { // Hebrew is written with or without its points.
		if unicode.IsMark(rune(r)) {
			table[r].script = ignored
		}
	}
	for _, r := range "\u00ad\u0640\u200d\u2060\u2063\ufeff" { // These shape a word, or are not seen.
		table[r].script = ignored
	}
	for _, r := range "ʻʼʹªºµ" { // These serve as apostrophes and signs.
		table[r].script = 0
	}
	for from, to := range map[rune]uint16{'ș': 'ş', 'Ș': 'ş', 'ț': 'ţ', 'Ț': 'ţ', 'ي': 'ی', 'ك': 'ک'} { // Writers use both forms.
		table[from].folded = to
	}
	return table
})

// MainScript returns the script of most of a text, or zero if it has no letters.
// Latin counts for less, since text in other scripts is full of Latin names.
func MainScript(text []byte) Script {
	table := characters()
	var letters [ignored + 1]int
	for _, r := range string(text) {
		switch {
		case r < 0x800:
			letters[table[r].script] += 2
		case int(r) < len(table):
			letters[table[r].script] += 3
		}
	}
	letters[0] = 0
	letters[latin] = (letters[latin] + 2) / 3
	var main Script
	for s := latin; s <= unlisted; s++ {
		if letters[s] > letters[main] {
			main = s
		}
	}
	return main
}
