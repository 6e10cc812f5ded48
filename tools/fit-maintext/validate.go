package main

import (
	"fmt"
	"maps"
	"slices"
)

// crossValidate returns the F1 of each page, by group. It tells whether a change
// helps, without a look at the held-out half.
func crossValidate(lessons []lesson) map[string][]float64 {
	const folds = 5
	scores := map[string][]float64{}
	for fold := range folds {
		inFold := func(l lesson) bool { return l.pageNumber%folds == fold }
		trees := fit(slices.DeleteFunc(slices.Clone(lessons), inFold))
		for _, l := range lessons {
			if !inFold(l) || l.variant.short {
				continue
			}
			groups := []string{"all", l.page.Type}
			if l.variant.bare {
				groups = []string{"all, without class words"}
			}
			score := l.page.F1(l.sample.MainText(trees))
			for _, group := range groups {
				scores[group] = append(scores[group], score)
			}
		}
	}
	return scores
}

func printScores(scores map[string][]float64) {
	for _, group := range slices.Sorted(maps.Keys(scores)) {
		pages := len(scores[group])
		sum := 0.0
		for _, score := range scores[group] {
			sum += score
		}
		fmt.Printf("%.4f %s (%d pages)\n", sum/float64(pages), group, pages)
	}
}
