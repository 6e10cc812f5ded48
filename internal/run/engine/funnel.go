package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/safetext"
)

// These keep a commit small, whatever the documents hold.
const (
	exampleNameRunes    = 300
	exampleExcerptRunes = 120
)

// Passage has the fields of a mapreduce.Passage.
type Passage struct {
	Step, Language string
	Tokens         int64
	Reason         string
	Name, Excerpt  string
}

// Pass notes how the item in hand has fared at a step.
func (t *Task) Pass(p Passage) {
	if !slices.Contains(t.run.pipeline.Steps, p.Step) {
		panic(&FatalError{fmt.Errorf("%q is not among the Steps of the job's Spec", p.Step)})
	}
	t.passages = append(t.passages, p)
}

func (t *Task) acceptPassages() {
	funnel := &t.commit.Counters.Funnel
	for _, p := range t.passages {
		funnel.Steps = t.run.pipeline.Steps
		step := slices.Index(funnel.Steps, p.Step)
		if p.Reason == "" {
			funnel.Pass(step, asStored(p.Language), p.Tokens)
			continue
		}
		example := account.Example{
			Name:    safetext.Short(asStored(p.Name), exampleNameRunes),
			Excerpt: safetext.Short(strings.Join(strings.Fields(asStored(p.Excerpt)), " "), exampleExcerptRunes),
		}
		funnel.Drop(account.Drop{Step: step, Reason: asStored(p.Reason), Documents: 1, Examples: []account.Example{example}})
	}
}

// asStored returns what JSON keeps of text, so that a resumed run counts as any other.
func asStored(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
