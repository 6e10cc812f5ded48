package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/warcmill/warcmill/internal/content/maintext"
	"github.com/warcmill/warcmill/internal/testkit/labelled"
)

// A lesson is one variant of a labelled page, described by its signals.
type lesson struct {
	page       labelled.Page
	pageNumber int
	variant    variant
	sample     *maintext.Sample
	example    example
}

// A variant alters a page, to stand for kinds of page that the labels lack.
type variant struct {
	// A bare page has no class words, and a short one few of its blocks.
	bare, short bool
	weight      float64
}

var variants = []variant{{weight: 1}, {bare: true, weight: 0.25}, {short: true, weight: 0.15}, {bare: true, short: true, weight: 0.1}}

// tuningLessons never returns a page of the held-out half.
func tuningLessons(corpus string) (lessons []lesson, err error) {
	pages, err := labelled.Read(filepath.Join(corpus, "main-text.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	htmlOf, err := readCorpus(corpus)
	if err != nil {
		return nil, err
	}
	for i, p := range slices.DeleteFunc(pages, labelled.Page.HeldOut) {
		html := htmlOf[p.URL]
		if len(html) == 0 {
			return nil, fmt.Errorf("%s has no HTML for %s", corpus, p.URL)
		}
		for _, v := range variants {
			l := lesson{page: p, pageNumber: i, variant: v}
			l.prepare(html, rand.New(rand.NewPCG(uint64(len(lessons)), 0)))
			lessons = append(lessons, l)
		}
	}
	if len(lessons) == 0 {
		return nil, fmt.Errorf("%s has no labelled page in the tuning half", corpus)
	}
	return lessons, nil
}

func (l *lesson) prepare(html []byte, rng *rand.Rand) {
	l.sample = maintext.NewSample(html, !l.variant.bare)
	var blocks [][]string
	for _, text := range l.sample.Blocks() {
		blocks = append(blocks, labelled.Words(text))
	}
	labels := align(blocks, labelled.Words(l.page.Text))
	keep := slices.Repeat([]bool{true}, len(blocks))
	if l.variant.short {
		keep = chooseFew(labels, rng)
		l.sample.Keep(keep)
	}
	l.example.table = l.sample.Describe()

	wantedWords := 0.0
	for i, words := range blocks {
		if keep[i] {
			wantedWords += labels[i] * float64(len(words))
		}
	}
	for i, words := range blocks {
		if keep[i] {
			// A block matters as much as it moves its page's score, up to a point.
			weight := l.variant.weight * min(0.1, float64(len(words)+2)/(wantedWords+200))
			l.example.labels = append(l.example.labels, labels[i])
			l.example.weights = append(l.example.weights, weight)
		}
	}
}

// chooseFew keeps the first few blocks of content, and a few of the others.
func chooseFew(labels []float64, rng *rand.Rand) []bool {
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
