// Package quality judges a text by the rules of Gopher, C4 and FineWeb. For English it
// follows datatrove, oddities included, so that it keeps what FineWeb kept.
package quality

import (
	"bytes"

	"github.com/warcmill/warcmill/jobs/internal/quality/token"
)

// A Verdict is what the rules make of a text. Its slices are valid until the next Check.
type Verdict struct {
	// Reason names the first rule that failed, and is empty for a text to keep.
	Reason string
	// Text is what C4's rules leave. It is the input itself if that is unchanged or rejected.
	Text []byte
	// Signals holds the measures. Without measureAll some may be left unfinished.
	Signals []float64
}

// A Checker judges texts for one goroutine, and reuses its memory. The zero value is ready.
type Checker struct {
	measures measures
	scanner  token.Scanner
	cleaner  cleaner
	seen     lineSet
	grams    gramCounter
	// hasStopWord says which stop words the text has.
	hasStopWord []bool
}

const (
	// maxTokens is how many tokens are searched for n-grams and stop words.
	maxTokens = 1 << 20
	// A text of more than hugeText bytes gets memory of its own, which is not kept.
	hugeText = 256 << 10
)

// Check judges a text. The language is in ISO 639-3, and the script in ISO 15924. Without
// a script it is found from the text, and without either the text is taken for English.
// With measureAll every signal is measured, even after a rule has failed.
func (c *Checker) Check(b *Book, text []byte, language, script string, measureAll bool) Verdict {
	if len(text) > hugeText {
		c = new(Checker)
	}
	r := b.rulesFor(language, script, text)
	c.measures = measures{}
	length := token.Length(text)
	c.measureDuplicates(text, length)
	if measureAll || r.firstFailure(&c.measures, repetition) == "" {
		counts := c.measureLines(r, text)
		c.grams.measure(&c.measures, c.scanner.Tokens, length, counts.TokenChars)
		c.measureStopWords(r, text, measureAll)
		c.measureKept(r, c.cleaner.result(text))
	}
	verdict := Verdict{Reason: c.reason(r), Text: text, Signals: c.measures[:]}
	if verdict.Reason == "" && !bytes.Equal(c.cleaner.result(text), text) {
		verdict.Text = c.cleaner.result(text)
	}
	return verdict
}

func (c *Checker) reason(r *rules) string {
	for _, f := range r.order {
		reason := r.firstFailure(&c.measures, f)
		// C4 stops at the first line that fails either of these rules.
		if reason == thresholds[maxLoremIpsum].reason && c.cleaner.isBracketFirst && c.measures[curlyBrackets] > r.limits[maxCurlyBrackets] {
			return thresholds[maxCurlyBrackets].reason
		}
		if reason != "" {
			return reason
		}
	}
	return ""
}
