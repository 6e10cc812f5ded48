package jobs

import (
	"slices"
	"strings"

	"github.com/warcmill/warcmill/jobs/internal/target"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// LinksOptions are the options of [Links].
type LinksOptions struct {
	To       []string `option:"domains" doc:"only links to these domains and their subdomains, or a file of them"`
	External bool     `doc:"only links to another registered domain"`
	Elements []string `flag:"element" doc:"only links in these elements, such as a or img,script"`
}

type linkRow struct {
	URL     string `doc:"the page that has the link"`
	Target  string `doc:"the link, resolved as a browser would"`
	Text    string `doc:"the text of an anchor, or the alt of its image; the alt of an img or area"`
	Rel     string `doc:"the rel attribute"`
	Element string `doc:"the element, such as a or img"`
}

// Links lists the links of each page.
func Links(defaults LinksOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "links",
		Doc: `List links: source, target, text, rel and element.

Every URL that an element names is a link: anchors, images, scripts, frames,
forms and more. Invalid, data: and javascript: URLs are counted and left out.
An anchor without text has the alt of its image. Input is WARC or WAT, but WAT
lacks that alt, and the addresses in srcset and in attributes such as data-src.`,
		Example: `warcmill run links crawl/ --element a --to example.com --external
warcmill run links crawl/ --element img -o images.parquet`,
		Version:      2,
		KeepFinished: true,
	}
	return mapreduce.WithOptions(spec, defaults, buildLinks)
}

func buildLinks(spec mapreduce.Spec, o LinksOptions) (*mapreduce.Job, error) {
	elements := listed([]string{strings.ToLower(strings.Join(o.Elements, ","))})
	isWanted := target.UnderOneOf(o.To)
	buffers := perWorker([]page.Link(nil))
	return mapreduce.Extract(spec, mapreduce.Pages(page.Links), func(t *mapreduce.Task, p *page.Page, emit func(linkRow)) error {
		if skipUnlessHTML(t, p) {
			return nil
		}
		buffer := buffers(t)
		links, err := p.AppendLinksWithImages((*buffer)[:0])
		*buffer = links
		targets, outside := target.Of(links), outsideOf(p)
		for i := range links {
			link := &links[i]
			if len(elements) > 0 && !slices.Contains(elements, link.Element) {
				continue
			}
			url, err := targets.Site(link)
			if err != nil {
				return err
			}
			wanted := isWanted(url) && (!o.External || outside(url))
			if wanted {
				if url, err = targets.Complete(link, url); err != nil {
					return err
				}
			}
			switch {
			case url == "":
				t.Count("invalid-links", 1)
			case strings.HasPrefix(url, "data:"), strings.HasPrefix(url, "javascript:"):
				t.Count("inline-links", 1)
			case wanted:
				emit(linkRow{p.URL(), url, link.Text, link.Rel, link.Element})
			}
		}
		return err
	}), nil
}
