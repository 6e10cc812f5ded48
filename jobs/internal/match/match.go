// Package match finds many patterns in a text in few passes.
//
// Literals are looked for together. A regular expression runs only around the
// literals that each of its matches must hold.
package match

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/input/userlist"
)

// Options say how patterns are read.
type Options struct {
	// Fixed takes each pattern as a literal.
	Fixed      bool
	IgnoreCase bool
	// Words keeps only matches with no letter, digit or _ next to them.
	Words bool
}

// Match is where a pattern, by its index, was found.
type Match struct{ Pattern, Start, End int }

// Set is compiled patterns. It is safe for concurrent use.
type Set struct {
	// expressions has nil for each pattern that is a literal.
	expressions []*expression
	// unanchored lists the expressions that have no required literal.
	unanchored []int
	literals   literalSet
	words      bool
}

// ReadPatterns returns the patterns of a file, one to a line. A line that
// starts with # is a comment, and \# starts a pattern with that sign.
func ReadPatterns(name string, data []byte) (patterns []string, err error) {
	for line, err := range userlist.Lines(name, bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(line.Text, `\#`) {
			line.Text = line.Text[1:]
		}
		patterns = append(patterns, line.Text)
	}
	if len(patterns) == 0 {
		return nil, fmt.Errorf("%s has no patterns", name)
	}
	return patterns, nil
}

// Compile checks and prepares patterns in the syntax of package regexp, where
// ^ and $ match at each line.
func Compile(patterns []string, o Options) (*Set, error) {
	s := &Set{expressions: make([]*expression, len(patterns)), words: o.Words}
	var all []literal
	used := literalUses{}
	for i, pattern := range patterns {
		if pattern == "" {
			return nil, errors.New("a pattern is empty")
		}
		literals := []literal{{text: []byte(pattern), fold: o.IgnoreCase}}
		if !o.Fixed {
			var err error
			if s.expressions[i], literals, err = compileExpression(pattern, o, used); err != nil {
				return nil, fmt.Errorf("pattern %.200q: %w", pattern, err)
			}
		}
		if len(literals) == 0 {
			s.unanchored = append(s.unanchored, i)
		}
		for _, l := range literals {
			l.pattern = i
			all = append(all, l)
			if s.expressions[i] != nil {
				used[string(l.text)]++
			}
		}
	}
	s.literals = newLiteralSet(all)
	return s, nil
}

// Searcher holds the memory that searches reuse. It serves one goroutine at a time.
type Searcher struct {
	Set           *Set
	folded        []byte
	hits, matches []Match
}

// Find returns the matches that are not empty, by position and then pattern.
// Those of one pattern do not overlap. They are valid until the next call.
func (s *Searcher) Find(text []byte) []Match {
	scanned := text
	if s.Set.literals.foldsUnicode {
		s.folded = appendFolded(s.folded[:0], text)
		scanned = s.folded
	}
	s.hits = s.Set.literals.find(s.hits[:0], text, scanned)
	s.matches = s.matches[:0]
	slices.SortFunc(s.hits, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.Start, b.Start))
	})
	pattern, done := -1, 0
	for _, hit := range s.hits {
		if hit.Pattern != pattern {
			pattern, done = hit.Pattern, 0
		}
		switch e := s.Set.expressions[pattern]; {
		case hit.Start < done:
		case e != nil:
			done = s.searchAround(pattern, text, hit.Start)
		case s.add(text, hit):
			done = hit.End
		}
	}
	for _, pattern := range s.Set.unanchored {
		alphabet := &s.Set.expressions[pattern].alphabet
		for at := 0; at < len(text); at++ {
			if alphabet[text[at]] {
				at = s.searchAround(pattern, text, at)
			}
		}
	}
	slices.SortFunc(s.matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Pattern, b.Pattern))
	})
	return s.matches
}

// searchAround runs an expression on the stretch around text[at] that is made
// of bytes it can match, and returns where that stretch ends.
func (s *Searcher) searchAround(pattern int, text []byte, at int) (end int) {
	e := s.Set.expressions[pattern]
	start, end := at, at
	for start > 0 && e.alphabet[text[start-1]] {
		start--
	}
	for end < len(text) && e.alphabet[text[end]] {
		end++
	}
	if end-start < e.shortest {
		return end
	}
	// With a byte more on each side, \b, ^ and $ match as in the whole text.
	start = max(start-1, 0)
	for _, m := range e.regexp.FindAllIndex(text[start:min(end+1, len(text))], -1) {
		if m[0] < m[1] {
			s.add(text, Match{pattern, start + m[0], start + m[1]})
		}
	}
	return end
}

func (s *Searcher) add(text []byte, m Match) bool {
	if s.Set.words {
		before, _ := utf8.DecodeLastRune(text[:m.Start])
		after, _ := utf8.DecodeRune(text[m.End:])
		if isWordRune(before) || isWordRune(after) {
			return false
		}
	}
	s.matches = append(s.matches, m)
	return true
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// Context returns the match with up to n characters on each side.
func (m Match) Context(text []byte, n int) []byte {
	for ; n > 0 && (m.Start > 0 || m.End < len(text)); n-- {
		_, before := utf8.DecodeLastRune(text[:m.Start])
		_, after := utf8.DecodeRune(text[m.End:])
		m.Start, m.End = m.Start-before, m.End+after
	}
	return text[m.Start:m.End]
}
