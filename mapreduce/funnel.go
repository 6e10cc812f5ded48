package mapreduce

import (
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/engine"
)

// A Passage says how a document has fared at one step of a job that filters.
type Passage struct {
	// Step is one of Spec.Steps. Language is "" if it is not known.
	Step, Language string
	// Tokens is the size of the document after the step.
	Tokens int64
	// Reason is why the step has dropped it, such as "too-short", or "" if it has not.
	Reason string
	// Name, such as a URL, and Excerpt let a dropped document serve as an example.
	Name, Excerpt string
}

// Pass adds to the run's funnel, which the summary, the manifest and the report show.
// Call it for each step that a document reaches.
func (t *Task) Pass(p Passage) { t.engine.Pass(engine.Passage(p)) }

// A StepCount says what is left after one of Spec.Steps, over all languages.
type StepCount struct {
	Step              string
	Documents, Tokens int64
	// Dropped counts the documents that the step has rejected, by reason.
	Dropped map[string]int64
}

func stepCountsOf(f *account.Funnel) (counts []StepCount) {
	total := f.Total()
	for i, step := range f.Steps {
		counts = append(counts, StepCount{step, total.Documents[i], total.Tokens[i], map[string]int64{}})
	}
	for _, d := range f.Drops {
		counts[d.Step].Dropped[d.Reason] = d.Documents
	}
	return counts
}
