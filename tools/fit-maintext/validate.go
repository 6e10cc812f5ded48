package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/warcmill/warcmill/internal/testkit/labelled"
)

// scores holds the F1 of each page, by group.
type scores struct {
	groups   map[string][]float64
	passages labelled.Passages
}

// crossValidate tells whether a change helps, without a look at the held-out sites.
func crossValidate(lessons []*lesson) *scores {
	const folds = 3
	s := &scores{groups: map[string][]float64{}}
	for fold := range folds {
		var taught, tested []*lesson
		for _, l := range lessons {
			if l.page.Fold(folds) == fold {
				tested = append(tested, l)
			} else {
				taught = append(taught, l)
			}
		}
		fit(taught).apply(tested)
		for _, l := range tested {
			s.add(l)
		}
	}
	return s
}

func (s *scores) add(l *lesson) {
	p, text := l.page, l.sample.MainText()
	groups := []string{"pages " + l.variant.name}
	switch {
	case p.Type == "" && l.variant == whole:
		s.passages.Add(p, text)
		return
	case p.Type == "":
		return
	case l.variant == whole:
		groups = []string{p.Set, p.Set + " " + p.Type}
	}
	for _, group := range groups {
		s.groups[group] = append(s.groups[group], p.F1(text))
	}
}

func (s *scores) print() {
	for _, group := range slices.Sorted(maps.Keys(s.groups)) {
		sum := 0.0
		for _, score := range s.groups[group] {
			sum += score
		}
		fmt.Printf("%.4f %s (%d)\n", sum/float64(len(s.groups[group])), group, len(s.groups[group]))
	}
	fmt.Printf("%.4f passages %+v\n", s.passages.F1(), s.passages)
}
