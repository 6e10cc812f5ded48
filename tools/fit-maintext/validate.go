package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/maintext"
	"github.com/warcmill/warcmill/internal/testkit/labelled"
)

// scores holds the F1 of each page, by group.
type scores struct {
	groups   map[string][]float64
	dump bool
	passages labelled.Passages
}

// crossValidate tells whether a change helps, without a look at the held-out sites.
func crossValidate(lessons []*lesson) *scores {
	const folds = 3
	var all []*scores
	for k := range alts {
		all = append(all, &scores{groups: map[string][]float64{}, dump: k == 0})
	}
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
			for k, alt := range alts {
				maintext.Temp, maintext.Temp1 = alt[0], alt[1]
				all[k].add(l)
			}
		}
	}
	for k, s := range all {
		fmt.Print(alts[k], " ")
		s.print()
	}
	return nil
}

var alts = [][2]int32{{13, 8}, {13, 6}, {16, 10}}

func (s *scores) add(l *lesson) {
	p, text := l.page, l.sample.MainText()
	if s.dump {
		dump(l, text)
	}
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
		fmt.Printf("%.7s=%.0f ", strings.NewReplacer("pages cut to a ", "", "pages with ", "", "wcxb ", "w.", "magic ", "m.").Replace(group), 1000*sum/float64(len(s.groups[group])))
	}
	fmt.Printf("%.4f passages %+v\n", s.passages.F1(), s.passages)
}
