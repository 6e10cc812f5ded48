package faults

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// pageName is in a page's URL and in its text, so that it shows in any result.
var pageName = regexp.MustCompile(`page-\d+-\d+`)

// site returns the pages of one archive. None has Common Crawl's label. The
// first declares German in its HTML, and the second in its HTTP header.
func site(number, pages int) []fixture.Page {
	all := make([]fixture.Page, pages)
	for i := range all {
		name := fmt.Sprintf("page-%d-%d", number, i)
		all[i].URL = fmt.Sprintf("http://site%d.test/%s", number, name)
		switch i {
		case 0:
			all[i].Body = `<html lang="de">`
		case 1:
			all[i].Header = "Content-Language: de\r\n"
		default:
			all[i].Body = `<html lang="en">`
		}
		all[i].Body += fixture.Links(name)
	}
	return all
}

// germanPages returns their names for so many sites, as pagesIn would.
func germanPages(sites int) []string {
	var names []string
	for number := range sites {
		names = append(names, fmt.Sprintf("page-%d-0", number), fmt.Sprintf("page-%d-1", number))
	}
	return names
}

// pagesIn returns the names of the pages that text mentions, in order.
func pagesIn(text string) []string {
	names := pageName.FindAllString(text, -1)
	slices.Sort(names)
	return slices.Compact(names)
}
