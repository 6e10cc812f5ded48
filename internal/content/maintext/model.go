package maintext

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// These are written by tools/fit-maintext, which must be run after any change to a signal.
var (
	//go:embed blocks.trees
	treesFile string
	//go:embed blocks.words
	lexiconFile string
)

// Rounds is the number of forests. The first sifts all blocks by a few signals. The
// second judges what is left by all signals, and by the first's verdict on its surroundings.
const Rounds = 2

// A model is all that is the same for every page.
type model struct {
	words   *vocabulary
	book    phrasebook
	signals []signal
	// firstSignals counts those of the first round.
	firstSignals int
	names        []string // of all the columns
	forests      [Rounds]forest.Forest
}

func newModel(lexicon Lexicon) *model {
	m := &model{words: newVocabulary(lexicon.Names), book: newPhrasebook(lexicon.Text)}
	first := firstSignals()
	m.signals, m.firstSignals = slices.Concat(first, furtherSignals(), verdictSignals()), len(first)
	for _, s := range m.signals {
		m.names = append(m.names, s.names...)
	}
	return m
}

var fitted = sync.OnceValue(func() *model {
	m, err := parseModel(treesFile, lexiconFile)
	if err != nil {
		panic("maintext: the model does not fit the signals: " + err.Error())
	}
	return m
})

// parseModel takes forests that are parted by empty lines.
func parseModel(trees, words string) (*model, error) {
	lexicon, err := parseLexicon(words)
	if err != nil {
		return nil, err
	}
	m, forests := newModel(lexicon), strings.Split(trees, "\n\n")
	if len(forests) != Rounds {
		return nil, fmt.Errorf("it has %d forests", len(forests))
	}
	for round, text := range forests {
		if m.forests[round], err = forest.Parse(text, m.names); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func columnsOf(signals []signal) (n int) {
	for _, s := range signals {
		n += len(s.names)
	}
	return n
}

// A judgment takes one document through the rounds.
type judgment struct {
	survey
	table   forest.Table
	columns [][]uint8
}

func (j *judgment) score(m *model) {
	for round, trees := range m.forests {
		j.describe(m, round)
		trees.Apply(&j.table)
		j.endRound(round)
	}
	j.excludeByWording()
	j.settle()
}

// describe fills the table for a round.
func (j *judgment) describe(m *model, round int) {
	signals := m.signals[:m.firstSignals]
	if round > 0 {
		signals = m.signals
		j.readWords(m.book)
		j.weighNames()
		j.review()
	}
	j.table.Reset(columnsOf(signals), len(j.rows))
	j.fill(signals)
	j.load(&j.table)
}

func (j *judgment) fill(signals []signal) {
	column := 0
	for _, s := range signals {
		j.columns = j.columns[:0]
		for range s.names {
			j.columns = append(j.columns, j.table.Column(column))
			column++
		}
		s.fill(&j.survey, j.columns)
	}
}

func (j *judgment) endRound(round int) {
	j.store(&j.table)
	if round == 0 {
		j.dropHopeless()
	}
}
