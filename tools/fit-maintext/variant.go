package main

import (
	"math/rand/v2"
	"slices"

	"github.com/warcmill/warcmill/internal/content/maintext"
)

// A variant alters a page, to stand for kinds of page that the labels lack.
type variant struct {
	name string
	// It is made of so many of the pages of a type, or of all.
	onlyType       string
	chance, weight float64
	lacks          func(*rand.Rand) maintext.Lacks
	// cut chooses the blocks that stay.
	cut func(blocks []string, labels []float64, rng *rand.Rand) (keep []bool)
}

var whole = &variant{name: "whole", chance: 1, weight: 1, lacks: func(*rand.Rand) maintext.Lacks { return maintext.Lacks{} }}

var variants = []*variant{
	whole,
	{name: "with less markup", chance: 1, weight: 0.4, lacks: lacksMuch},
	{name: "cut to a short article", onlyType: "article", chance: 1, weight: 0.6, lacks: lacksSome, cut: shortArticle},
	{name: "cut to a small page", chance: 0.7, weight: 0.1, lacks: lacksSome, cut: smallPage},
}

func lacksMuch(rng *rand.Rand) maintext.Lacks {
	return maintext.Lacks{Names: rng.IntN(5) < 2, Landmarks: rng.IntN(5) < 4, Declarations: rng.IntN(5) < 4, KnownWords: rng.IntN(2) == 0}
}

func lacksSome(rng *rand.Rand) maintext.Lacks {
	if rng.IntN(3) == 0 {
		return maintext.Lacks{}
	}
	return lacksMuch(rng)
}

// shortArticle keeps the first few hundred letters of the content, and all that is around it.
func shortArticle(blocks []string, labels []float64, rng *rand.Rand) []bool {
	keep := slices.Repeat([]bool{true}, len(blocks))
	room, end := 120+rng.IntN(500), 0
	for i, label := range labels {
		if label > 0.5 && len(blocks[i]) > 40 {
			end = i + 1
		}
	}
	for i, label := range labels {
		if room <= 0 && (i < end || label > 0.5) {
			keep[i] = false
		} else if label > 0.5 {
			room -= len(blocks[i])
		}
	}
	return keep
}

// smallPage keeps the first few blocks of content, and a few of the others.
func smallPage(_ []string, labels []float64, rng *rand.Rand) []bool {
	content := 2 + rng.IntN(8)
	others := 5 + rng.IntN(40)
	keep := make([]bool, len(labels))
	for i, label := range labels {
		keep[i] = rng.IntN(len(labels)) < others
		if label > 0.5 {
			keep[i] = content > 0
			content--
		}
	}
	return keep
}
