package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"strings"

	"github.com/warcmill/warcmill/jobs/internal/target"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// HostgraphOptions are the options of [Hostgraph].
type HostgraphOptions struct {
	By           string `doc:"what a node is: host, domain for the registered domain, or url for a page"`
	SelfLinks    bool   `doc:"count links from a node to itself too"`
	SkipNofollow bool   `doc:"leave out links whose rel is nofollow, ugc or sponsored"`
	PerPage      bool   `doc:"count the pages that have a link, and not the links"`
	// To is a pointer so that the options can be compared with ==.
	To       *[]string `option:"domains" doc:"only links to these domains and their subdomains, or a file of them"`
	Internal bool      `doc:"only links within the page's own registered domain"`
}

type edge struct{ From, To string }

// Hostgraph counts the links between hosts, registered domains or pages.
func Hostgraph(defaults HostgraphOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "hostgraph",
		Doc: `Count the links between hosts, registered domains or pages.

A link is an <a href> to an HTTP or HTTPS URL. Private suffixes count, so each
site on github.io is a domain. Input is WARC or WAT. "warcmill rank" reads the
result. With --to, the summary counts the referring-domains. With --by url, a
URL has no fragment, and a redirect is a link to where it leads.`,
		Example: `warcmill run hostgraph crawl/ -o graph/
warcmill run hostgraph crawl/ --by domain --skip-nofollow --top 20
warcmill run hostgraph crawl/ --by domain --to example.com -o referrers.csv
warcmill run hostgraph crawl/ --by url --internal -o pages/`,
		Version: 1,
		Columns: []mapreduce.Column{
			{Name: "from", Doc: "the host, domain or URL of the page"},
			{Name: "to", Doc: "that of the link's target"},
			{Name: "count", Doc: "how many links there are"},
		},
	}
	defaults.By = cmp.Or(defaults.By, "host")
	return mapreduce.WithOptions(spec, defaults, buildHostgraph)
}

func buildHostgraph(spec mapreduce.Spec, o HostgraphOptions) (*mapreduce.Job, error) {
	if o.By != "host" && o.By != "domain" && o.By != "url" {
		return nil, fmt.Errorf("--by is url, host or domain, not %q", o.By)
	}
	if o.By == "domain" && o.Internal && !o.SelfLinks {
		return nil, errors.New("--internal leaves no links between domains; use --by host or --by url")
	}
	isListed := target.HostUnderOneOf(*o.To)
	pages, countPage := mapreduce.Pages(page.Links), o.countHosts(isListed)
	if o.By == "url" {
		spec.AnyStatus = true
		pages, countPage = mapreduce.Pages(page.Links|page.Headers), o.countURLs(isListed)
	}
	if len(*o.To) > 0 {
		return edgesAndReferrers(spec, mapreduce.Combined(pages, countPage, mapreduce.Sum)), nil
	}
	return mapreduce.Aggregate(spec, pages, countPage, mapreduce.Sum), nil
}

// An edgeCounter emits the edges of one page.
type edgeCounter = func(t *mapreduce.Task, p *page.Page, emit func(edge, int64)) error

func (o HostgraphOptions) countHosts(isListed func(host string) bool) edgeCounter {
	return func(t *mapreduce.Task, p *page.Page, emit func(edge, int64)) error {
		if skipUnlessHTML(t, p) {
			return nil
		}
		from := o.nodeOf(p.Host())
		if from == "" {
			t.Skip("invalid-host")
			return nil
		}
		links, err := p.Anchors()
		if err != nil {
			return err
		}
		byHost, err := o.linksByHost(links)
		if err != nil {
			return err
		}
		o.keepWanted(t, p, byHost, isListed, emit)
		o.emitEdges(from, o.linksByNode(t, byHost), emit)
		return nil
	}
}

// keepWanted removes the hosts that --internal and --to leave out.
func (o HostgraphOptions) keepWanted(t *mapreduce.Task, p *page.Page, byHost map[string]int64, isListed func(host string) bool, emit func(edge, int64)) {
	if o.Internal {
		own := p.Domain()
		maps.DeleteFunc(byHost, func(host string, _ int64) bool { return page.RegisteredDomain(host) != own })
	}
	if len(*o.To) > 0 {
		maps.DeleteFunc(byHost, func(host string, _ int64) bool { return !isListed(host) })
		markReferrer(t, p, byHost, emit)
	}
}

func (o HostgraphOptions) linksByNode(t *mapreduce.Task, byHost map[string]int64) map[string]int64 {
	counts := map[string]int64{}
	for host, n := range byHost {
		if to := o.nodeOf(host); to == "" {
			t.Count("links-to-invalid-hosts", n)
		} else {
			counts[to] += n
		}
	}
	return counts
}

func (o HostgraphOptions) emitEdges(from string, byNode map[string]int64, emit func(edge, int64)) {
	for to, n := range byNode {
		if o.PerPage {
			n = 1
		}
		if to != from || o.SelfLinks {
			emit(edge{from, to}, n)
		}
	}
}

func (o HostgraphOptions) linksByHost(links []page.Link) (map[string]int64, error) {
	targets, counts := target.Of(links), map[string]int64{}
	for i := range links {
		host, isWeb, err := targets.WebHost(&links[i])
		if err != nil {
			return nil, err
		}
		if isWeb && o.follows(&links[i]) {
			counts[host]++
		}
	}
	return counts, nil
}

func (o HostgraphOptions) follows(link *page.Link) bool {
	return !o.SkipNofollow || !isNofollow(link.Rel)
}

// nodeOf returns "" for a host that nothing on the web can have.
func (o HostgraphOptions) nodeOf(host string) string {
	switch {
	case !isWebHost(host):
		return ""
	case o.By == "domain":
		return page.RegisteredDomain(host)
	}
	return host
}

// isWebHost is stricter than URLs are: "http://{{site}}.com" and "http://www"
// are valid, but mistakes, and a crawl would refuse a list that names them.
func isWebHost(host string) bool {
	const maxHost, nameLetters = 253, "abcdefghijklmnopqrstuvwxyz0123456789-_"
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return true
	}
	for label := range strings.SplitSeq(host, ".") {
		if strings.Trim(label, "-_") == "" || label[0] == '-' || strings.Trim(label, nameLetters) != "" {
			return false
		}
	}
	dot := strings.LastIndexByte(host, '.')
	tld := host[dot+1:]
	return dot > 0 && len(host) <= maxHost && len(tld) > 1 && tld[0] >= 'a'
}

func isNofollow(rel string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(rel), func(r rune) bool { return r <= ' ' || r == ',' }) {
		if word == "nofollow" || word == "ugc" || word == "sponsored" {
			return true
		}
	}
	return false
}
