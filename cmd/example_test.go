package cmd_test

import (
	"github.com/warcmill/warcmill/cmd"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// This program is all of warcmill, plus "run titles".
func Example() {
	type row struct{ URL, Title string }
	titles := mapreduce.Extract(
		mapreduce.Spec{Name: "titles", Doc: "List the titles of pages."},
		mapreduce.Pages(page.Title),
		func(_ *mapreduce.Task, p *page.Page, emit func(row)) error {
			title, err := p.Title()
			emit(row{p.URL(), title})
			return err
		})

	cmd.Main(titles)
}
