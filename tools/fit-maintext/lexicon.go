package main

import (
	"math"
	"math/rand/v2"

	"github.com/warcmill/warcmill/internal/content/maintext"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
	"github.com/warcmill/warcmill/page"
)

// A term is a word of a class or of text.
type term struct {
	isName bool
	word   string
}

// A wordedRow is a block as the lexicon sees it.
type wordedRow struct {
	names, text   []int32 // numbers of terms
	prior         float64 // the log-odds by the first round
	label, weight float64
	fold          int
}

type wordedRows struct {
	terms []term
	// sites counts in each fold those that use a term.
	sites [][lexiconFolds]int
	rows  []wordedRow
}

// A word is weighed only if so many sites use it, so that none stands for one site.
const leastSitesOfName, leastSitesOfText = 8, 25

// gatherWords takes the rows of the whole pages after the first round.
func gatherWords(lessons []*lesson) *wordedRows {
	w := new(wordedRows)
	numbers := map[term]int32{}
	type use struct {
		term int32
		site string
	}
	seen := map[use]bool{}
	for _, l := range lessons {
		if l.variant != whole {
			continue
		}
		site, fold := page.RegisteredDomain(page.Host(l.page.URL)), l.page.Fold(lexiconFolds)
		number := func(isName bool, words []string) (all []int32) {
			for _, word := range words {
				n, known := numbers[term{isName, word}]
				if !known {
					n = int32(len(w.terms))
					numbers[term{isName, word}] = n
					w.terms, w.sites = append(w.terms, term{isName, word}), append(w.sites, [lexiconFolds]int{})
				}
				if !seen[use{n, site}] {
					seen[use{n, site}] = true
					w.sites[n][fold]++
				}
				all = append(all, n)
			}
			return all
		}
		for _, block := range l.sample.Rows() {
			if l.weights[block] > 0 {
				names, text := l.sample.Words(block)
				prior := float64(l.sample.Sum(block)) / forest.Unit
				w.rows = append(w.rows, wordedRow{number(true, names), number(false, text), prior, l.labels[block], l.weights[block], fold})
			}
		}
	}
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(w.rows), func(i, j int) { w.rows[i], w.rows[j] = w.rows[j], w.rows[i] })
	return w
}

// fit corrects the first round by logistic regression, on all folds but one.
func (w *wordedRows) fit(without int) maintext.Lexicon {
	const epochs, rate, damping = 3, 0.1, 0.01
	isCommon := w.common(without)
	weights, squares := make([]float64, len(w.terms)), make([]float64, len(w.terms))
	step := func(terms []int32, slope float64) {
		for _, n := range terms {
			if isCommon[n] {
				squares[n] += slope * slope
				weights[n] -= rate * slope / math.Sqrt(squares[n]+damping)
			}
		}
	}
	sum := func(terms []int32) (total float64) {
		for _, n := range terms {
			total += weights[n]
		}
		return total
	}
	for range epochs {
		for _, r := range w.rows {
			if r.fold == without {
				continue
			}
			each := float64(maintext.WordDamping) / float64(len(r.text)+maintext.WordDamping)
			slope := r.weight * (sigmoid(r.prior+sum(r.names)+each*sum(r.text)) - r.label)
			step(r.names, slope)
			step(r.text, each*slope)
		}
	}
	return w.lexicon(weights)
}

func (w *wordedRows) common(without int) []bool {
	isCommon := make([]bool, len(w.terms))
	for n, t := range w.terms {
		sites := 0
		for fold, count := range w.sites[n] {
			if fold != without {
				sites += count
			}
		}
		isCommon[n] = sites >= leastSitesOfText || t.isName && sites >= leastSitesOfName
	}
	return isCommon
}

// lexicon leaves out the words that hardly matter.
func (w *wordedRows) lexicon(weights []float64) maintext.Lexicon {
	l := maintext.Lexicon{Names: map[string]int16{}, Text: map[string]int16{}}
	for n, t := range w.terms {
		switch weight := int16(math.Round(16 * weights[n])); {
		case weight > -2 && weight < 2:
		case t.isName:
			l.Names[t.word] = weight
		default:
			l.Text[t.word] = weight
		}
	}
	return l
}

func sigmoid(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
