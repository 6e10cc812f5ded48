package pagemeta

import (
	"bytes"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// authors returns the people that markup states, or else those of the best byline.
// A login or the name of a firm counts only if there is no byline.
func (e *Extractor) authors() []string {
	var fallback []string
	for r, list := range e.stated.values[author][:rankFallback] {
		if list == "" {
			continue
		}
		names := splitNames(list, true)
		others := slices.DeleteFunc(slices.Clone(names), e.isSite)
		people := slices.DeleteFunc(slices.Clone(others), isImpersonal)
		switch {
		case len(people) > 0:
			return people
		case fallback != nil:
		case len(others) > 0:
			fallback = others
		case rank(r) == rankWork:
			fallback = names
		}
	}
	if !e.mayBeWork() {
		return fallback
	}
	search := bylineSearch{body: e.visible(wholeText)}
	if fallback != nil {
		search.score = 12
	}
	search.run()
	if search.best != nil {
		return search.best
	}
	return fallback
}

func (e *Extractor) isSite(name string) bool {
	key := string(appendKey(nil, []byte(name)))
	domain := weburl.Domain(weburl.Host(e.source.URL))
	label, _, _ := strings.Cut(domain, ".")
	return slices.ContainsFunc([]string{e.stated.best(siteName), domain, label}, func(site string) bool {
		return key == string(appendKey(nil, []byte(site)))
	})
}

var bodies = newWordSet("team staff news editorial redaktion redakcja redacción rédaction gmbh inc llc ltd ag company association network online media")

// isImpersonal reports whether a name is a single word, such as a login, or that of a body.
func isImpersonal(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '-' })
	return !strings.Contains(name, " ") && !isUncased(name) || slices.ContainsFunc(words, func(word string) bool { return bodies[word] })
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
		if (m.hints|m.near)&isAuthor != 0 && m.hints&(isAuthor|isName) != 0 {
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
	if text == "" || m.hints&isDate != 0 {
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
	}
	return string(text)
}

// isLabel reports whether text is no more than "by" or the like.
func isLabel(text []byte) bool {
	text = bytes.TrimSpace(text)
	return findLabel(text) == span{0, len(text)}
}

func (s *bylineSearch) considerLine(line span) {
	const labelScore = 12
	if s.rateDistance(line.from)+labelScore <= s.score || line == s.headline {
		return
	}
	name, _, isReporter := bytes.Cut(s.text[line.from:line.to], []byte(" 기자"))
	if isReporter { // Korean has the label last.
		s.consider(string(name[bytes.LastIndexAny(name, " =]")+1:]), s.ratePlace(s.runAt(line.from))-4, false)
	}
	label := findLabel(s.text[line.from:line.to])
	if label.to == 0 || s.creditsOther(span{line.from, line.from + label.to}) {
		return
	}
	where := s.runAt(line.from)
	score := s.ratePlace(where) - 4
	if label.from == 0 && label.to > len("przez") || where.near&(isMeta|isByline|isDate) != 0 {
		score += labelScore
	}
	names := span{line.from + label.to, line.to}
	if names.from >= names.to { // The label has a line of its own.
		names = s.lineAround(line.to + 1)
	}
	text := s.withPartings(names)
	s.consider(text, score, score >= 20 && !strings.Contains(strings.TrimSpace(text), " "))
}

var otherWork = newPhrases("last post|latest post|last reply|edited by|reviewed by|checked by|updated by|sponsored|letzter beitrag")

// creditsOther reports whether a label names someone other than the author.
func (s *bylineSearch) creditsOther(label span) bool {
	text := s.lower(span{max(label.from, label.to-40), label.to})
	return creditWords.occurIn(text) || otherWork.occurIn(text)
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
