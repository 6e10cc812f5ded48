package report

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/account"
)

func (p *page) addFunnel(f *account.Funnel, isComplete bool) {
	if f.Steps == nil {
		return
	}
	steps := funnelSteps(f)
	if !isComplete {
		steps.Note = "Of the tasks that are done so far. A step that compares documents, and those after it, are counted at the end."
	}
	p.Sections = append(p.Sections, steps, funnelLanguages(f))
	if len(f.Drops) > 0 {
		p.Sections = append(p.Sections, funnelReasons(f), funnelExamples(f))
	}
}

func amountsHead(f *account.Funnel) string {
	if f.HasTokens() {
		return "documents / tokens"
	}
	return "documents"
}

func funnelSteps(f *account.Funnel) section {
	s := section{ID: "funnel", Title: "Left after each step", Heads: []string{"step", amountsHead(f)}}
	total := f.Total()
	for step, name := range f.Steps {
		b := countBar(name, total.Documents[step], total.Documents[0], good)
		b.Value = total.Describe(step)
		s.Bars = append(s.Bars, b)
	}
	return s
}

// funnelLanguages leaves out the steps that have dropped nothing, but for the last.
func funnelLanguages(f *account.Funnel) section {
	languages := f.Languages()
	s := section{ID: "languages", Title: "By language", Heads: []string{"language"}}
	s.Note = "The " + amountsHead(f) + " left after each step that has dropped any. " + someOf("largest", min(len(languages), maxRows), int64(len(languages)))
	var shown []int
	for step, name := range f.Steps {
		hasDropped := slices.ContainsFunc(f.Drops, func(d account.Drop) bool { return d.Step == step })
		if step == 0 || hasDropped || step == len(f.Steps)-1 {
			shown = append(shown, step)
			s.Heads = append(s.Heads, name)
		}
	}
	for _, language := range languages[:min(len(languages), maxRows)] {
		row := []string{cmp.Or(language, "unknown")}
		for _, step := range shown {
			row = append(row, f.Left[language].Describe(step))
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func funnelReasons(f *account.Funnel) section {
	s := section{ID: "reasons", Title: "Why documents were dropped", Heads: []string{"step", "reason", "documents"}}
	most := slices.MaxFunc(f.Drops, func(a, b account.Drop) int { return cmp.Compare(a.Documents, b.Documents) })
	for _, d := range f.Drops {
		width := percent(float64(d.Documents), float64(most.Documents))
		s.Bars = append(s.Bars, bar{[]string{f.Steps[d.Step], d.Reason}, humanize.Comma(d.Documents), []piece{{Tone: warn, Width: width}}})
	}
	return s
}

func funnelExamples(f *account.Funnel) section {
	s := section{ID: "examples", Title: "Examples of each reason", Heads: []string{"reason", "document", "how it starts"}}
	for _, d := range f.Drops {
		reason := d.Reason
		for _, example := range d.Examples {
			s.Rows = append(s.Rows, []string{reason, example.Name, example.Excerpt})
			reason = ""
		}
	}
	return s
}
