package jobs

import (
	"errors"
	"fmt"
	"time"

	"github.com/warcmill/warcmill/document"
	"github.com/warcmill/warcmill/jobs/internal/language"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// TextOptions are the options of [Text].
type TextOptions struct {
	Main           bool `doc:"only the content, without navigation, banners and footers; needs WARC"`
	DetectLanguage bool `doc:"detect the language even where the crawl or the page names one; --lang then judges that"`
	MarkTruncated  bool `doc:"add a last column, truncated, that is true for captures that were cut short"`
	Digest         bool `doc:"add a last column, digest, by which dedup knows exact copies among these rows"`

	Comments bool `doc:"with --main, keep the comments under an article"`
	Markdown bool `doc:"write the text as Markdown, with headings, lists, tables, code and formulas; needs WARC"`
	Links    bool `doc:"with --markdown, keep links"`
	Images   bool `doc:"with --markdown, keep images"`
	Meta     bool `doc:"add the columns published, author, description, site_name, license, robots, truncated, crawl, language_score, language_source and script; needs WARC"`

	LanguageModel *mapreduce.File `option:"model" doc:"detect every page's language with this fastText model, .bin or .ftz"`

	Documents bool `doc:"also read PDF, Office and EPUB files, and add the columns published, author, truncated, format and pages; needs WARC"`
}

type textRow struct {
	ID       string    `doc:"the id of the captured record, the same in WARC and WET"`
	URL      string    `doc:"the page"`
	Date     time.Time `doc:"the time of capture"`
	Title    string    `doc:"the <title>; empty from WET"`
	Language string    `doc:"the main language in ISO 639-3, such as eng; empty if unknown"`
	Text     []byte    `doc:"all text or the main text, with a line for each block"`
}

// Text extracts the text of each page.
func Text(defaults TextOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "text",
		Doc: `Extract the text of each page, with its title and language.

The text is laid out with a line for each block, without scripts and styles.
The language is the crawl's own label, else the one that the page declares
unless its text plainly is in another, else the one detected. Input is WARC,
WET or rows.`,
		Example: `warcmill run text crawl/ --lang de -o german/ --format parquet
warcmill run text crawl/ --main --markdown --meta -o content.parquet
warcmill run text site.warc.gz --language-model lid.176.ftz -o text.jsonl.zst`,
		Version:      3,
		KeepFinished: true,
	}
	return mapreduce.WithOptions(spec, defaults, buildText)
}

func buildText(spec mapreduce.Spec, o TextOptions) (*mapreduce.Job, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	policy := language.Policy{Always: o.DetectLanguage, Scored: o.Meta}
	if model := o.LanguageModel; model.Name != "" || model.Data != nil {
		policy.Always = true
		if err := policy.UseModel(model.Name, model.Data); err != nil {
			return nil, fmt.Errorf("--language-model: %w", err)
		}
	}
	source := newTextSource(o.Documents)
	readers, need := perWorker(textReader{options: o, judge: language.Judge{Policy: policy}}), o.need(spec)
	pages := source.judgedPages(&spec, need, policy, readers)
	return withTextColumns(spec, o, pages, func(t *mapreduce.Task, p *page.Page) (*textReader, error) {
		d, reason, err := source.openAndCount(t, p)
		if reason != "" || err != nil {
			t.Skip(reason)
			return nil, err
		}
		reader := readers(t)
		reader.document = d
		if err := reader.read(p); err != nil {
			return nil, err
		}
		if reader.verdict.Source == language.Detected {
			t.Count("languages-detected", 1)
		}
		return reader, nil
	}), nil
}

// judgedPages lets a filter go by the languages that the readers find.
func (s textSource) judgedPages(spec *mapreduce.Spec, need page.Need, policy language.Policy, readers func(*mapreduce.Task) *textReader) mapreduce.Source[*page.Page] {
	if !policy.Always && readsRows(*spec) {
		return mapreduce.Pages(need)
	}
	spec.KeepsLabels = !policy.Always
	return mapreduce.PagesWithLanguages(need, func(t *mapreduce.Task, p *page.Page) ([]string, error) {
		d, _, err := s.open(t, p)
		if err != nil {
			return nil, err
		}
		return readers(t).languages(p, d.Format != "")
	})
}

func (o *TextOptions) check() error {
	switch {
	case o.Comments && !o.Main:
		return errors.New("--comments needs --main; without that, all text is kept")
	case o.Links && !o.Markdown:
		return errors.New("--links needs --markdown")
	case o.Images && !o.Markdown:
		return errors.New("--images needs --markdown")
	}
	return nil
}

func (o *TextOptions) need(spec mapreduce.Spec) page.Need {
	need := page.Text | page.Language
	if o.Main {
		need |= mainTextNeed(spec)
	}
	if o.Markdown || o.Meta || o.Comments {
		need |= page.HTML
	}
	if o.Documents {
		need |= page.Body
	}
	if o.MarkTruncated || o.Meta {
		need |= page.Truncation
	}
	return need
}

// textReader keeps the row of the latest page, which both the filter and the job
// may ask for.
type textReader struct {
	options TextOptions
	judge   language.Judge

	page     *page.Page
	row      textRow
	verdict  language.Verdict
	document document.Document
	plain    []byte
}

func (r *textReader) read(p *page.Page) error {
	if r.page == p {
		return nil
	}
	r.page = nil
	text, err := r.options.appendText(r.row.Text[:0], p)
	if err != nil {
		return err
	}
	r.row = textRow{ID: p.ID(), URL: p.URL(), Date: p.Date(), Text: text}
	if p.Kind().Serves(page.Title) {
		if r.row.Title, err = p.Title(); err != nil {
			return err
		}
	}
	// Addresses are in no language.
	if r.options.Links || r.options.Images {
		if r.plain, err = textOf(r.options.Main)(p, r.plain[:0]); err != nil {
			return err
		}
		text = r.plain
	}
	if r.verdict, err = r.judge.Of(p, text); err != nil {
		return err
	}
	r.page, r.row.Language = p, r.verdict.Language
	return nil
}

func (o *TextOptions) appendText(dst []byte, p *page.Page) ([]byte, error) {
	switch {
	case o.Markdown:
		return p.AppendMarkdown(dst, &page.MarkdownOptions{Main: o.Main, Comments: o.Comments, Links: o.Links, Images: o.Images})
	case o.Comments:
		return p.AppendMainTextAndComments(dst)
	}
	return textOf(o.Main)(p, dst)
}

// languages returns those by which a filter judges the page. Unless every page is
// detected, they are the page's own, or the one that overrules its declaration. A
// document declares none, and goes by what is detected.
func (r *textReader) languages(p *page.Page, isDocument bool) ([]string, error) {
	var named []string
	hasText := p.IsHTML() || p.IsText()
	if !r.judge.Policy.Always {
		var err error
		if named, err = p.Languages(); err != nil || len(named) == 0 && !isDocument || p.HasLanguageLabel() || !hasText {
			return named, err
		}
	}
	if !hasText {
		return nil, nil
	}
	if err := r.read(p); err != nil || r.verdict.Source != language.Detected {
		return named, err
	}
	return []string{r.row.Language}, nil
}

// textOf returns the method that appends a page's main text, or all of it.
func textOf(mainOnly bool) func(*page.Page, []byte) ([]byte, error) {
	if mainOnly {
		return (*page.Page).AppendMainText
	}
	return (*page.Page).AppendText
}
