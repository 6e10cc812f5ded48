package jobs

import (
	"cmp"
	"errors"
	"slices"

	"github.com/warcmill/warcmill/jobs/internal/pii"
	"github.com/warcmill/warcmill/jobs/internal/quality"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// A curator takes documents through the chosen steps.
type curator struct {
	options CurateOptions
	// names and steps go together.
	names []string
	steps []stepFunc
	// signals are those that are written.
	signals []documentValue
	book    *quality.Book
	columns rowColumns
	source  textSource
	// initial is what each worker's tools start as.
	initial curateTools
	tools   func(*mapreduce.Task) *curateTools
}

func newCurator(spec mapreduce.Spec, o CurateOptions, own []CurateStep) (*curator, error) {
	all, err := orderSteps(own)
	if err != nil {
		return nil, err
	}
	c := &curator{options: o, columns: rowColumnsOf(spec), source: newTextSource(o.Documents)}
	if c.names, err = o.chooseSteps(all); err != nil {
		return nil, err
	}
	if c.book, err = quality.NewBook(listed(o.Thresholds), o.Rules.Name, o.Rules.Data); err != nil {
		return nil, err
	}
	for _, name := range c.names {
		var step stepFunc
		if at := slices.IndexFunc(own, func(s CurateStep) bool { return s.Name == name }); at >= 0 {
			step = withRecount(own[at].Do)
		} else if step, err = c.builtIn(name, spec); err != nil {
			return nil, err
		}
		c.steps = append(c.steps, step)
	}
	if o.Signals {
		c.signals = c.signalValues()
	}
	if o.Signals && c.signals == nil {
		return nil, errors.New("--signals needs the step quality or classify")
	}
	c.initial.scrubber.Phones = o.Phones
	c.initial.exampleScrubber.Phones = o.Phones
	c.tools = perWorker(c.initial)
	return c, nil
}

// withRecount is for a user's step, which may change the text in place.
func withRecount(step stepFunc) stepFunc {
	return func(t *mapreduce.Task, d *CurateDocument) (string, error) {
		d.isCounted = false
		return step(t, d)
	}
}

func (c *curator) has(step string) bool { return slices.Contains(c.names, step) }

func (c *curator) job(spec mapreduce.Spec) (*mapreduce.Job, error) {
	need := page.Text
	if c.has(stepText) {
		need |= mainTextNeed(spec)
	}
	if c.options.Markdown {
		need |= page.HTML
	}
	if !c.has(stepLanguage) {
		need |= page.Language
	}
	pages := c.source.pages(&spec, need, c.columns.source(spec, need))
	spec.Steps = slices.Concat([]string{stepInput}, c.names)
	spec.Columns = c.resultColumns()
	if c.has(stepDedup) {
		return c.dedupJob(spec, pages)
	}
	return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(curateRow)) error {
		_, result, err := c.curate(t, p)
		if result != nil {
			countReplaced(t, result.Replaced)
			emit(result.Row)
		}
		return err
	}), nil
}

// curated is what the steps have made of a document that is to be written, unless dedup drops it.
type curated struct {
	Row curateRow
	// Pending has the tokens after dedup and after each later step. It is empty if nothing is left to decide.
	Pending  []int64
	Replaced pii.Counts
}

// curate returns nil for a page that has no row.
func (c *curator) curate(t *mapreduce.Task, p *page.Page) (*CurateDocument, *curated, error) {
	if skipped, err := c.source.skips(t, p); skipped {
		return nil, nil, err
	}
	if c.columns.skipsRejected(t, p) {
		return nil, nil, nil
	}
	d, err := c.newDocument(t, p)
	if err != nil {
		return nil, nil, err
	}
	tokens, reason, err := c.takeSteps(t, d)
	if err != nil {
		return nil, nil, err
	}
	// The funnel has every step under the language that is known at the end.
	t.Pass(mapreduce.Passage{Step: stepInput, Language: d.Language, Tokens: tokens[0]})
	tokens = tokens[1:]
	decided := len(tokens)
	if reason == "" && d.signature != nil {
		decided = slices.Index(c.names, stepDedup)
	}
	c.pass(t, 0, d.Language, tokens[:decided])
	if reason != "" {
		rejected, err := c.drop(t, d, c.names[decided], reason)
		return d, rejected, err
	}
	return d, &curated{c.rowOf(t, d), tokens[decided:], d.replaced}, nil
}

// takeSteps returns the tokens at the start, and after each step that the document has passed.
func (c *curator) takeSteps(t *mapreduce.Task, d *CurateDocument) (tokens []int64, reason string, err error) {
	tokens = append(make([]int64, 0, len(c.steps)+1), c.tokensOf(d))
	for _, step := range c.steps {
		if reason, err = step(t, d); reason != "" || err != nil {
			break
		}
		tokens = append(tokens, c.tokensOf(d))
	}
	return tokens, reason, err
}

// pass counts a document as left after some steps, of which the first has that number.
func (c *curator) pass(t *mapreduce.Task, first int, language string, tokens []int64) {
	for i, count := range tokens {
		t.Pass(mapreduce.Passage{Step: c.names[first+i], Language: language, Tokens: count})
	}
}

// drop returns nil unless rejected documents are written. Those are scrubbed like any other.
func (c *curator) drop(t *mapreduce.Task, d *CurateDocument, step, reason string) (*curated, error) {
	excerpt := startOf(d.Text)
	if c.has(stepPII) {
		excerpt, _ = d.tools.exampleScrubber.Scrub(excerpt, d.URL, d.Language)
	}
	t.Pass(mapreduce.Passage{Step: step, Language: d.Language, Reason: reason, Name: cmp.Or(d.URL, d.ID), Excerpt: string(excerpt)})
	if !c.options.KeepRejected {
		return nil, nil
	}
	if err := c.readText(d); err != nil {
		return nil, err
	}
	if c.has(stepPII) && !d.isScrubbed {
		_, _ = scrub(t, d) // It neither drops nor fails.
	}
	row := c.rowOf(t, d)
	c.reject(&row, reason)
	return &curated{Row: row}, nil
}

// startOf returns far more than an example shows, so that no address in that is cut before it is scrubbed.
func startOf(text []byte) []byte {
	const enough = 1024
	return text[:min(len(text), enough)]
}

// countReplaced is for a document that is in the corpus.
func countReplaced(t *mapreduce.Task, replaced pii.Counts) {
	for name, n := range map[string]int{"emails-replaced": replaced.Emails, "ips-replaced": replaced.IPs, "phones-replaced": replaced.Phones} {
		if n > 0 {
			t.Count(name, int64(n))
		}
	}
}
