package jobs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/warcmill/warcmill/jobs/internal/contact"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// ContactsOptions are the options of [Contacts].
type ContactsOptions struct {
	PerPage     bool           `doc:"give a row for each page that has a value, with the page's place in its archive"`
	PhoneRegion string         `doc:"read all national phone numbers as this country's, such as US or DE"`
	Suppress    mapreduce.File `option:"list" doc:"leave out the emails, phones, profiles and domains in this file"`
	ByRow       mapreduce.File `option:"sites" doc:"give back each row of this table of websites, with an outcome and its contacts; with --crawl or --index, it is also the query"`

	Documents bool `doc:"also read PDF, Office and EPUB files; needs WARC"`
}

type contactRow struct {
	Site, Kind, Value string
	Evidence          contact.Evidence
	URL               string
	Pages             int64
}

// siteContact has the key of a contact, which its spellings share.
type siteContact struct{ Site, Kind, Key string }

type sighting struct {
	Evidence   contact.Evidence
	Value, URL string
	Pages      int64
}

// Contacts finds the contact details that sites publish.
func Contacts(defaults ContactsOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "contacts",
		Doc: `Find each site's emails, phone numbers, social profiles and postal addresses.

They come from links, JSON-LD, microdata and visible text. Phone numbers are
validated and written in E.164; a national number's country is worked out from
the page. Obfuscated email addresses are counted, not decoded. Input is WARC.

With --by-row, the columns are the list's own, and then outcome, site, final_url,
pages, last_seen, emails, phones, profiles and addresses; the last four are lists.
The outcome is found, no-contacts (the site's pages have none), no-captures (the
input has no page of it) or bad-address (the cell is not one web address). CSV has
commas: where Excel expects semicolons, import it with Data > From Text/CSV.

The result is personal data: keep a --suppress list of those who object.`,
		Example: `warcmill run contacts crawl/ -o contacts.csv
warcmill run contacts --by-row companies.csv --crawl last:3 -o contacts.csv
warcmill run contacts crawl/ --domain example.com --per-page --phone-region US
warcmill run contacts crawl/ --suppress opt-outs.csv -o contacts/`,
		Version:      3,
		KeepFinished: true,
		Columns: []mapreduce.Column{
			{Name: "site", Doc: "the page's registered domain"},
			{Name: "kind", Doc: "email, phone, social or address"},
			{Name: "value", Doc: "the contact in its normal form"},
			{Name: "evidence", Doc: "the strongest seen: link, json-ld, microdata or text"},
			{Name: "url", Doc: "the shortest URL of a page with that evidence"},
			{Name: "pages", Doc: "how many of the site's pages have the value"},
		},
	}
	return mapreduce.WithOptions(spec, defaults, buildContacts)
}

const contactsNeed = page.HTML | page.Language

func buildContacts(spec mapreduce.Spec, o ContactsOptions) (*mapreduce.Job, error) {
	template, err := finderFor(o)
	if err != nil {
		return nil, err
	}
	source := newTextSource(o.Documents)
	if o.ByRow.Name != "" || o.ByRow.Data != nil {
		if o.PerPage {
			return nil, errors.New("give either --by-row or --per-page")
		}
		return contactsByRow(spec, o.ByRow, template, source)
	}
	finders, pages := perWorker(template), source.pages(&spec, contactsNeed, mapreduce.Pages(contactsNeed))
	if o.PerPage {
		return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(contactRow)) error {
			found, _, err := findContacts(t, source, finders(t), p)
			for _, c := range found.Contacts {
				emit(contactRow{p.Domain(), c.Kind, c.Value, c.Evidence, p.URL(), 1})
			}
			return err
		}), nil
	}
	merged := mapreduce.Combined(pages, func(t *mapreduce.Task, p *page.Page, emit func(siteContact, sighting)) error {
		found, _, err := findContacts(t, source, finders(t), p)
		site := p.Domain()
		for _, c := range found.Contacts {
			emit(siteContact{site, c.Kind, c.Key()}, sighting{c.Evidence, c.Value, p.URL(), 1})
		}
		return err
	}, mergeSightings)
	spec.RankBy = "pages"
	return mapreduce.Extract(spec, merged, func(_ *mapreduce.Task, pair mapreduce.Pair[siteContact, sighting], emit func(contactRow)) error {
		s := pair.Value
		emit(contactRow{pair.Key.Site, pair.Key.Kind, s.Value, s.Evidence, s.URL, s.Pages})
		return nil
	}), nil
}

func finderFor(o ContactsOptions) (template contact.Finder, err error) {
	template.Region = contact.RegionOf(o.PhoneRegion)
	if o.PhoneRegion != "" && template.Region == "" {
		return template, fmt.Errorf("--phone-region: %q is not a country's two-letter code, such as US or DE", o.PhoneRegion)
	}
	if o.Suppress.Name != "" || o.Suppress.Data != nil {
		template.Suppress, err = contact.ParseSuppressList(cmp.Or(o.Suppress.Name, "--suppress"), o.Suppress.Data)
	}
	return template, err
}

// findContacts also counts what is left out, and a page that is no text.
func findContacts(t *mapreduce.Task, source textSource, finder *contact.Finder, p *page.Page) (found contact.Findings, isText bool, err error) {
	if skipped, err := source.skips(t, p); skipped {
		return found, false, err
	}
	found, err = finder.Find(p)
	for reason, n := range found.LeftOut {
		t.Count(reason, n)
	}
	return found, true, err
}

// mergeSightings keeps the least of a total order, so any grouping gives the same row.
func mergeSightings(a, b sighting) sighting {
	pages := a.Pages + b.Pages
	spelling := contact.CompareSpellings(contact.Contact{Value: b.Value, Evidence: b.Evidence}, contact.Contact{Value: a.Value, Evidence: a.Evidence})
	if cmp.Or(spelling, cmp.Compare(len(b.URL), len(a.URL)), cmp.Compare(b.URL, a.URL)) < 0 {
		a = b
	}
	a.Pages = pages
	return a
}
