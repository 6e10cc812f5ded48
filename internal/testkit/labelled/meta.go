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

// Answer is what an extractor says of one page.
type Answer struct{ Published, Author string }

// MetaGroups names the scores that ScoreMeta returns.
var MetaGroups = []string{"tuning", "held out", "held out, wcxb", "held out, segments"}

// ScoreMeta scores the answers, which are by URL.
func ScoreMeta(pages []Page, answers map[string]Answer) map[string]*MetaScore {
	scores := map[string]*MetaScore{}
	for _, group := range MetaGroups {
		scores[group] = new(MetaScore)
	}
	for _, p := range pages {
		if p.Set == "magic" { // It has no such labels.
			continue
		}
		groups := []string{"tuning"}
		if p.HeldOut() {
			groups = []string{"held out", "held out, " + p.Set}
		}
		for _, group := range groups {
			scores[group].Add(p, answers[p.URL].Published, answers[p.URL].Author)
		}
	}
	return scores
}

func (s *MetaScore) String() string {
	return fmt.Sprintf("dates: %v\ndates up to the capture: %v\nall authors: %v\nsome author: %v", s.Dates, s.PossibleDates, s.Authors, s.SomeAuthor)
}
