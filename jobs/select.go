package jobs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/net/html"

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
		Version:      2,
		KeepFinished: true,
		Columns:      []mapreduce.Column{{Name: "url", Doc: "the page"}},
	}
	return withRequiredOptions(spec, defaults, buildSelect)
}

func buildSelect(spec mapreduce.Spec, o SelectOptions) (*mapreduce.Job, error) {
	if len(o.CSS)+len(o.XPath) == 0 {
		return nil, errors.New("name a column with --css NAME=SELECTOR or --xpath NAME=EXPRESSION")
	}
	if _, err := o.compile(); err != nil {
		return nil, err
	}
	spec.Columns = slices.Clone(spec.Columns)
	for _, text := range slices.Concat(o.CSS, o.XPath) {
		name, _ := cutName(text)
		column := mapreduce.Column{Name: name}
		if o.All {
			column.Type = mapreduce.JSON
		}
		spec.Columns = append(spec.Columns, column)
	}
	if err := checkNames(spec.Columns, locationColumns()...); err != nil {
		return nil, err
	}
	selections := mapreduce.PerWorker(o.compile, nil)
	return mapreduce.Extract(spec, mapreduce.Pages(page.HTML), func(t *mapreduce.Task, p *page.Page, emit func(pageCells)) error {
		s, err := selections(t)
		if err != nil || skipUnlessHTML(t, p) {
			return err
		}
		emitRows := func(document *html.Node, size int) error {
			return s.compiler.Within(size, func() {
				for _, root := range s.roots(document) {
					if cells, filled := cellsOf(s.fields, root, o.All); filled || o.KeepEmpty {
						emit(pageCells{p.URL(), cells})
					}
				}
			})
		}
		size, isDone := 0, false
		viewErr := p.ViewHTML(func(source []byte) {
			size = len(source)
			if outline := s.compiler.Outline(source); outline != nil {
				isDone, err = true, emitRows(outline, size)
			}
		})
		if viewErr != nil || isDone {
			return cmp.Or(viewErr, err)
		}
		document, err := p.Document()
		if err != nil {
			return err
		}
		return emitRows(document.Nodes[0], size)
	}), nil
}

// selection is one worker's compiled selectors.
type selection struct {
	compiler selector.Compiler
	// roots finds the nodes that each get a row.
	roots  func(document *html.Node) []*html.Node
	fields []selector.Field
}

func (o SelectOptions) compile() (s *selection, err error) {
	s = &selection{roots: func(document *html.Node) []*html.Node { return []*html.Node{document} }}
	compiler := &s.compiler
	if o.Each != "" {
		if s.roots, err = compiler.Elements(o.Each); err != nil {
			return nil, fmt.Errorf("--each %q: %w", o.Each, err)
		}
	}
	for i, text := range slices.Concat(o.CSS, o.XPath) {
		flag, compile := "--css", compiler.CSS
		if i >= len(o.CSS) {
			flag, compile = "--xpath", compiler.XPath
		}
		name, pattern := cutName(text)
		if name == "" || pattern == "" {
			return nil, fmt.Errorf("%s %q: expected a column's name, = and what to select", flag, text)
		}
		field, err := compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("%s %q: %w", flag, text, err)
		}
		s.fields = append(s.fields, field)
	}
	return s, nil
}

func cellsOf(fields []selector.Field, root *html.Node, all bool) (cells mapreduce.Cells, filled bool) {
	cells = make(mapreduce.Cells, len(fields))
	for i, field := range fields {
		values := field(root, all)
		filled = filled || slices.ContainsFunc(values, func(value string) bool { return value != "" })
		if all {
			list, _ := json.Marshal(values) // strings always encode
			cells[i] = string(list)
		} else if len(values) > 0 {
			cells[i] = values[0]
		}
	}
	return cells, filled
}
