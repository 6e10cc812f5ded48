package jobs

import (
	"github.com/warcmill/warcmill/jobs/internal/target"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// This file holds hostgraph --by url.

// maxNodeURL is the longest URL that the crawler follows. Each edge repeats two.
const maxNodeURL = 2048

func (o HostgraphOptions) countURLs(isListed func(host string) bool) edgeCounter {
	return func(t *mapreduce.Task, p *page.Page, emit func(edge, int64)) error {
		links, err := linksOrRedirect(t, p)
		if err != nil {
			return err
		}
		if len(*o.To) > 0 {
			t.Count(referringDomains, 0) // None is an answer too.
		}
		if len(links) == 0 {
			return nil
		}
		from := target.OfCapture(p)
		if from == "" || len(from) > maxNodeURL || !isWebHost(p.Host()) {
			t.Skip("invalid-url")
			return nil
		}
		byHost, err := o.linksByHost(links)
		if err != nil {
			return err
		}
		o.keepWanted(t, p, byHost, isListed, emit)
		byURL, err := o.linksByURL(t, links, byHost)
		if err != nil {
			return err
		}
		var budget target.Budget
		for range byURL {
			// Each edge repeats the page's URL, as a relative link does.
			if err := budget.Spend(from, ""); err != nil {
				return err
			}
		}
		o.emitEdges(from, byURL, emit)
		return nil
	}
}

// linksOrRedirect takes a redirect as a page with one link, so that rank flows on to its target.
func linksOrRedirect(t *mapreduce.Task, p *page.Page) ([]page.Link, error) {
	if url := target.OfRedirect(p); url != "" {
		return []page.Link{{Href: url}}, nil
	}
	if p.Status() >= 300 {
		t.Skip("status")
		return nil, nil
	}
	if skipUnlessHTML(t, p) {
		return nil, nil
	}
	return p.Anchors()
}

// linksByURL counts the links to the hosts of byHost.
func (o HostgraphOptions) linksByURL(t *mapreduce.Task, links []page.Link, byHost map[string]int64) (map[string]int64, error) {
	targets, counts := target.Of(links), map[string]int64{}
	for i := range links {
		host, isWeb, err := targets.WebHost(&links[i])
		if err != nil {
			return nil, err
		}
		if !isWeb || byHost[host] == 0 || !o.follows(&links[i]) {
			continue
		}
		url, err := targets.Canonical(&links[i])
		switch {
		case err != nil:
			return nil, err
		case !isWebHost(host):
			t.Count("links-to-invalid-hosts", 1)
		case len(url) > maxNodeURL:
			t.Count("links-too-long", 1)
		default:
			counts[url]++
		}
	}
	return counts, nil
}
