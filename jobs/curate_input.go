package jobs

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/warcmill/warcmill/jobs/internal/condition"
	"github.com/warcmill/warcmill/jobs/internal/language"
	"github.com/warcmill/warcmill/jobs/internal/pagekey"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// rowColumns has the spellings of the columns that say more about a row than a page does.
// Those that the input lacks are "".
type rowColumns struct{ crawl, languageScore, script, robots, metadata, reason string }

func rowColumnsOf(spec mapreduce.Spec) rowColumns {
	first := func(name string) string { return cmp.Or(present(spec, name)...) }
	c := rowColumns{
		crawl: cmp.Or(first("crawl"), first("dump")), languageScore: first("language_score"),
		script: cmp.Or(first("script"), first("language_script")), robots: first("robots"), metadata: first("metadata"),
	}
	// In other tables than curate's own, a reason may be for anything.
	if first("cluster_size") != "" {
		c.reason = first(reasonColumn)
	}
	return c
}

// source names the columns only if it has to, since later files may have more than the first.
func (c rowColumns) source(spec mapreduce.Spec, need page.Need) mapreduce.Source[*page.Page] {
	if c == (rowColumns{}) {
		return mapreduce.Pages(need)
	}
	names := present(spec, "id", "url", "date", "title", "digest", "file", "offset", "length")
	names = append(names, c.crawl, c.languageScore, c.script, c.robots, c.metadata, c.reason)
	return mapreduce.PagesWithColumns(need, slices.DeleteFunc(names, func(name string) bool { return name == "" })...)
}

// skipsRejected counts a row that curate has dropped as passed over, and reports that it did.
func (c rowColumns) skipsRejected(t *mapreduce.Task, p *page.Page) bool {
	isRejected := cellOf(p, c.reason) != ""
	if isRejected {
		t.Skip("rejected-before")
	}
	return isRejected
}

// inputLacks reports whether the input is rows that cannot have such a value.
func (c *curator) inputLacks(spec mapreduce.Spec, column string) bool {
	return len(spec.InputColumns) > 0 && len(present(spec, column)) == 0 && c.columns.metadata == ""
}

// cellOf returns "" for a null, and for a column that is not there.
func cellOf(p *page.Page, column string) string {
	if column == "" {
		return ""
	}
	text, _, _ := p.Column(column) // It fails only for a column that was not asked for.
	return text
}

// datatroveMetadata is what datatrove nests in the column metadata.
type datatroveMetadata struct {
	URL, Dump, Date, Language string
	LanguageScore             json.Number `json:"language_score"`
	LanguageScript            string      `json:"language_script"`
}

// newDocument takes what the input says of the language only if no step will detect it.
func (c *curator) newDocument(t *mapreduce.Task, p *page.Page) (*CurateDocument, error) {
	tools := c.tools(t)
	d := &tools.document
	*d = CurateDocument{ID: p.ID(), URL: p.URL(), Date: p.Date(), Crawl: pagekey.CrawlOf(t.File()), Page: p, tools: tools}
	var nested datatroveMetadata
	if cell := cellOf(p, c.columns.metadata); cell != "" {
		_ = json.Unmarshal([]byte(cell), &nested) // What has another shape is not datatrove's, and is left empty.
	}
	if p.Kind() == page.Row {
		d.ID = cmp.Or(d.ID, t.File()+":"+strconv.FormatInt(p.Offset(), 10))
		d.URL = cmp.Or(d.URL, nested.URL)
		d.Date = cmp.Or(d.Date, condition.Date(nested.Date))
		d.Crawl = cmp.Or(cellOf(p, c.columns.crawl), nested.Dump, pagekey.CrawlOf(t.Location().File), d.Crawl)
	}
	if !c.has(stepLanguage) {
		if err := c.takeLanguage(t, d, &nested); err != nil {
			return nil, err
		}
	}
	if p.Kind() == page.Row || !c.has(stepText) {
		return d, c.readText(d)
	}
	return d, nil
}

func (c *curator) takeLanguage(t *mapreduce.Task, d *CurateDocument, nested *datatroveMetadata) error {
	languages, err := d.Page.Languages()
	label := cmp.Or(cmp.Or(languages...), nested.Language)
	d.Language = language.CodeOf(label)
	if label != "" && d.Language == "" {
		t.Count("unknown-languages", 1)
	}
	d.script = cmp.Or(cellOf(d.Page, c.columns.script), nested.LanguageScript)
	if score, err := strconv.ParseFloat(cmp.Or(cellOf(d.Page, c.columns.languageScore), string(nested.LanguageScore)), 64); err == nil {
		d.LanguageScore, d.hasLanguageScore = score, true
	}
	return err
}

func (c *curator) readText(d *CurateDocument) (err error) {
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
