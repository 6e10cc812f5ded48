package jobs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/warcmill/warcmill/jobs/internal/match"
	"github.com/warcmill/warcmill/jobs/internal/visible"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// GrepOptions are the options of [Grep].
type GrepOptions struct {
	Patterns   []string       `flag:"regexp,e" doc:"a pattern to find; repeat for more"`
	File       mapreduce.File `flag:"file,f" doc:"a file of patterns, one to a line"`
	Fixed      bool           `flag:"fixed-strings,F" doc:"take the patterns as literals"`
	IgnoreCase bool           `flag:"ignore-case,i" doc:"ignore letter case"`
	Words      bool           `flag:"word-regexp,w" doc:"find only whole words"`
	In         []string       `doc:"where to look: html (the default), text, main (the text without navigation and the like), headers, url or body; several between commas"`
	Context    int            `flag:"context,C" doc:"characters to show on each side of a match"`
	MaxCount   int            `flag:"max-count,m" doc:"the most rows for one pattern on one page"`
	Count      bool           `flag:"count,c" doc:"count the pages with a match and the pages in all, in place of a row for each match"`
	By         []string       `doc:"with --count, a row for each value of this key: one of count --by, or pattern"`

	Documents bool `doc:"also read PDF, Office and EPUB files; needs WARC"`
}

type grepRow struct {
	URL, Part, Pattern string
	Match, Context     []byte
}

// Grep finds regular expressions and literals.
func Grep(defaults GrepOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "grep",
		Doc: `Find regular expressions or literals, with their context.

There is a row for each match of each pattern. The syntax is RE2's, and ^ and $
match at each line. Thousands of literals are found together, in a few passes.
Text is matched as a reader sees it: soft hyphens, zero-width characters and the
spelling of accents make no difference.
With --count, the columns are the keys of --by, then matched and pages.
Input is WARC; WET also serves text, WAT headers, and both url.
In rows it looks in the text by default.`,
		Example: `warcmill run grep crawl/ -e 'UA-\d+-\d+'
warcmill run grep crawl/ -F -f brands.txt -i -w --in text -m 1 -o mentions.parquet
warcmill run grep crawl/ -F -e /wp-content/ --count --by tld`,
		Version:      2,
		KeepFinished: true,
		Columns: []mapreduce.Column{
			{Name: "url", Doc: "the page"},
			{Name: "part", Doc: "the value of --in that matched"},
			{Name: "pattern", Doc: "the pattern that matched"},
			{Name: "match", Doc: "what it matched"},
			{Name: "context", Doc: "the match and what surrounds it"},
		},
	}
	return withRequiredOptions(spec, defaults, buildGrep)
}

func buildGrep(spec mapreduce.Spec, o GrepOptions) (*mapreduce.Job, error) {
	switch {
	case o.Context < 0 || o.MaxCount < 0:
		return nil, errors.New("--context and --max-count cannot be negative")
	case len(o.By) > 0 && !o.Count:
		return nil, errors.New("--by goes with --count")
	case o.Count:
		o.MaxCount = 1
	}
	g, err := newGrepper(spec, o)
	if err != nil {
		return nil, err
	}
	if o.Count {
		return buildGrepCount(spec, g, o.By)
	}
	pages := g.source.pages(&spec, g.need, mapreduce.PagesWithColumns(g.need, slices.Concat(g.columns, present(spec, "url"))...))
	return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(grepRow)) error {
		if skipped, err := g.skips(t, p); skipped {
			return err
		}
		return g.search(t, p, func(part string, text []byte, m match.Match) {
			emit(grepRow{p.URL(), part, g.patterns[m.Pattern], text[m.Start:m.End], m.Context(text, o.Context)})
		})
	}), nil
}

// grepper looks for all the patterns in all the chosen parts of a page.
type grepper struct {
	patterns []string
	searches []grepSearch
	maxCount int
	need     page.Need
	// columns are those that rows must have, apart from their text.
	columns []string
	// anyText says that one of those parts is of text, and textOnly that all are.
	anyText, textOnly bool
	source            textSource
	buffers           func(*mapreduce.Task) *[]byte
	normalizers       func(*mapreduce.Task) *visible.Normalizer
}

func newGrepper(spec mapreduce.Spec, o GrepOptions) (g *grepper, err error) {
	g = &grepper{maxCount: o.MaxCount, textOnly: true, buffers: perWorker([]byte(nil)), normalizers: perWorker(visible.Normalizer{})}
	g.patterns, err = o.allPatterns()
	if err != nil {
		return nil, err
	}
	for _, part := range listed(o.In, defaultPart(spec)) {
		need, ok := grepNeeds[part]
		if !ok {
			return nil, fmt.Errorf("--in: %q is not html, text, main, headers, url or body", part)
		}
		if part == "main" {
			need = mainTextNeed(spec)
		}
		if part == "url" && readsRows(spec) {
			g.columns = []string{"url"}
		}
		g.need |= need
		isText := part == "html" || isProse(part)
		g.anyText, g.textOnly = g.anyText || isText, g.textOnly && isText
		g.searches, err = o.appendSearches(g.searches, part, g.patterns)
		if err != nil {
			return nil, err
		}
	}
	if o.Documents && !g.anyText {
		return nil, errors.New("--documents is for --in text, main or html")
	}
	g.source = newTextSource(o.Documents)
	return g, nil
}

// skips counts a page that has nothing to search as passed over, and reports that it did, or failed.
func (g *grepper) skips(t *mapreduce.Task, p *page.Page) (bool, error) {
	switch {
	case g.textOnly:
		return g.source.skips(t, p)
	case g.anyText:
		err := g.source.offer(t, p)
		return err != nil, err
	}
	return false, nil
}

// search gives use each match, and the text that it is in.
func (g *grepper) search(t *mapreduce.Task, p *page.Page, use func(part string, text []byte, m match.Match)) error {
	found := map[int]int{}
	for _, search := range g.searches {
		var searchErr error
		err := viewPart(p, search.part, g.buffers(t), func(text []byte) {
			if search.asSeen {
				text = g.normalizers(t).Normalize(text)
			}
			var matches []match.Match
			matches, searchErr = search.searchers(t).Find(text)
			for _, m := range matches {
				found[m.Pattern]++
				if g.maxCount == 0 || found[m.Pattern] <= g.maxCount {
					use(search.part, text, m)
				}
			}
		})
		if err = cmp.Or(err, searchErr); err != nil {
			return err
		}
	}
	return nil
}

// grepSearch looks for some of the patterns in one part of each page.
type grepSearch struct {
	part string
	// asSeen says that the part is first spelled as a reader sees it.
	asSeen    bool
	searchers func(*mapreduce.Task) *match.Searcher
}

// appendSearches appends those that a part takes: one, or for text up to two.
func (o *GrepOptions) appendSearches(searches []grepSearch, part string, patterns []string) (_ []grepSearch, err error) {
	options := match.Options{Fixed: o.Fixed, IgnoreCase: o.IgnoreCase, Words: o.Words, MaxCount: o.MaxCount}
	var seen, written *match.Set
	if isProse(part) {
		seen, written, err = match.CompileForText(patterns, options)
	} else if i := slices.IndexFunc(searches, func(s grepSearch) bool { return !isProse(s.part) }); i >= 0 {
		return append(searches, grepSearch{part: part, searchers: searches[i].searchers}), nil
	} else {
		written, err = match.Compile(patterns, options)
	}
	for _, set := range []*match.Set{seen, written} {
		if set != nil {
			searches = append(searches, grepSearch{part, set == seen, perWorker(match.Searcher{Set: set})})
		}
	}
	return searches, err
}

// isProse reports whether a part is searched as a reader sees it.
func isProse(part string) bool { return part == "text" || part == "main" }

// grepNeeds holds what pages must serve for each value of --in.
var grepNeeds = map[string]page.Need{
	"html": page.HTML, "text": page.Text, "main": page.Text | page.HTML, "headers": page.Headers, "url": 0, "body": page.Body,
}

// viewPart calls use with a part of p, which is valid until use returns. The buffer
// is memory that the caller keeps from page to page.
func viewPart(p *page.Page, part string, buffer *[]byte, use func([]byte)) (err error) {
	text := (*buffer)[:0]
	switch {
	case part == "url":
		text = append(text, p.URL()...)
	case part == "body":
		text, err = p.Body()
	case part == "headers":
		for name, value := range p.Header().All() {
			text = append(text, name...)
			text = append(text, ": "...)
			text = append(text, value...)
			text = append(text, '\n')
		}
		text = bytes.TrimSuffix(text, []byte("\n"))
	case part == "main":
		text, err = p.AppendMainText(text)
	case part == "text" || p.IsText():
		text, err = p.AppendText(text)
	default:
		return p.ViewHTML(use)
	}
	if err != nil {
		return err
	}
	if cap(text) > cap(*buffer) {
		*buffer = text
	}
	use(text)
	return nil
}

func (o *GrepOptions) allPatterns() ([]string, error) {
	if o.File.Name == "" && o.File.Data == nil {
		if len(o.Patterns) == 0 {
			return nil, errors.New("give a pattern with -e, or a file of them with -f")
		}
		return distinct(o.Patterns), nil
	}
	fromFile, err := match.ReadPatterns(o.File.Name, o.File.Data)
	if err != nil {
		return nil, fmt.Errorf("--file: %w", err)
	}
	return distinct(slices.Concat(o.Patterns, fromFile)), nil
}
