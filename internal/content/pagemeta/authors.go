package pagemeta

import (
	"bytes"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// authors returns the names that markup states, or else those of the best byline. The
// site's own name counts only where an article's markup gives nobody else.
func (e *Extractor) authors() []string {
	var house []string
	for r, list := range e.stated.values[author][:rankFallback] {
		if list == "" {
			continue
		}
		names := splitNames(list, true)
		people := slices.DeleteFunc(slices.Clone(names), e.isSite)
		if len(people) > 0 {
			return people
		}
		if rank(r) == rankWork {
			house = names
		}
	}
	search := bylineSearch{body: e.visible()}
	search.run()
	if search.best != nil {
		return search.best
	}
	return house
}

func (e *Extractor) isSite(name string) bool {
	key := string(appendKey(nil, []byte(name)))
	domain := weburl.Domain(weburl.Host(e.source.URL))
	label, _, _ := strings.Cut(domain, ".")
	return slices.ContainsFunc([]string{e.stated.best(siteName), domain, label}, func(site string) bool {
		return key == string(appendKey(nil, []byte(site)))
	})
}

// A bylineSearch finds the best byline in the text. Of equals the first wins.
type bylineSearch struct {
	*body
	best  []string
	score int
	tried int
}

const maxByline = 200 // bytes

func (s *bylineSearch) run() {
	for i, m := range s.marks {
		if (m.hints|m.near)&isAuthor != 0 && m.hints&(isAuthor|isName) != 0 && m.hints&isDate == 0 {
			s.considerMark(m, s.marks[i+1:])
		}
	}
	for line := range s.lines() {
		if line.to-line.from <= maxByline {
			s.considerLine(line)
		}
	}
}

func (s *bylineSearch) considerMark(m mark, later []mark) {
	if m.to-m.from > maxByline || m.hints&(isBiography|isName) == isBiography {
		return
	}
	score := s.ratePlace(m.run) + 2
	if m.hints&isDeclared != 0 || m.near&isDeclared != 0 && m.hints&isName != 0 {
		score += 10
	}
	if m.hints&isName != 0 {
		score += 5
	}
	if score <= s.score {
		return
	}
	text := m.value
	if text == "" {
		text = s.withPartings(span{m.from, s.endOfList(m, later)})
	}
	s.consider(text, score, !strings.Contains(strings.TrimSpace(text), " "))
}

var conjunctions = newWordSet(", & and und et y e en i и / ,and")

// endOfList returns the end of the last name that is joined to that of m.
func (s *bylineSearch) endOfList(m mark, later []mark) int {
	end := m.to
	for _, next := range later[:min(len(later), 3*maxAuthors)] {
		if next.from < end || next.to == next.from {
			continue
		}
		if next.from-end > len(" , and ") || next.to-next.from > maxName {
			break
		}
		if conjunctions[strings.Join(strings.Fields(s.lower(span{end, next.from})), "")] {
			end = next.to
		}
	}
	return end
}

// withPartings returns some text with a line break where a tag ends a list of names.
func (s *bylineSearch) withPartings(part span) string {
	var text []byte
	isOpen := true // a name has yet to follow
	for _, r := range s.runs[s.runIndex(part.from):] {
		if r.from >= part.to {
			break
		}
		words := s.text[max(r.from, part.from):min(r.to, part.to)]
		first, _, _ := bytes.Cut(words, []byte(" "))
		if isOpen || conjunctions[string(first)] {
			text = append(text, ' ')
		} else {
			text = append(text, '\n')
		}
		text = append(text, words...)
		last := words[bytes.LastIndexByte(words, ' ')+1:]
		isOpen = conjunctions[string(last)] || bytes.HasSuffix(words, []byte(",")) || isLabel(text)
		if authorWords[strings.ToLower(strings.TrimSpace(string(text)))] {
			text, isOpen = text[:0], true
		}
	}
	return string(text)
}

var authorWords = newWordSet("author authors autor autorin auteur autore автор 作者")

// isLabel reports whether text is no more than "by" or the like.
func isLabel(text []byte) bool {
	label := strings.TrimSpace(string(text)) + " "
	return len(byLabel.FindString(label)) == len(label)
}

func (s *bylineSearch) considerLine(line span) {
	const labelScore = 6
	where := s.runAt(line.from)
	score := s.rateDistance(line.from) - 4
	if score+2*labelScore <= s.score || s.tried >= maxTried || line == s.headline || !mayHaveLabel(s.text[line.from:line.to]) {
		return
	}
	text := s.text[line.from : line.to+1]
	label := byLabel.FindIndex(text)
	if label == nil {
		label = byInside.FindIndex(text)
	}
	if label == nil || creditWords.occurIn(s.lower(span{line.from, line.from + label[1]})) {
		return
	}
	score = s.ratePlace(where) - 4
	if label[0] == 0 && label[1] > len("door ") || where.near&(isMeta|isByline|isDate) != 0 {
		score += 2 * labelScore
	}
	names := span{line.from + label[1], line.to}
	if names.from >= names.to { // The label has a line of its own.
		names = s.lineAround(line.to + 1)
	}
	s.consider(s.withPartings(names), score, false)
}

// labelWords are parts of every label, and are much cheaper to look for.
var labelWords = newWordSet(strings.ReplaceAll(prepositions, "|", " "))

func mayHaveLabel(line []byte) bool {
	if bytes.ContainsAny(line[:min(len(line), 24)], ":：/／|") || bytes.Contains(line, []byte("作者")) {
		return true
	}
	var lower [8]byte
	for word := range bytes.SplitSeq(line, []byte(" ")) {
		word = bytes.TrimSuffix(word, []byte(":"))
		if len(word) >= 2 && len(word) <= len(lower) {
			n := copy(lower[:], word)
			lower[0], lower[1] = toLower(lower[0]), toLower(lower[1])
			if labelWords[string(lower[:n])] {
				return true
			}
		}
	}
	return false
}

func toLower(c byte) byte {
	if isLetter(c) {
		return c | 0x20
	}
	return c
}

func (s *bylineSearch) consider(text string, score int, isLoose bool) {
	if score <= s.score || s.tried >= maxTried {
		return
	}
	s.tried++
	if names := splitNames(text, isLoose); len(names) > 0 {
		s.best, s.score = names, score
	}
}
