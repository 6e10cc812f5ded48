package main

import (
	"strings"

	"github.com/warcmill/warcmill/internal/content/maintext"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

type model struct {
	lexicon maintext.Lexicon
	forests [maintext.Rounds]forest.Forest
}

var roundOptions = [maintext.Rounds]options{
	{trees: 50, rate: 0.25, damping: 1},
	{trees: 260, rate: 0.11, damping: 1},
}

// lexiconFolds parts the sites, so that the trees learn what a lexicon is worth on
// sites that it has not seen.
const lexiconFolds = 5

func fit(lessons []*lesson) (m model) {
	var readers [lexiconFolds]*maintext.Reader
	for fold := range readers {
		readers[fold] = maintext.NewReader(maintext.Lexicon{})
	}
	for _, l := range lessons {
		l.sample.Begin()
	}
	for round := range maintext.Rounds {
		for _, l := range lessons {
			l.weigh(round)
		}
		if round == 1 {
			words := gatherWords(lessons)
			m.lexicon = words.fit(-1)
			for fold := range readers {
				readers[fold] = maintext.NewReader(words.fit(fold))
			}
		}
		var examples []example
		for _, l := range lessons {
			examples = append(examples, l.example(readers[l.page.Fold(lexiconFolds)].Describe(l.sample, round)))
		}
		o := roundOptions[round]
		o.signals = len(maintext.SignalNames(round))
		m.forests[round] = boost(examples, o)
		for _, l := range lessons {
			l.sample.EndRound(round, m.forests[round])
		}
	}
	return m
}

// apply takes lessons through the rounds.
func (m model) apply(lessons []*lesson) {
	reader := maintext.NewReader(m.lexicon)
	for _, l := range lessons {
		l.sample.Begin()
		for round, trees := range m.forests {
			reader.Describe(l.sample, round)
			l.sample.EndRound(round, trees)
		}
	}
}

func (m model) formatTrees() string {
	var texts []string
	for round, trees := range m.forests {
		texts = append(texts, trees.Format(maintext.SignalNames(round)))
	}
	return strings.Join(texts, "\n")
}
