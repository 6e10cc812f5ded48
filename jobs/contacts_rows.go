package jobs

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/jobs/internal/company"
	"github.com/warcmill/warcmill/jobs/internal/contact"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

type companyRow struct {
	Own mapreduce.Cells
	company.Result
}

var companyColumns = []mapreduce.Column{
	{Name: "outcome", Doc: "found, no-contacts, no-captures or bad-address"},
	{Name: "site", Doc: "the registered domain whose pages were read"},
	{Name: "final_url", Doc: "where the redirects of the listed address end"},
	{Name: "pages", Doc: "how many pages were read"},
	{Name: "last_seen", Doc: "the latest of their captures"},
	{Name: "emails"}, {Name: "phones"}, {Name: "profiles"}, {Name: "addresses"},
}

// contactsByRow gives each row of a list the contacts of its site.
func contactsByRow(spec mapreduce.Spec, file mapreduce.File, template contact.Finder, source textSource) (*mapreduce.Job, error) {
	list, err := company.NewList(file.Name, file.Data)
	if err != nil {
		return nil, err
	}
	spec.Columns = slices.Concat(ownColumns(list), companyColumns)
	spec.AnyStatus, spec.ForSpreadsheets = true, true
	template.DeferRegion = list.HasCountries
	finders := perWorker(template)

	pages := source.pages(&spec, contactsNeed, mapreduce.Pages(contactsNeed))
	notes := mapreduce.Sorted(pages, func(t *mapreduce.Task, p *page.Page, emit func(company.Key, company.Note)) error {
		url := company.URLOf(p)
		if url == "" {
			t.Skip("not-a-page")
			return nil
		}
		list.NoteWaypoint(url, p, emit)
		if company.StatusOf(p)/100 != 2 {
			t.Skip("status")
			return nil
		}
		found, isText, err := findContacts(t, source, finders(t), p)
		if isText {
			company.NotePage(url, p.Date(), found, emit)
		}
		return err
	})
	return mapreduce.Extract(spec, notes, func(t *mapreduce.Task, notes iter.Seq2[company.Key, company.Note], emit func(companyRow)) error {
		join := company.NewJoin(list, finders(t), t.Count)
		join.Read(notes)
		for row, cells := range list.Rows {
			own := make(mapreduce.Cells, len(list.Headings))
			copy(own, cells)
			emit(companyRow{own, join.Result(row)})
		}
		return nil
	}), nil
}

// ownColumns keeps each heading, unless it is empty or SQL would not tell it from another.
func ownColumns(list *company.List) (columns []mapreduce.Column) {
	taken := map[string]bool{}
	for _, c := range companyColumns {
		taken[c.Name] = true
	}
	for i, heading := range list.Headings {
		if heading == "" && i == list.Key {
			heading = "website"
		} else if heading == "" {
			heading = fmt.Sprint("column_", i+1)
		}
		name := heading
		for n := 1; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprint(heading, "_", n)
		}
		taken[strings.ToLower(name)] = true
		// Cells that were not in a spreadsheet before may be crawled text.
		columns = append(columns, mapreduce.Column{Name: name, Verbatim: list.IsDelimited})
	}
	return columns
}
