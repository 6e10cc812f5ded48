package jobs

import (
	"time"

	"github.com/warcmill/warcmill/jobs/internal/langdetect"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// TextOptions are the options of [Text].
type TextOptions struct {
	Main           bool `doc:"only the content, without navigation, banners and footers; needs WARC"`
	DetectLanguage bool `doc:"detect the language even where the crawl or the page names one"`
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
the one detected in a sample of the text. Input is WARC or WET.`,
		Example: `warcmill run text crawl/ --lang de -o german/ --format parquet
warcmill run text crawl/ --main -o content.parquet
warcmill run text site.warc.gz --detect-language -o text.jsonl.zst`,
		Version: 1,
	}
	return mapreduce.WithOptions(spec, defaults, buildText)
}

func buildText(spec mapreduce.Spec, o TextOptions) (*mapreduce.Job, error) {
	buffers, need, appendText := perWorker([]byte(nil)), page.Text|page.Language, textOf(o.Main)
	if o.Main {
		need |= page.HTML
	}
	return mapreduce.Extract(spec, mapreduce.Pages(need), func(t *mapreduce.Task, p *page.Page, emit func(textRow)) (err error) {
		if skipUnlessText(t, p) {
			return nil
		}
		buffer := buffers(t)
		if *buffer, err = appendText(p, (*buffer)[:0]); err != nil {
			return err
		}
		row := textRow{ID: p.ID(), URL: p.URL(), Date: p.Date(), Text: *buffer}
		if p.Kind().Serves(page.Title) {
			if row.Title, err = p.Title(); err != nil {
				return err
			}
		}
		languages, err := p.Languages()
		if len(languages) > 0 && !o.DetectLanguage {
			row.Language = languages[0]
		} else {
			row.Language = langdetect.Detect(row.Text)
			if row.Language != "" {
				t.Count("languages-detected", 1)
			}
		}
		emit(row)
		return err
	}), nil
}

// textOf returns the method that appends a page's main text, or all of it.
func textOf(mainOnly bool) func(*page.Page, []byte) ([]byte, error) {
	if mainOnly {
		return (*page.Page).AppendMainText
	}
	return (*page.Page).AppendText
}
