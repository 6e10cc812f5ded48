// Package language decides which language a page's row shows.
package language

import (
	"fmt"
	"slices"

	"github.com/warcmill/warcmill/internal/content/fasttext"
	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/internal/content/langid"
	"github.com/warcmill/warcmill/page"
)

// The sources of a Verdict.
const (
	Labelled = "label"
	Declared = "declared"
	Detected = "detected"
)

// A Verdict has no Source if it has no Language.
type Verdict struct {
	Language, Source string
	// Score is that of the detection if it found Language, and else 0. It and Script
	// are set only if the Policy is Scored.
	Score  float64
	Script string
}

// A Policy says when text is examined, and by which model.
type Policy struct {
	// Always ignores what the crawl and the page say.
	Always bool
	Scored bool
	// Estimates trades the last digits of high scores for speed.
	Estimates bool
	model     *fasttext.Model
}

// UseModel replaces the built-in model. The policy keeps data, which must not change.
func (p *Policy) UseModel(name string, data []byte) (err error) {
	if p.model, err = fasttext.Load(data); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Detectable returns the codes of language tags, and refuses one that the model never finds.
func (p *Policy) Detectable(tags []string) (codes []string, err error) {
	judge := Judge{Policy: *p}
	for _, tag := range tags {
		code := langcode.OfLabel(tag)
		if !judge.ready().Knows(code) {
			return nil, fmt.Errorf("the language model knows no language %q; give a code such as de or deu", tag)
		}
		codes = append(codes, code)
	}
	return codes, nil
}

// NamesScripts reports whether the model's labels are like GlotLID's, such as deu_Latn.
func (p *Policy) NamesScripts() bool {
	return p.model != nil && slices.Contains(p.model.Labels(), "eng_Latn")
}

// CodeOf returns the ISO 639-3 code of a label, or "" if that names no language.
func CodeOf(label string) string {
	code := langcode.OfLabel(label)
	if len(code) != len("eng") || slices.Contains([]string{"und", "unk", "mul", "mis", "zxx"}, code) {
		return ""
	}
	return code
}

// A Judge serves one goroutine at a time. A copy made before its first use is another.
type Judge struct {
	Policy   Policy
	detector *langid.Detector
}

// Of returns the crawl's label, else the page's declaration unless its text contradicts
// that, else what is detected.
func (j *Judge) Of(p *page.Page, text []byte) (Verdict, error) {
	named, err := p.Languages()
	if err != nil {
		return Verdict{}, err
	}
	var v Verdict
	switch {
	case j.Policy.Always || len(named) == 0:
	case p.HasLanguageLabel():
		v = Verdict{Language: named[0], Source: Labelled}
	default:
		v = Verdict{Language: named[0], Source: Declared}
	}
	if v.Source == Labelled && !j.Policy.Scored {
		return v, nil
	}
	d := j.ready()
	isDoubted := v.Source == Declared && !d.Confirms(text, v.Language)
	if v.Source != "" && !isDoubted && !j.Policy.Scored {
		return v, nil
	}
	found := d.Detect(text)
	if v.Source == "" && found.Language != "" || isDoubted && d.Overrules(found, v.Language) {
		v = Verdict{Language: found.Language, Source: Detected}
	}
	if v.Language == found.Language {
		v.Score = found.Score
	}
	v.Script = found.Script
	return v, nil
}

// Detect goes by the text alone.
func (j *Judge) Detect(text []byte) Verdict {
	found := j.ready().Detect(text)
	if found.Language == "" {
		return Verdict{Script: found.Script}
	}
	return Verdict{Language: found.Language, Source: Detected, Score: found.Score, Script: found.Script}
}

func (j *Judge) ready() *langid.Detector {
	switch {
	case j.detector != nil:
	case j.Policy.model != nil:
		j.detector = langid.NewFromModel(j.Policy.model)
	case j.Policy.Estimates:
		j.detector = langid.NewEstimating()
	default:
		j.detector = langid.New()
	}
	return j.detector
}
