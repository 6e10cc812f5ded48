package jobs

import (
	"cmp"
	"time"

	"github.com/warcmill/warcmill/internal/content/langid"
	"github.com/warcmill/warcmill/jobs/internal/duplicate"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// TextOptions are the options of [Text].
type TextOptions struct {
	Main           bool `doc:"only the content, without navigation, banners and footers; needs WARC"`
	DetectLanguage bool `doc:"detect the language even where the crawl or the page names one; --lang then judges that"`
	MarkTruncated  bool `doc:"add a last column, truncated, that is true for captures that were cut short"`
	Digest         bool `doc:"add a last column, digest, by which dedup knows exact copies among these rows"`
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
The language is the crawl's own label, else the one that the page declares, else
the one detected in a sample of the text. Input is WARC, WET or rows.`,
		Example: `warcmill run text crawl/ --lang de -o german/ --format parquet
warcmill run text crawl/ --main -o content.parquet
warcmill run text site.warc.gz --detect-language -o text.jsonl.zst`,
		Version:      2,
		KeepFinished: true,
	}
	return mapreduce.WithOptions(spec, defaults, buildText)
}

// markedTextRow spells out the location, so that the further column comes last.
type markedTextRow struct {
	Row textRow
	mapreduce.Location
	Truncated bool `doc:"whether the capture was probably cut short"`
}

type digestColumn struct {
	Digest string `doc:"of the payload, or in WET of the text"`
}

type digestedTextRow struct {
	Row textRow
	mapreduce.Location
	Last digestColumn
}

type markedDigestedTextRow struct {
	Row  markedTextRow
	Last digestColumn
}

func buildText(spec mapreduce.Spec, o TextOptions) (*mapreduce.Job, error) {
	readers := perWorker(textReader{appendText: textOf(o.Main), alwaysDetect: o.DetectLanguage})
	need := page.Text | page.Language
	if o.Main {
		need |= mainTextNeed(spec)
	}
	if o.MarkTruncated {
		need |= page.Truncation
	}
	pages := mapreduce.Pages(need)
	if o.DetectLanguage {
		pages = mapreduce.PagesWithLanguages(need, func(t *mapreduce.Task, p *page.Page) ([]string, error) {
			return readers(t).languages(p)
		})
	}
	extract := func(t *mapreduce.Task, p *page.Page, emit func(textRow)) error {
		if skipUnlessText(t, p) {
			return nil
		}
		reader := readers(t)
		if err := reader.read(p); err != nil {
			return err
		}
		if reader.detected && reader.row.Language != "" {
			t.Count("languages-detected", 1)
		}
		emit(reader.row)
		return nil
	}
	return withLastColumns(spec, o, pages, extract), nil
}

func withLastColumns(spec mapreduce.Spec, o TextOptions, pages mapreduce.Source[*page.Page], extract extractText) *mapreduce.Job {
	switch {
	case o.MarkTruncated && o.Digest:
		return extractAs(spec, o, pages, extract, func(row markedTextRow, last digestColumn) markedDigestedTextRow {
			return markedDigestedTextRow{row, last}
		})
	case o.Digest:
		return extractAs(spec, o, pages, extract, func(row markedTextRow, last digestColumn) digestedTextRow {
			return digestedTextRow{row.Row, row.Location, last}
		})
	case o.MarkTruncated:
		return extractAs(spec, o, pages, extract, func(row markedTextRow, _ digestColumn) markedTextRow { return row })
	}
	return mapreduce.Extract(spec, pages, extract)
}

type extractText = func(*mapreduce.Task, *page.Page, func(textRow)) error

// extractAs lets pick choose among the last columns.
func extractAs[R any](spec mapreduce.Spec, o TextOptions, pages mapreduce.Source[*page.Page], extract extractText, pick func(markedTextRow, digestColumn) R) *mapreduce.Job {
	return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(R)) error {
		var digestErr error
		err := extract(t, p, func(row textRow) {
			var last digestColumn
			if o.Digest {
				last.Digest, digestErr = duplicate.DigestOf(p)
			}
			emit(pick(markedTextRow{row, t.Location(), p.Truncated()}, last))
		})
		return cmp.Or(err, digestErr)
	})
}

// textReader keeps the row of the latest page, which both the filter and the job
// may ask for.
type textReader struct {
	appendText   func(*page.Page, []byte) ([]byte, error)
	alwaysDetect bool

	page     *page.Page
	row      textRow
	detected bool // the language is from the text
}

func (r *textReader) read(p *page.Page) error {
	if r.page == p {
		return nil
	}
	r.page = nil
	text, err := r.appendText(p, r.row.Text[:0])
	if err != nil {
		return err
	}
	r.row = textRow{ID: p.ID(), URL: p.URL(), Date: p.Date(), Text: text}
	if p.Kind().Serves(page.Title) {
		if r.row.Title, err = p.Title(); err != nil {
			return err
		}
	}
	named, err := p.Languages()
	if err != nil {
		return err
	}
	r.detected = r.alwaysDetect || len(named) == 0
	if r.detected {
		r.row.Language = langid.New().Detect(text).Language
	} else {
		r.row.Language = named[0]
	}
	r.page = p
	return nil
}

// languages returns the one that the page's row shows, if any.
func (r *textReader) languages(p *page.Page) ([]string, error) {
	if !p.IsHTML() && !p.IsText() {
		return nil, nil
	}
	if err := r.read(p); err != nil || r.row.Language == "" {
		return nil, err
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
