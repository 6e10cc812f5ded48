package jobs

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/jobs/internal/classifier"
	"github.com/warcmill/warcmill/jobs/internal/language"
	"github.com/warcmill/warcmill/jobs/internal/minhash"
	"github.com/warcmill/warcmill/jobs/internal/pagekey"
	"github.com/warcmill/warcmill/jobs/internal/pii"
	"github.com/warcmill/warcmill/jobs/internal/quality"
	"github.com/warcmill/warcmill/jobs/internal/shingle"
	"github.com/warcmill/warcmill/jobs/internal/tokens"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// A Step is a function of your own among those of [Curate].
type Step struct {
	// Name stands for it in --steps and in the funnel.
	Name string
	// After names the step that it follows, whether or not that is chosen. The default is
	// "classify". Only documents that pass every step take part in dedup, so a later step
	// also sees those that turn out to be duplicates.
	After string
	// Version must rise whenever the step's answers change, as Spec.Version must.
	Version int
	// Do may change the document. It returns a short reason, such as "no-recipe", to drop
	// it. An error is damage, unless it is mapreduce.Fatal. Workers call it at the same time.
	Do func(t *mapreduce.Task, d *Document) (reason string, err error)
}

// A Document is a page or row on its way through [Curate]. It and all that it points to
// are valid until the Step returns.
type Document struct {
	ID, URL string
	Date    time.Time
	Crawl   string
	// Language is in ISO 639-3, or "" if it is not known. That of a page is not known
	// before the step "language", and its Text is empty before the step "text".
	Language      string
	LanguageScore float64
	Text          []byte
	Page          *page.Page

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
	document        Document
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
func (d *Document) prose() []byte {
	if d.isMarkdown {
		return d.plain
	}
	return d.Text
}

// setProse leaves Markdown as it is, whose structure would not survive the loss of lines.
func (d *Document) setProse(text []byte) {
	if d.isMarkdown {
		d.plain = text
	} else {
		d.setText(text)
	}
}

func (d *Document) setText(text []byte) {
	isSame := len(text) == len(d.Text) && (len(text) == 0 || &text[0] == &d.Text[0])
	d.isCounted = d.isCounted && isSame
	d.Text = text
}

// rowColumns has the spellings of the columns that say more about a row than a page does.
// Those that the input lacks are "".
type rowColumns struct{ crawl, languageScore, script, robots string }

func rowColumnsOf(spec mapreduce.Spec) rowColumns {
	first := func(name string) string { return cmp.Or(present(spec, name)...) }
	return rowColumns{cmp.Or(first("crawl"), first("dump")), first("language_score"), first("script"), first("robots")}
}

// source names the columns only if it has to, since later files may have more than the first.
func (c rowColumns) source(spec mapreduce.Spec, need page.Need) mapreduce.Source[*page.Page] {
	if c == (rowColumns{}) {
		return mapreduce.Pages(need)
	}
	names := present(spec, "id", "url", "date", "title", "digest", "file", "offset", "length")
	names = append(names, c.crawl, c.languageScore, c.script, c.robots)
	return mapreduce.PagesWithColumns(need, slices.DeleteFunc(names, func(name string) bool { return name == "" })...)
}

// cellOf returns "" for a null, and for a column that is not there.
func cellOf(p *page.Page, column string) string {
	if column == "" {
		return ""
	}
	text, _, _ := p.Column(column) // It fails only for a column that was not asked for.
	return text
}

// newDocument takes what the input says of the language only if no step will detect it.
func (c *curator) newDocument(t *mapreduce.Task, p *page.Page) (*Document, error) {
	tools := c.tools(t)
	d := &tools.document
	*d = Document{ID: p.ID(), URL: p.URL(), Date: p.Date(), Page: p, tools: tools}
	d.Crawl = cmp.Or(cellOf(p, c.columns.crawl), pagekey.CrawlOf(t.File()))
	if p.Kind() == page.Row {
		d.ID = cmp.Or(d.ID, t.File()+":"+strconv.FormatInt(p.Offset(), 10))
		d.Crawl = cmp.Or(d.Crawl, pagekey.CrawlOf(t.Location().File))
	}
	if !c.has(stepLanguage) {
		languages, err := p.Languages()
		if err != nil {
			return nil, err
		}
		d.Language = cmp.Or(languages...)
		d.script = cellOf(p, c.columns.script)
		score, err := strconv.ParseFloat(cellOf(p, c.columns.languageScore), 64)
		d.LanguageScore, d.hasLanguageScore = score, err == nil
	}
	if p.Kind() == page.Row || !c.has(stepText) {
		return d, c.readText(d)
	}
	return d, nil
}

func (c *curator) readText(d *Document) (err error) {
	if d.hasText {
		return nil
	}
	tools := d.tools
	tools.text, err = textOf(c.has(stepText))(d.Page, tools.text[:0])
	d.Text, d.hasText, d.isCounted = tools.text, true, false
	if err != nil || !c.options.Markdown {
		return err
	}
	tools.plain, tools.text = tools.text, tools.plain
	tools.text, err = d.Page.AppendMarkdown(tools.text[:0], &page.MarkdownOptions{Main: true})
	d.Text, d.plain, d.isMarkdown = tools.text, tools.plain, true
	return err
}

// tokensOf returns 0 unless tokens are counted.
func (c *curator) tokensOf(d *Document) int64 {
	if c.has(stepTokens) && !d.isCounted {
		d.tokens, d.isCounted = int64(d.tools.counter.Count(d.Text)), true
	}
	return d.tokens
}
