package jobs

import (
	"time"

	"github.com/warcmill/warcmill/jobs/internal/classifier"
	"github.com/warcmill/warcmill/jobs/internal/language"
	"github.com/warcmill/warcmill/jobs/internal/minhash"
	"github.com/warcmill/warcmill/jobs/internal/pii"
	"github.com/warcmill/warcmill/jobs/internal/quality"
	"github.com/warcmill/warcmill/jobs/internal/shingle"
	"github.com/warcmill/warcmill/jobs/internal/tokens"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// A CurateStep is a function of your own among those of [Curate].
type CurateStep struct {
	// Name stands for it in --steps and in the funnel.
	Name string
	// After names the step that it follows, whether or not that is chosen. The default is
	// "classify". Only documents that pass every step take part in dedup, so a later step
	// also sees those that turn out to be duplicates.
	After string
	// Version must rise whenever the step's answers change, as Spec.Version must.
	Version int
	// Do may change the document. It returns one of a few fixed reasons, such as "no-recipe", to drop
	// it. An error is damage, unless it is mapreduce.Fatal. Workers call it at the same time.
	Do func(t *mapreduce.Task, d *CurateDocument) (reason string, err error)
}

// A CurateDocument is a page or row on its way through [Curate]. It and all that it points to
// are valid until the CurateStep returns.
type CurateDocument struct {
	ID, URL string
	Date    time.Time
	Crawl   string
	// Language is in ISO 639-3, or "" if it is not known. That of a page is not known
	// before the step "language", and its Text is empty before the step "text".
	Language      string
	LanguageScore float64
	// Text is what is written. Where it is Markdown, the built-in steps judge the page's plain text.
	Text []byte
	Page *page.Page

	tools *curateTools
	// plain is the text that is judged, where Text is Markdown.
	plain               []byte
	isMarkdown, hasText bool
	script              string
	hasLanguageScore    bool
	signals             []float64
	classifierScore     *float64
	signature           *minhash.Signature
	replaced            pii.Counts
	isScrubbed          bool
	// tokens is the count of Text, if isCounted.
	tokens    int64
	isCounted bool
}

// curateTools are what a worker reuses from document to document.
type curateTools struct {
	document        CurateDocument
	text, plain     []byte
	judge           language.Judge
	checker         quality.Checker
	scorer          classifier.Scorer
	words           shingle.Words
	signer          minhash.Signer
	scrubber        pii.Scrubber
	exampleScrubber pii.Scrubber
	counter         tokens.Counter
}

// prose returns the text without markup.
func (d *CurateDocument) prose() []byte {
	if d.isMarkdown {
		return d.plain
	}
	return d.Text
}

// setProse leaves Markdown as it is, whose structure would not survive the loss of lines.
func (d *CurateDocument) setProse(text []byte) {
	if d.isMarkdown {
		d.plain = text
	} else {
		d.setText(text)
	}
}

func (d *CurateDocument) setText(text []byte) {
	isSame := len(text) == len(d.Text) && (len(text) == 0 || &text[0] == &d.Text[0])
	d.isCounted = d.isCounted && isSame
	d.Text = text
}

// tokensOf returns 0 unless tokens are counted.
func (c *curator) tokensOf(d *CurateDocument) int64 {
	if c.has(stepTokens) && !d.isCounted {
		d.tokens, d.isCounted = int64(d.tools.counter.Count(d.Text)), true
	}
	return d.tokens
}
