package labelled

import (
	"strings"
	"unicode"
)

// Words returns the runs of letters, digits and underscores, in lower case.
// Chinese and Japanese have no spaces, so each of their characters is a word.
func Words(text string) (words []string) {
	text = strings.ToLower(strings.ReplaceAll(text, "\u00AD", ""))
	start := 0
	for i, r := range text + " " {
		isAlone := r >= 0x3040 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if !isAlone && (r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r)) {
			continue
		}
		if start < i {
			words = append(words, text[start:i])
		}
		start = i + len(string(r))
		if isAlone {
			words = append(words, text[i:start])
		}
	}
	return words
}

// IsShortArticle reports whether the page is an article of under 500 characters.
func (p Page) IsShortArticle() bool { return p.Type == "article" && len([]rune(p.Text)) < 500 }

// F1 compares text with the page's main text, as bags of Words.
func (p Page) F1(text string) float64 {
	want, got := Words(p.Text), Words(text)
	if len(want)+len(got) == 0 {
		return 1
	}
	left, common := map[string]int{}, 0
	for _, word := range want {
		left[word]++
	}
	for _, word := range got {
		if left[word] > 0 {
			left[word]--
			common++
		}
	}
	return 2 * float64(common) / float64(len(want)+len(got))
}

// Passages counts the labelled passages of some pages.
type Passages struct{ Found, Missed, Unwanted int }

// Add counts those of p in text. White space makes no difference.
func (c *Passages) Add(p Page, text string) {
	text = OneLine(text)
	for _, passage := range p.With {
		if strings.Contains(text, OneLine(passage)) {
			c.Found++
		} else {
			c.Missed++
		}
	}
	for _, passage := range p.Without {
		if strings.Contains(text, OneLine(passage)) {
			c.Unwanted++
		}
	}
}

// F1 is that of all the passages together.
func (c Passages) F1() float64 {
	return 2 * float64(c.Found) / float64(max(1, 2*c.Found+c.Missed+c.Unwanted))
}

// OneLine collapses white space, and removes soft hyphens.
func OneLine(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\u00AD", "")), " ")
}

// HeldOutGroups gathers the held-out pages by set and by type, and the short articles of all sets.
func HeldOutGroups(pages []Page) map[string][]Page {
	groups := map[string][]Page{}
	for _, p := range pages {
		if !p.HeldOut() {
			continue
		}
		groups[p.Set] = append(groups[p.Set], p)
		if p.Type != "" {
			groups[p.Set+" "+p.Type] = append(groups[p.Set+" "+p.Type], p)
		}
		if p.IsShortArticle() {
			groups["short articles"] = append(groups["short articles"], p)
		}
	}
	return groups
}

// Score is the mean F1 of pages of one set, or that of their passages. texts has each by its URL.
func Score(pages []Page, texts map[string]string) float64 {
	var passages Passages
	sum := 0.0
	for _, p := range pages {
		passages.Add(p, texts[p.URL])
		sum += p.F1(texts[p.URL])
	}
	if passages != (Passages{}) {
		return passages.F1()
	}
	return sum / float64(len(pages))
}
