// Package langdetect guesses the main language of a page from a short sample of
// its text.
package langdetect

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abadojack/whatlanggo"
)

const (
	// A sample takes from several lines, so that one cookie notice or quotation
	// does not decide.
	sampleBytes, lineBytes = 1200, 200
	// minLetterBytes is the least that is worth a guess.
	minLetterBytes = 20
	// clearLead is the confidence that a rare language needs.
	clearLead = 0.5
)

// Detect returns the ISO 639-3 code that Common Crawl would give, or "".
func Detect(text []byte) string {
	sample := sampleOf(text)
	var latin, kana, other int
	for _, r := range sample {
		switch {
		case !unicode.IsLetter(r):
		case isLatin(r):
			latin++
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			kana += utf8.RuneLen(r)
			fallthrough
		default:
			other += utf8.RuneLen(r)
		}
	}
	switch {
	case latin+other < minLetterBytes:
		return ""
	case 2*other < latin:
		if isPlainlyEnglish(sample) {
			return "eng"
		}
	case 10*kana > other: // Japanese is often mostly Chinese characters
		return "jpn"
	default: // pages in other scripts are full of Latin names
		sample = strings.Join(strings.FieldsFunc(sample, isLatin), "")
	}
	guess := whatlanggo.Detect(sample)
	if rare[guess.Lang] && guess.Confidence < clearLead || guess.Confidence == 0 {
		guess = whatlanggo.DetectWithOptions(sample, whatlanggo.Options{Blacklist: rare})
	}
	if guess.Confidence == 0 { // a tie, which the library would break at random
		return ""
	}
	code := guess.Lang.Iso6393()
	return cmp.Or(macrolanguages[code], code)
}

// isPlainlyEnglish spares the commonest case most of the time that a guess takes.
// It goes by frequent words that other languages do not share.
func isPlainlyEnglish(sample string) bool {
	all, english := 0, 0
	for word := range strings.FieldsSeq(strings.ToLower(sample)) {
		all++
		switch word {
		case "the", "and", "that", "with", "this", "you", "your", "from", "have", "our", "which", "they", "their", "been", "not":
			english++
		}
	}
	return english >= 3 && 16*english >= all
}

func isLatin(r rune) bool { return unicode.Is(unicode.Latin, r) }

// sampleOf takes the longest lines, which are prose where the others are menus.
func sampleOf(text []byte) string {
	const most = 64
	lines := make([][]byte, 0, most+1)
	for line := range bytes.Lines(text) {
		if len(lines) == most && len(line) <= len(lines[most-1]) {
			continue
		}
		at, _ := slices.BinarySearchFunc(lines, len(line), func(l []byte, n int) int { return cmp.Or(cmp.Compare(n, len(l)), -1) })
		if at == 0 || !bytes.Equal(lines[at-1], line) {
			lines = slices.Insert(lines, at, line)[:min(len(lines)+1, most)]
		}
	}
	sample := make([]byte, 0, 2*sampleBytes)
	for i := 0; i < len(lines) && len(sample) < sampleBytes; i++ {
		share := max(lineBytes, sampleBytes/len(lines))
		sample = append(append(sample, lines[i][:min(len(lines[i]), share)]...), ' ')
	}
	return strings.ToValidUTF8(string(sample), "")
}

// rare holds languages that few pages are in, but that names and jargon can
// resemble. The library takes all languages to be equally likely.
var rare = map[whatlanggo.Lang]bool{
	whatlanggo.Afr: true, whatlanggo.Aka: true, whatlanggo.Bho: true, whatlanggo.Ceb: true, whatlanggo.Epo: true,
	whatlanggo.Hat: true, whatlanggo.Hau: true, whatlanggo.Ibo: true, whatlanggo.Ilo: true, whatlanggo.Jav: true,
	whatlanggo.Kin: true, whatlanggo.Kur: true, whatlanggo.Mai: true, whatlanggo.Mlg: true, whatlanggo.Nno: true,
	whatlanggo.Nya: true, whatlanggo.Orm: true, whatlanggo.Run: true, whatlanggo.Skr: true, whatlanggo.Sna: true,
	whatlanggo.Som: true, whatlanggo.Tuk: true, whatlanggo.Yor: true, whatlanggo.Zul: true,
}

var macrolanguages = map[string]string{"arb": "ara", "azj": "aze", "cmn": "zho", "nob": "nor", "pes": "fas", "ydd": "yid"}
