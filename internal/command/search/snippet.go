package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/fulltext"
)

// A snippet has about snippetSize bytes, of which leadSize come before its first match.
const (
	snippetSize = 240
	leadSize    = 40
	ellipsis    = "…"
)

// A Snippet is a stretch of a document's text on one line, with … where it was cut.
type Snippet struct {
	Text string
	// Matches are in order, and do not overlap.
	Matches []Range
}

// A Range is the bytes from Start up to End.
type Range struct{ Start, End int }

// Matches returns where a text, such as a title, has the words and phrases of a query.
func Matches(query, text string) []Range {
	return joinRanges(newHighlighter(parse(query).phrases, nil).find(text))
}

// A highlighter finds phrases in texts. It is safe for concurrent use.
type highlighter struct {
	phrases  [][]string
	rarities []float64
	// endingIn has the numbers of the phrases by their last token.
	endingIn map[string][]int
	longest  int
}

func newHighlighter(phrases []fulltext.Phrase, rarities []float64) *highlighter {
	h := &highlighter{rarities: rarities, endingIn: map[string][]int{}}
	for i, phrase := range phrases {
		tokens := phrase.Tokens()
		last := tokens[len(tokens)-1]
		h.phrases = append(h.phrases, tokens)
		h.endingIn[last] = append(h.endingIn[last], i)
		h.longest = max(h.longest, len(tokens))
	}
	return h
}

// An occurrence is where a text has the phrase with that number.
type occurrence struct {
	Range
	phrase int
}

// find returns the occurrences in the order of their starts.
func (h *highlighter) find(text string) (found []occurrence) {
	// maxFound bounds the work on a text that is one word over and over.
	const maxFound = 10_000
	if len(h.phrases) == 0 {
		return nil
	}
	// recent is a ring of the latest tokens.
	recent := make([]fulltext.Token, h.longest)
	seen := 0
	for token := range fulltext.Tokens(text) {
		slot := &recent[seen%len(recent)]
		slot.Text = append(slot.Text[:0], token.Text...)
		slot.Start = token.Start
		seen++
		for _, number := range h.endingIn[string(token.Text)] {
			first := seen - len(h.phrases[number])
			if first >= 0 && startsWith(recent, first, h.phrases[number]) {
				found = append(found, occurrence{Range{recent[first%len(recent)].Start, token.End}, number})
			}
		}
		if len(found) >= maxFound {
			break
		}
	}
	slices.SortStableFunc(found, func(a, b occurrence) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

func startsWith(ring []fulltext.Token, first int, phrase []string) bool {
	for i, token := range phrase {
		if string(ring[(first+i)%len(ring)].Text) != token {
			return false
		}
	}
	return true
}

// snippet shows the first stretch that has the most of the query, or else the text's start.
func (h *highlighter) snippet(text string) Snippet {
	found := h.find(text)
	anchor := h.bestStart(found)
	start := wordStart(text, anchor-leadSize, anchor)
	end := wordEnd(text, start+snippetSize)
	var s Snippet
	var line []byte
	if start > 0 {
		line = append(line, ellipsis...)
	}
	at := start
	for _, match := range joinRanges(found) {
		if match.End <= start || match.Start >= end {
			continue
		}
		line = appendOnOneLine(line, text[at:max(match.Start, at)])
		from := len(line)
		line = appendOnOneLine(line, text[max(match.Start, at):min(match.End, end)])
		s.Matches = append(s.Matches, Range{from, len(line)})
		at = min(match.End, end)
	}
	line = appendOnOneLine(line, strings.TrimRightFunc(text[at:end], unicode.IsSpace))
	if strings.TrimSpace(text[end:]) != "" {
		line = append(line, ellipsis...)
	}
	s.Text = string(line)
	return s
}

// bestStart weighs each phrase once in a stretch, by its rarity.
func (h *highlighter) bestStart(found []occurrence) (start int) {
	var best float64
	for i, first := range found {
		var weight float64
		var counted []int
		for _, o := range found[i:] {
			if o.Start > first.Start+snippetSize-2*leadSize {
				break
			}
			if !slices.Contains(counted, o.phrase) {
				counted = append(counted, o.phrase)
				weight += h.rarities[o.phrase]
			}
		}
		// The same rarities in another order must not win by rounding.
		if weight > best*(1+1e-9) {
			best = weight
			start = first.Start
		}
	}
	return start
}

func joinRanges(found []occurrence) (ranges []Range) {
	for _, o := range found {
		if last := len(ranges) - 1; last >= 0 && o.Start <= ranges[last].End {
			ranges[last].End = max(ranges[last].End, o.End)
		} else {
			ranges = append(ranges, o.Range)
		}
	}
	return ranges
}

// wordStart returns the start of a line or word between from and to, or else of a character.
func wordStart(text string, from, to int) int {
	if from <= 0 || len(text) <= snippetSize {
		return 0
	}
	if line := strings.LastIndexByte(text[from:to], '\n'); line >= 0 {
		return from + line + 1
	}
	if space := strings.IndexByte(text[from:to], ' '); space >= 0 {
		return from + space + 1
	}
	for from < to && !utf8.RuneStart(text[from]) {
		from++
	}
	return from
}

// wordEnd returns the end of a word shortly before an offset, or else of a character.
func wordEnd(text string, at int) int {
	if at >= len(text) {
		return len(text)
	}
	from := at - leadSize/2
	if space := strings.LastIndexAny(text[from:at+1], " \n"); space >= 0 {
		return from + space
	}
	for at > from && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// appendOnOneLine makes one space of any, and a replacement character of what is no UTF-8.
func appendOnOneLine(line []byte, text string) []byte {
	for _, r := range text {
		switch {
		case !unicode.IsSpace(r):
			line = utf8.AppendRune(line, r)
		case len(line) > 0 && line[len(line)-1] != ' ':
			line = append(line, ' ')
		}
	}
	return line
}
