package charset

import (
	"math"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A model rates how much a decoded sample looks like one language. Scores are
// rough logarithms of probabilities, so they add up and the highest wins.
type model struct {
	encodings, domains []string
	script             script
	prior              float64
	scores             map[rune]float64 // of lower-case letters and usual signs
	pairs              pairSet
}

// Scores of a character.
const (
	scoreCommonIdeograph   = -4.5
	scoreEverydayIdeograph = -8
	scoreUsualSign         = -4.5
	scoreWesternOther      = -7 // English borrows any letter or sign of windows-1252
	scoreStranger          = -11
	scoreInvalid           = -18
)

// Scores of a character's place after another.
const (
	scoreCapital        = -1.5
	scoreCapitalInWord  = -6
	scoreAccentsInARow  = -2.5
	scoreScriptsInAWord = -5
	scoreLoneLetter     = -4
	scoreSignInWord     = -4
	scoreFinalInWord    = -6
)

const (
	usualSigns     = "\u00a0\u00ad‘’“”„«»–—…•·©®™°€£§¡¿ºª№،؟"
	westernOthers  = "¢¥¬±²³´µ¶¼½¾×÷†‡‹›àáâãäåæçèéêëíîïñóôöøúüß"
	signsApart     = "©®™€£§»¥±²³¹¶¼½¾÷" // seldom touch a letter
	finalLetters   = "ςךםןףץة"           // only end a word
	toneBearers    = "aăâeêioôơuưy"
	eastAsianSigns = "\u3000、。，：；！？（）「」『』【】《》・“”"
)

var models = sync.OnceValue(func() (list []model) {
	for _, l := range languages {
		list = append(list, newModel(l))
	}
	return list
})

func newModel(l language) model {
	m := model{strings.Fields(l.encodings), strings.Fields(l.domains), l.script, l.prior, map[rune]float64{}, newPairSet(l.pairs)}
	if l.script == eastAsian {
		for code := l.everyday[0]; code <= l.everyday[1]; code++ {
			if byte(code) >= 0xA1 || byte(code) >= '@' && m.encodings[0] == "big5" {
				r, _ := utf8.DecodeRune(appendDecoded(nil, []byte{byte(code >> 8), byte(code)}, m.encodings[0]))
				m.scores[r] = scoreEverydayIdeograph
			}
		}
		for _, r := range l.letters + eastAsianSigns {
			m.scores[r] = scoreCommonIdeograph
		}
	} else {
		if l.encodings == nameWestern {
			for _, r := range westernOthers {
				m.scores[r] = scoreWesternOther
			}
		}
		for _, r := range usualSigns {
			m.scores[r] = scoreUsualSign
		}
		// The last letter is taken to be e³ times rarer than the first.
		letters := []rune(l.letters)
		n := float64(len(letters))
		for rank, r := range letters {
			m.scores[r] = -math.Log(n/3) - 3*float64(rank)/n
		}
	}
	m.scores[utf8.RuneError] = scoreInvalid
	return m
}

func (m *model) score(text []byte) (sum float64) {
	before, wordLen, inCapitals := ' ', 0, false
	for _, r := range string(text) {
		if unicode.IsLetter(r) || unicode.IsMark(r) {
			wordLen++
		} else {
			if wordLen == 1 && before >= utf8.RuneSelf {
				sum += scoreLoneLetter
			}
			wordLen = 0
		}
		if r >= utf8.RuneSelf {
			sum += m.scoreAlone(r, inCapitals)
		}
		if r >= utf8.RuneSelf || before >= utf8.RuneSelf {
			sum += m.scoreAfter(before, r) + m.pairs.score(before, r)
		}
		if unicode.IsLetter(r) {
			inCapitals = unicode.IsUpper(r) && (inCapitals || unicode.IsUpper(before))
		}
		before = r
	}
	return sum
}

// isTone reports whether r is one of the combining marks of Vietnamese.
func isTone(r rune) bool { return r >= 0x300 && r <= 0x323 }

// scoreAlone rates a character. After two capitals, another is no surprise.
func (m *model) scoreAlone(r rune, inCapitals bool) float64 {
	if score, ok := m.scores[r]; ok {
		return score
	}
	if score, ok := m.scores[unicode.ToLower(r)]; ok {
		if inCapitals {
			return score
		}
		return score + scoreCapital
	}
	if unicode.IsControl(r) {
		return scoreInvalid
	}
	return scoreStranger
}

func (m *model) scoreAfter(before, r rune) (score float64) {
	if isTone(r) && !strings.ContainsRune(toneBearers, unicode.ToLower(before)) {
		return scoreStranger
	}
	if strings.ContainsRune(finalLetters, before) && unicode.IsLetter(r) {
		return scoreFinalInWord
	}
	if !unicode.IsLetter(before) || !unicode.IsLetter(r) {
		if unicode.IsLetter(r) && strings.ContainsRune(signsApart, before) ||
			unicode.IsLetter(before) && strings.ContainsRune(signsApart, r) && !strings.ContainsRune("®™»²", r) {
			return scoreSignInWord
		}
		return 0
	}
	if unicode.IsLower(before) && unicode.IsUpper(r) {
		score = scoreCapitalInWord
	}
	mixed := before < utf8.RuneSelf || r < utf8.RuneSelf
	switch {
	case m.script == latin && !mixed:
		score += scoreAccentsInARow
	case m.script == alphabetic && mixed:
		score += scoreScriptsInAWord
	case m.script == eastAsian && mixed:
		score += scoreScriptsInAWord / 2.0
	}
	return score
}
