package labelled

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Captured is the made-up day of capture of the labelled pages. Some were published later.
const Captured = "2026-01-05"

// Tally counts the answers for one field.
type Tally struct {
	Labelled, Right, Wrong int // the rest of the labelled pages got no answer
	Unlabelled, Unasked    int // pages without a label, and those of them that got an answer
}

func (t *Tally) add(isLabelled, isAnswered, isRight bool) {
	switch {
	case !isLabelled:
		t.Unlabelled++
		if isAnswered {
			t.Unasked++
		}
		return
	case isRight:
		t.Right++
	case isAnswered:
		t.Wrong++
	}
	t.Labelled++
}

// Share is that of the labelled pages that got the right answer.
func (t Tally) Share() float64 { return float64(t.Right) / float64(max(1, t.Labelled)) }

func (t Tally) String() string {
	return fmt.Sprintf("%.1f%% right (%d of %d), %d wrong; an answer for %d of %d without a label",
		100*t.Share(), t.Right, t.Labelled, t.Wrong, t.Unasked, t.Unlabelled)
}

// MetaScore counts the dates and authors of some pages.
type MetaScore struct {
	// PossibleDates leaves out the pages whose label is after Captured.
	Dates, PossibleDates Tally
	// Authors asks for the same set of names, and SomeAuthor for one name in common.
	Authors, SomeAuthor Tally
}

// HasMeta reports whether the page's set has labels for dates and authors.
func (p Page) HasMeta() bool { return p.Set == "wcxb" || p.Set == "segments" }

// Add counts the answers for p. A label that gives only a month is met by any day of it.
func (s *MetaScore) Add(p Page, published, author string) {
	isRight := strings.HasPrefix(published, p.Published)
	s.Dates.add(p.Published != "", published != "", isRight)
	if p.Published <= Captured {
		s.PossibleDates.add(p.Published != "", published != "", isRight)
	}
	want, got := nameSet(strings.Join(p.Authors, ";")), nameSet(author)
	s.Authors.add(len(want) > 0, len(got) > 0, slices.Equal(want, got))
	s.SomeAuthor.add(len(want) > 0, len(got) > 0, slices.ContainsFunc(got, func(name string) bool { return slices.Contains(want, name) }))
}

var betweenNames = regexp.MustCompile(`[;,&]| and `)

// nameSet splits a list of names, and reduces each to its Words.
func nameSet(list string) (set []string) {
	for _, name := range betweenNames.Split(list, -1) {
		if words := Words(name); len(words) > 0 {
			set = append(set, strings.Join(words, " "))
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}
