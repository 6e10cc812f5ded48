package jobs

import (
	"github.com/warcmill/warcmill/jobs/internal/indexer"
	"github.com/warcmill/warcmill/jobs/internal/language"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// FulltextOptions are the options of [Fulltext].
type FulltextOptions struct {
	Main      bool `doc:"index only the content, without navigation, banners and footers; needs WARC"`
	Anchors   bool `doc:"also index the text of the links that point at each page; needs WARC"`
	Documents bool `doc:"also index PDF, Office and EPUB files; needs WARC"`
}

// Fulltext makes an index for "warcmill search". Its output must be a directory.
func Fulltext(defaults FulltextOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "fulltext",
		Doc: `Make a full-text index, for warcmill search.

The index has each page's title, URL and whole text, and is searchable in any
script. Input is WARC, WET or rows, such as those of text. -o names a directory,
whose parts are SQLite files, by default one for each 256 MiB of input.`,
		Example: `warcmill run fulltext crawl/ -o index/ && warcmill search index/ 'rye flour'
warcmill run fulltext crawl/ --main --anchors --documents --append -o index/
warcmill run fulltext text.parquet -o s3://mine/index`,
		Version: 1,
	}
	return mapreduce.WithOptions(spec, defaults, buildFulltext)
}

func buildFulltext(spec mapreduce.Spec, o FulltextOptions) (*mapreduce.Job, error) {
	asText := TextOptions{Main: o.Main, Documents: o.Documents}
	need := asText.need(spec)
	if o.Anchors {
		need |= page.Links
	}
	source := newTextSource(o.Documents)
	readers := perWorker(textReader{options: asText})
	pages := source.judgedPages(&spec, need, language.Policy{}, readers)
	curated := rowColumns{reason: rowColumnsOf(spec).reason}
	if curated.reason != "" {
		pages = curated.source(spec, need)
	}
	entries := mapreduce.Grouped(pages, func(t *mapreduce.Task, p *page.Page, emit func(string, indexer.Entry)) error {
		if curated.skipsRejected(t, p) {
			return nil
		}
		if skips, err := source.skips(t, p); skips {
			return err
		}
		reader := readers(t)
		if err := reader.read(p); err != nil {
			return err
		}
		if o.Anchors && p.IsHTML() {
			if err := indexer.EmitAnchors(p, emit); err != nil {
				return err
			}
		}
		row := &reader.row
		indexer.EmitPage(t, indexer.Page{URL: row.URL, Title: row.Title, Date: row.Date, Language: row.Language, Text: row.Text}, emit)
		return nil
	})
	return indexer.Job(spec, entries), nil
}
