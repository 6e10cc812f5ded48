package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/maintext"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
	"github.com/warcmill/warcmill/internal/testkit/labelled"
	"github.com/warcmill/warcmill/page"
)

// A lesson is one variant of a labelled page, with the right answer for each block.
type lesson struct {
	page    labelled.Page
	variant *variant
	sample  *maintext.Sample
	// Labels are from 0 to 1, and weights say how much each block matters.
	labels, weights []float64
	// words counts those of each block, unless only passages are labelled.
	words []float64
}

// tuningLessons never returns a page that is held out.
func tuningLessons(shared string) (lessons []*lesson, err error) {
	pages, err := labelled.ReadAll(shared)
	if err != nil {
		return nil, err
	}
	wanted := map[string]labelled.Page{}
	for _, p := range slices.DeleteFunc(pages, labelled.Page.HeldOut) {
		wanted[p.URL] = p
	}
	rng := rand.New(rand.NewPCG(5, 6))
	err = labelled.EachPage(shared, func(p *page.Page) error {
		labels, isWanted := wanted[p.URL()]
		if !isWanted {
			return nil
		}
		delete(wanted, p.URL())
		return p.ViewHTML(func(html []byte) { lessons = append(lessons, lessonsOf(labels, html, rng)...) })
	})
	if err == nil && (len(wanted) > 0 || len(lessons) == 0) {
		err = fmt.Errorf("%s lacks the HTML of %d labelled pages", shared, len(wanted))
	}
	return lessons, err
}

func lessonsOf(p labelled.Page, html []byte, rng *rand.Rand) (lessons []*lesson) {
	for _, v := range variants {
		if v.cut != nil && p.Text == "" || v.onlyType != "" && v.onlyType != p.Type || rng.Float64() >= v.chance {
			continue
		}
		l := &lesson{page: p, variant: v, sample: maintext.NewSample(html, v.lacks(rng))}
		blocks := l.sample.Blocks()
		if p.Text == "" {
			l.labelPassages(blocks)
		} else {
			l.labelText(blocks, rng)
		}
		lessons = append(lessons, l)
	}
	return lessons
}

func (l *lesson) labelText(blocks []string, rng *rand.Rand) {
	var words [][]string
	for _, text := range blocks {
		words = append(words, labelled.Words(text))
	}
	l.labels = align(words, labelled.Words(l.page.Text))
	if l.variant.cut != nil {
		keep := l.variant.cut(blocks, l.labels, rng)
		l.sample.Keep(keep)
		blocks, words, l.labels = kept(blocks, keep), kept(words, keep), kept(l.labels, keep)
		l.page.Text = ""
		for i, text := range blocks {
			if l.labels[i] > 0.5 {
				l.page.Text += text + "\n"
			}
		}
	}
	for _, block := range words {
		l.words = append(l.words, float64(len(block)))
	}
}

// weigh makes a block matter as much as it moves its page's score, up to a point. That
// depends on how much the rounds so far would keep.
func (l *lesson) weigh(round int) {
	if l.words == nil {
		return
	}
	wanted, expected := 0.0, 0.0
	for i, words := range l.words {
		wanted += l.labels[i] * words
	}
	for _, i := range l.sample.Rows() {
		expected += sigmoid(float64(l.sample.Sum(i))/forest.Unit) * l.words[i]
	}
	if round == 0 {
		expected = wanted
	}
	l.weights = l.weights[:0]
	for _, words := range l.words {
		weight := min(0.1, 2*(words+2)/(wanted+expected+300))
		l.weights = append(l.weights, weight*l.pageWeight())
	}
}

// pageWeight favours articles and threads, of which a corpus is made, and the set whose
// pages are least like the others.
func (l *lesson) pageWeight() float64 {
	weight, kind := l.variant.weight, l.page.Type
	switch {
	case l.page.Set == "magic":
		weight *= 2.5
	case kind == "article", kind == "forum":
		weight *= 1.6
	case l.variant != whole && kind != "documentation":
		weight *= 0.6
	}
	// Cut short, such an article could not be told from a page that has many parts.
	if l.variant.onlyType != "" && !l.sample.HasOneSubject() {
		weight *= 0.3
	}
	return weight
}

const passageWeight = 0.2

func kept[T any](all []T, keep []bool) (some []T) {
	for i, value := range all {
		if keep[i] {
			some = append(some, value)
		}
	}
	return some
}

// labelPassages gives no weight to a block that has no labelled passage.
func (l *lesson) labelPassages(blocks []string) {
	l.labels, l.weights = make([]float64, len(blocks)), make([]float64, len(blocks))
	mark := func(passages []string, label float64) {
		for _, passage := range passages {
			passage = labelled.OneLine(passage)
			var holders []int
			for i, text := range blocks {
				if strings.Contains(labelled.OneLine(text), passage) {
					holders = append(holders, i)
				}
			}
			// Of several blocks with a wanted passage, some are teasers.
			if label > 0 && len(holders) > 1 {
				continue
			}
			for _, i := range holders {
				l.labels[i], l.weights[i] = label, passageWeight*l.variant.weight/float64(len(holders))
			}
		}
	}
	mark(l.page.Without, 0)
	mark(l.page.With, 1)
}

func (l *lesson) example(table *forest.Table) example {
	e := example{table: table}
	for _, block := range l.sample.Rows() {
		e.labels, e.weights = append(e.labels, l.labels[block]), append(e.weights, l.weights[block])
	}
	return e
}
