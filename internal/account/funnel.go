package account

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"
)

// maxExamples is how many documents a Funnel names for each reason.
const maxExamples = 3

// A Funnel says what is left after each step of a job that filters documents. Like
// all counters, it does not depend on the order in which it is added up.
type Funnel struct {
	Steps []string `json:"steps"`
	// Left is by language, which is "" where that is not known.
	Left map[string]Amounts `json:"left"`
	// Drops are in the order of their steps, and then of their reasons.
	Drops []Drop `json:"drops,omitempty"`
}

// Amounts have an element for each step.
type Amounts struct {
	Documents []int64 `json:"documents"`
	Tokens    []int64 `json:"tokens"`
}

// A Drop counts the documents that a step has rejected for one reason.
type Drop struct {
	Step      int       `json:"step"`
	Reason    string    `json:"reason"`
	Documents int64     `json:"documents"`
	Examples  []Example `json:"examples"`
}

// An Example is a document's URL or id, and the start of its text.
type Example struct {
	Name    string `json:"name"`
	Excerpt string `json:"excerpt,omitempty"`
}

// Pass counts a document that is left after a step. Steps must be set.
func (f *Funnel) Pass(step int, language string, tokens int64) {
	left := f.amountsOf(language)
	left.Documents[step]++
	left.Tokens[step] += tokens
}

func (f *Funnel) amountsOf(language string) Amounts {
	if f.Left == nil {
		f.Left = map[string]Amounts{}
	}
	left, known := f.Left[language]
	if !known {
		left = f.noAmounts()
		f.Left[language] = left
	}
	return left
}

func (f *Funnel) noAmounts() Amounts {
	return Amounts{make([]int64, len(f.Steps)), make([]int64, len(f.Steps))}
}

func (a Amounts) add(b Amounts) {
	for step := range a.Documents {
		a.Documents[step] += b.Documents[step]
		a.Tokens[step] += b.Tokens[step]
	}
}

// Drop adds d to the Drop with its step and reason.
func (f *Funnel) Drop(d Drop) {
	at, known := slices.BinarySearchFunc(f.Drops, d, func(a, b Drop) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Reason, b.Reason))
	})
	if !known {
		f.Drops = slices.Insert(f.Drops, at, Drop{Step: d.Step, Reason: d.Reason})
	}
	sum := &f.Drops[at]
	sum.Documents += d.Documents
	examples := append(sum.Examples, d.Examples...) //nolint:gocritic // It is assigned below.
	slices.SortFunc(examples, compareExamples)
	examples = slices.Compact(examples)
	sum.Examples = examples[:min(len(examples), maxExamples)]
}

// compareExamples goes by a hash, so that the first few are a fair sample.
func compareExamples(a, b Example) int {
	byHash := cmp.Compare(xxhash.Sum64String(a.Name), xxhash.Sum64String(b.Name))
	return cmp.Or(byHash, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Excerpt, b.Excerpt))
}

// Add adds g, which is empty or has the same steps.
func (f *Funnel) Add(g *Funnel) {
	if g.Steps == nil {
		return
	}
	f.Steps = g.Steps
	for language, left := range g.Left {
		f.amountsOf(language).add(left)
	}
	for _, d := range g.Drops {
		f.Drop(d)
	}
}

// Total returns the sum over all languages.
func (f *Funnel) Total() Amounts {
	total := f.noAmounts()
	for _, left := range f.Left {
		total.add(left)
	}
	return total
}

// Languages returns those of Left. The ones with the most documents at the end come first.
func (f *Funnel) Languages() []string {
	last := len(f.Steps) - 1
	return slices.SortedFunc(maps.Keys(f.Left), func(a, b string) int {
		x, y := f.Left[a].Documents, f.Left[b].Documents
		return cmp.Or(cmp.Compare(y[last], x[last]), cmp.Compare(y[0], x[0]), cmp.Compare(a, b))
	})
}

// HasTokens reports whether the job has counted any.
func (f *Funnel) HasTokens() bool { return slices.Max(f.Total().Tokens) > 0 }

// Describe spells the documents that are left after a step, and their tokens if those are known.
func (a Amounts) Describe(step int) string {
	if a.Tokens[step] == 0 {
		return humanize.Comma(a.Documents[step])
	}
	return humanize.Comma(a.Documents[step]) + " / " + humanize.Comma(a.Tokens[step])
}
