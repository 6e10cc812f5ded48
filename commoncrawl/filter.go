package commoncrawl

import (
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/filter"
)

// Filter chooses captures. One must pass every field that is set, and any one value of a list.
type Filter struct {
	// Domains take their subdomains along. Each may also name a file of them.
	Domains []string
	// Statuses are such as "200", "4xx", "300-399" or "any".
	Statuses []string
	// MediaTypes are such as "text/html", "image/*" or "pdf".
	MediaTypes []string
	// Languages are such as "de" or "deu".
	Languages []string
	// Since and Until are such as "2024", "2024-03" or a time in RFC 3339. Both are included.
	Since, Until string
	// Where is an expression such as `tld == "de" && status == 200`.
	Where string
	// ExcludeDomains leaves out these domains and their subdomains, even if Domains has
	// them. Each may also name a file of them.
	ExcludeDomains []string
	// ExcludeURLs leaves out URLs. Each is a URL, a prefix such as example.com/private/*,
	// or the name of a file of them.
	ExcludeURLs []string
}

// Validate finds the wrong usage that shows without reading a file of domains or URLs.
// It takes Where to be about captures, and not about the columns of rows.
func (f Filter) Validate() error {
	f.Domains, f.ExcludeDomains, f.ExcludeURLs = nil, nil, nil
	_, err := filter.Compile(f.spec())
	return account.Usage(err)
}

func (f Filter) spec() filter.Spec {
	return filter.Spec{
		Domains: f.Domains, ExcludeDomains: f.ExcludeDomains, ExcludeURLs: f.ExcludeURLs,
		Statuses: f.Statuses, MediaTypes: f.MediaTypes, Languages: f.Languages,
		Since: f.Since, Until: f.Until, Where: f.Where,
	}
}

func (f Filter) apply(r *input.Request) { r.Filter = f.spec() }
