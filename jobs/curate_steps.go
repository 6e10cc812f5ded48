package jobs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/jobs/internal/benchmarks"
	"github.com/warcmill/warcmill/jobs/internal/classifier"
	"github.com/warcmill/warcmill/jobs/internal/condition"
	"github.com/warcmill/warcmill/jobs/internal/language"
	"github.com/warcmill/warcmill/jobs/internal/minhash"
	"github.com/warcmill/warcmill/jobs/internal/urlwords"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// Each method here checks the options of a built-in step, and returns its function.

type stepFunc = func(*mapreduce.Task, *CurateDocument) (reason string, err error)

func (c *curator) builtIn(name string, spec mapreduce.Spec) (stepFunc, error) {
	switch name {
	case stepURLs:
		return c.urlStep(spec)
	case stepText:
		return c.extractText, nil
	case stepLanguage:
		return c.languageStep()
	case stepQuality:
		return c.qualityStep(), nil
	case stepClassify:
		return c.classifyStep()
	case stepKeep:
		return c.keepStep(spec)
	case stepDecontaminate:
		return c.decontaminateStep()
	case stepDedup:
		return sign, minhash.CheckSimilarity(c.options.Similarity)
	case stepPII:
		return scrub, nil
	}
	// Tokens are counted after every step, for the funnel.
	return func(*mapreduce.Task, *CurateDocument) (string, error) { return "", nil }, nil
}

func (c *curator) urlStep(spec mapreduce.Spec) (stepFunc, error) {
	o := &c.options
	hasLists := isGiven(o.BannedWords) || isGiven(o.SoftBannedWords) || isGiven(o.BannedSubwords)
	if hasLists && c.inputLacks(spec, "url") {
		return nil, errors.New("banned words cannot be judged, since the rows have no column url")
	}
	words, err := urlwords.New(urlwords.List(o.BannedWords), urlwords.List(o.SoftBannedWords), urlwords.List(o.BannedSubwords))
	return func(t *mapreduce.Task, d *CurateDocument) (string, error) {
		if d.URL == "" {
			t.Count("urls-unknown", 1)
		}
		if reason := words.Reject(d.URL); reason != "" || o.IgnoreOptOuts {
			return reason, nil
		}
		return c.checkOptOut(t, d.Page)
	}, err
}

// optOuts are the rules of [page.Page.Robots] that refuse training or text mining.
var optOuts = []string{"noai", "noml", "tdm-reservation", "train-ai=n", "train-genai=n", "ai-train=n"}

func (c *curator) checkOptOut(t *mapreduce.Task, p *page.Page) (reason string, err error) {
	rules := cellOf(p, c.columns.robots)
	switch {
	case p.Kind().Serves(page.HTML):
		rules, err = p.Robots()
	case c.columns.robots == "":
		t.Count("opt-outs-unknown", 1)
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(`,; "[]`, r) }
	for rule := range strings.FieldsFuncSeq(strings.ToLower(rules), isSeparator) {
		// What a page refuses to one crawler's AI, it hardly grants to others.
		if slices.Contains(optOuts, rule[strings.LastIndexByte(rule, ':')+1:]) {
			return "opt-out", err
		}
	}
	return "", err
}

func (c *curator) extractText(_ *mapreduce.Task, d *CurateDocument) (string, error) {
	if err := c.readText(d); err != nil || len(bytes.TrimSpace(d.Text)) > 0 {
		return "", err
	}
	return "no-text", nil
}

func (c *curator) languageStep() (stepFunc, error) {
	o := &c.options
	policy := language.Policy{Always: true, Estimates: true}
	if isGiven(o.LanguageModel) {
		if err := policy.UseModel(o.LanguageModel.Name, o.LanguageModel.Data); err != nil {
			return nil, fmt.Errorf("--language-model: %w", err)
		}
	}
	c.initial.judge.Policy = policy
	wanted, err := policy.Detectable(listed(o.Languages))
	if err == nil && len(wanted) == 0 && len(o.Languages) > 0 {
		err = errors.New("it names no language")
	}
	if err != nil {
		return nil, fmt.Errorf("--lang: %w", err)
	}
	// The scores in rule files are GlotLID's, and suit no other model.
	rulesHaveScores := policy.NamesScripts() && o.MinLanguageScore == defaultLanguageScore
	return func(_ *mapreduce.Task, d *CurateDocument) (string, error) {
		found := d.tools.judge.Detect(d.prose())
		d.Language, d.script = found.Language, found.Script
		d.LanguageScore, d.hasLanguageScore = found.Score, true
		least := o.MinLanguageScore
		if rulesHaveScores {
			if score, ok := c.book.LeastLanguageScore(d.Language, d.script); ok {
				least = score
			}
		}
		switch {
		case len(wanted) > 0 && d.Language != "" && !slices.Contains(wanted, d.Language):
			return "other-language", nil
		case d.LanguageScore < least, len(wanted) > 0 && d.Language == "":
			return "uncertain-language", nil
		}
		return "", nil
	}, checkScore("min-language-score", o.MinLanguageScore)
}

func (c *curator) qualityStep() stepFunc {
	measureAll := c.options.Signals || len(c.options.Keep) > 0
	return func(_ *mapreduce.Task, d *CurateDocument) (string, error) {
		verdict := d.tools.checker.Check(c.book, d.prose(), d.Language, d.script, measureAll)
		d.signals = verdict.Signals
		d.setProse(verdict.Text)
		return verdict.Reason, nil
	}
}

func (c *curator) classifyStep() (_ stepFunc, err error) {
	o := &c.options
	c.initial.scorer, err = classifier.Load(o.Classifier.Name, o.Classifier.Data, listed(o.ClassifierLabels))
	return func(_ *mapreduce.Task, d *CurateDocument) (string, error) {
		d.classifierScore = new(d.tools.scorer.Score(d.prose()))
		if *d.classifierScore < o.MinClassifierScore {
			return "classifier", nil
		}
		return "", nil
	}, cmp.Or(err, checkScore("min-classifier-score", o.MinClassifierScore))
}

func (c *curator) keepStep(spec mapreduce.Spec) (stepFunc, error) {
	values := slices.DeleteFunc(slices.Concat(c.documentValues(), c.signalValues()), func(v documentValue) bool {
		return (v.name == "url" || v.name == "date") && c.inputLacks(spec, v.name)
	})
	var columns []mapreduce.InputColumn
	cells := map[string]func(*CurateDocument) string{}
	for _, v := range values {
		columns = append(columns, mapreduce.InputColumn{Name: v.name, Type: v.kind})
		cells[v.name] = v.of
	}
	keep, err := condition.Compile(c.options.Keep, columns)
	if err != nil {
		return nil, fmt.Errorf("--keep: %w", err)
	}
	return func(_ *mapreduce.Task, d *CurateDocument) (string, error) {
		holds, err := keep.Holds(func(column string) string { return cells[column](d) })
		if err != nil {
			return "", fmt.Errorf("--keep: %w", err)
		}
		if !holds {
			return "keep-expression", nil
		}
		return "", nil
	}, nil
}

func (c *curator) decontaminateStep() (stepFunc, error) {
	file := c.options.Decontaminate
	index, err := benchmarks.Read(file.Name, file.Data)
	if err != nil {
		return nil, fmt.Errorf("--decontaminate: %w", err)
	}
	var warning sync.Once
	return func(t *mapreduce.Task, d *CurateDocument) (string, error) {
		if index.Unused > 0 {
			warning.Do(func() {
				t.Warn(fmt.Errorf("%d of the entries in %s cannot be looked for, since they have no text of %d words or more", index.Unused, file.Name, benchmarks.LeastWords))
			})
		}
		if index.IsIn(d.prose(), &d.tools.words) || d.isMarkdown && index.IsIn(d.Text, &d.tools.words) {
			return "benchmark", nil
		}
		return "", nil
	}, nil
}

// sign is all that dedup does with one document. The verdict comes after the shuffles.
func sign(_ *mapreduce.Task, d *CurateDocument) (string, error) {
	if signature, ok := d.tools.signer.Sign(d.prose()); ok {
		d.signature = &signature
	}
	return "", nil
}

func scrub(_ *mapreduce.Task, d *CurateDocument) (string, error) {
	text, found := d.tools.scrubber.Scrub(d.Text, d.URL, d.Language)
	d.setText(text)
	d.replaced, d.isScrubbed = found, true
	return "", nil
}
