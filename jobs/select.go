package jobs

import (
	"encoding/json"
	"slices"

	"github.com/warcmill/warcmill/jobs/internal/selector"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// SelectOptions are the options of [Select].
type SelectOptions struct {
	CSS       []string `doc:"a column, as NAME=SELECTOR for text or NAME=SELECTOR@ATTRIBUTE; repeat for more"`
	XPath     []string `flag:"xpath" doc:"a column, as NAME=EXPRESSION; repeat for more"`
	Each      string   `doc:"a CSS selector: make a row for each element that it matches, and look for the columns there"`
	All       bool     `doc:"give every match of a column, as a JSON list, and not only the first"`
	KeepEmpty bool     `doc:"keep rows in which every column is empty"`
}

// Select turns CSS selectors and XPath expressions into columns.
func Select(defaults SelectOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "select",
		Doc: `Pick values out of pages with CSS selectors or XPath.

Each --css and then each --xpath is a column after url. It holds the text or
attribute of the first match, or is empty. Input is WARC.`,
		Example: `warcmill run select crawl/ --css title=h1 --css 'image=meta[property="og:image"]@content'
warcmill run select shop.warc.gz --each .product --css name=h2 --xpath 'images=count(.//img)'`,
		Version: 1,
		Columns: []mapreduce.Column{{Name: "url", Doc: "the page"}},
	}
	return withRequiredOptions(spec, defaults, buildSelect)
}

func buildSelect(spec mapreduce.Spec, o SelectOptions) (*mapreduce.Job, error) {
	compile := func() (*selector.Query, error) { return selector.Compile(o.Each, o.CSS, o.XPath) }
	query, err := compile()
	if err != nil {
		return nil, err
	}
	spec.Columns = slices.Clone(spec.Columns)
	for _, name := range query.Names() {
		column := mapreduce.Column{Name: name}
		if o.All {
			column.Type = mapreduce.JSON
		}
		spec.Columns = append(spec.Columns, column)
	}
	if err := checkNames(spec.Columns, locationColumns...); err != nil {
		return nil, err
	}
	queries := mapreduce.PerWorker(compile, nil)
	return mapreduce.Extract(spec, mapreduce.Pages(page.HTML), func(t *mapreduce.Task, p *page.Page, emit func(pageCells)) error {
		query, err := queries(t)
		if err != nil || skipUnlessHTML(t, p) {
			return err
		}
		document, err := p.Document()
		if err != nil {
			return err
		}
		for fields := range query.Rows(document, o.All) {
			if cells, filled := cellsOf(fields, o.All); filled || o.KeepEmpty {
				emit(pageCells{p.URL(), cells})
			}
		}
		return nil
	}), nil
}

func cellsOf(fields [][]string, asLists bool) (cells mapreduce.Cells, filled bool) {
	cells = make(mapreduce.Cells, len(fields))
	for i, values := range fields {
		filled = filled || slices.ContainsFunc(values, func(value string) bool { return value != "" })
		if asLists {
			list, _ := json.Marshal(values) // strings always encode
			cells[i] = string(list)
		} else if len(values) > 0 {
			cells[i] = values[0]
		}
	}
	return cells, filled
}
