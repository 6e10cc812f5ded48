package jobs

import (
	"github.com/warcmill/warcmill/jobs/internal/wordcount"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// WordsOptions are the options of [Words].
type WordsOptions struct {
	KeepCase bool `doc:"tell upper from lower case"`
	Numbers  bool `doc:"count numbers as words too"`
	MinPages int  `doc:"leave out words that are on fewer pages"`
	Main     bool `doc:"only the content, without navigation, banners and footers; needs WARC"`

	Documents bool `doc:"also read PDF, Office and EPUB files; needs WARC"`
}

type frequencies struct {
	Count int64 `doc:"how often it occurs (term frequency)"`
	Pages int64 `doc:"how many pages have it (document frequency)"`
}

func (a frequencies) plus(b frequencies) frequencies {
	return frequencies{a.Count + b.Count, a.Pages + b.Pages}
}

type wordRow struct {
	Word        []byte `doc:"the word"`
	Frequencies frequencies
}

// Words counts the words of each page's text.
func Words(defaults WordsOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "words",
		Doc: `Count words, and the pages that have them.

Text is split at Unicode's word boundaries, normalized and case-folded. Scripts
without spaces, such as Chinese, are counted by character. Input is WARC, WET or rows.`,
		Example: `warcmill run words crawl/ --lang en --top 100
warcmill run words crawl/ --main --min-pages 5 -o vocabulary.parquet`,
		Version:      2,
		KeepFinished: true,
		RankBy:       "count",
	}
	return mapreduce.WithOptions(spec, defaults, buildWords)
}

func buildWords(spec mapreduce.Spec, o WordsOptions) (*mapreduce.Job, error) {
	counters := perWorker(wordcount.Counter{KeepCase: o.KeepCase, Numbers: o.Numbers})
	need, read := page.Text, (*page.Page).AppendText
	if o.Main {
		need, read = mainTextNeed(spec), (*page.Page).AppendMainText
	}
	source := newTextSource(o.Documents)
	pages := source.pages(&spec, need, mapreduce.PagesWithColumns(need))
	words := mapreduce.Combined(pages, func(t *mapreduce.Task, p *page.Page, emit func([]byte, frequencies)) error {
		if skipped, err := source.skips(t, p); skipped {
			return err
		}
		counter := counters(t)
		var err error
		counter.Text, err = read(p, counter.Text[:0])
		for word, n := range counter.Count() {
			if len(word) > wordcount.MaxLength {
				t.Count("overlong-words", n)
			} else {
				emit(word, frequencies{n, 1})
			}
		}
		return err
	}, frequencies.plus)
	return mapreduce.Extract(spec, words, func(_ *mapreduce.Task, word mapreduce.Pair[[]byte, frequencies], emit func(wordRow)) error {
		if word.Value.Pages >= int64(o.MinPages) {
			emit(wordRow{word.Key, word.Value})
		}
		return nil
	}), nil
}
