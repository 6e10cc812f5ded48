// Package langid names the language of a text, with a built-in model or with one
// of fastText.
package langid

import "slices"

// A Result is what a Detector makes of a text.
type Result struct {
	// Language is the likeliest one, in ISO 639-3 as Common Crawl spells it. It is
	// empty if the text has no letters, or is like no language of the model.
	Language string
	// Score is from 0 to 1. That of the built-in model is low for a few words, for
	// a language that it does not know, and for what is not prose.
	Score float64
	// Script is in ISO 15924. Chinese is Hans or Hant, or Hani if the model does not
	// say which. Japanese is Jpan, and Korean is Kore.
	Script string
}

// Confident is the least score with which a result may overrule a declared language.
const Confident = 0.8

// A Detector serves one goroutine at a time. Detectors share their models.
type Detector struct {
	model  model
	glance []byte
}

type model interface {
	detect(text []byte) Result
	knows(language string) bool
}

// New returns a detector with the built-in model, which is loaded at its first use.
func New() *Detector {
	return &Detector{model: &builtin{}}
}

// NewEstimating is [New] for one who detects every text. Where a sixth of its sample leaves
// no doubt, the rest is not looked at, so a score above 0.9 is less exact.
func NewEstimating() *Detector {
	return &Detector{model: &builtin{estimates: true}}
}

// Detect returns the main language of a text in UTF-8, of which it reads up to 1 MiB.
// The built-in model samples long lines, so a page should have a line for each block.
func (d *Detector) Detect(text []byte) Result {
	return d.model.detect(text[:min(len(text), maxTextBytes)])
}

// Confirms reports whether a glance at a text finds the declared language. That costs
// far less than Detect, and spares most pages the rest.
func (d *Detector) Confirms(text []byte, declared string) bool {
	d.glance = appendGlance(d.glance[:0], text[:min(len(text), maxTextBytes)])
	return declared == "eng" && isPlainlyEnglish(d.glance) || d.model.detect(d.glance).Language == declared
}

// Overrules reports whether a result of d should replace the language that a page
// declares, given as a code of langcode. It does not if the two are close kin, or
// if the model could not have found the declared one.
func (d *Detector) Overrules(found Result, declared string) bool {
	if found.Language == "" || found.Language == declared || found.Score < Confident {
		return false
	}
	for _, family := range kin {
		if slices.Contains(family, found.Language) && slices.Contains(family, declared) {
			return false
		}
	}
	// No other language is written so, and "kr" is a common mistake for Korean.
	return d.model.knows(declared) || found.Script == "Kore" || found.Script == "Jpan"
}

// Knows reports whether the model can find a language, given as a code of langcode.
func (d *Detector) Knows(language string) bool { return d.model.knows(language) }

// hasKin reports whether a language is too like another to tell from a few words. English
// is let off, since it is half of the web and Scots is rare.
func hasKin(language string) bool {
	return language != "eng" && slices.ContainsFunc(kin, func(family []string) bool { return slices.Contains(family, language) })
}

// kin are languages that models confuse, or that pages declare by one code.
var kin = [][]string{
	{"bos", "hrv", "srp", "hbs", "cnr"},
	{"msa", "ind"},
	{"nor", "nno"},
	{"nor", "dan"},
	{"zho", "yue", "wuu"},
	{"ara", "mey", "shi", "arz", "ary"},
	{"kur", "ckb"},
	{"hin", "bho", "mai"},
	{"eng", "sco"},
	{"bod", "dzo"},
	{"zul", "xho", "nde", "ssw"},
}
