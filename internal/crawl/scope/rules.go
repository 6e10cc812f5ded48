package scope

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/warcmill/warcmill/internal/account"
)

// The values of Spec.Scope: links may lead to the hosts of the seeds, to their
// registered domains, or anywhere.
const (
	Host   = "host"
	Domain = "domain"
	Any    = "any"
)

// Spec says which links a crawl follows. Its fields hold the flags of the same
// names, and cannot change once a crawl has begun.
type Spec struct {
	Scope         string   `json:"scope"`
	Depth         int      `json:"depth"`
	Include       []string `json:"include,omitempty"`
	Exclude       []string `json:"exclude,omitempty"`
	MaxSubdomains int      `json:"max_subdomains"`
	NoSitemaps    bool     `json:"no_sitemaps,omitempty"`
}

// MaxDepth is the greatest Spec.Depth.
const MaxDepth = 10_000

// Rules is a checked Spec. It is safe for concurrent use.
type Rules struct {
	Spec
	include, exclude []*regexp.Regexp
	year             int
}

// Compile checks s.
func (s Spec) Compile() (r *Rules, err error) {
	switch {
	case s.Scope != Host && s.Scope != Domain && s.Scope != Any:
		return nil, account.Errorf("{scope} is host, domain or any, not %q", s.Scope)
	case s.Depth < 0 || s.Depth > MaxDepth:
		return nil, account.Errorf("{depth} must be from 0 to %d", MaxDepth)
	case s.MaxSubdomains < 0:
		return nil, account.Errorf("{max-subdomains} cannot be %d", s.MaxSubdomains)
	}
	r = &Rules{Spec: s, year: time.Now().Year()}
	if r.include, err = compile("include", s.Include); err != nil {
		return nil, err
	}
	r.exclude, err = compile("exclude", s.Exclude)
	return r, err
}

func compile(option account.Option, patterns []string) (compiled []*regexp.Regexp, err error) {
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, account.Errorf("%s: %w", option, err)
		}
		compiled = append(compiled, re)
	}
	return compiled, nil
}

// Difference names a flag on which s departs from was, or returns "".
func (s Spec) Difference(was Spec) string {
	switch {
	case s.Scope != was.Scope:
		return "--scope " + was.Scope
	case s.Depth != was.Depth:
		return fmt.Sprint("--depth ", was.Depth)
	case !slices.Equal(s.Include, was.Include):
		return fmt.Sprintf("--include %q", was.Include)
	case !slices.Equal(s.Exclude, was.Exclude):
		return fmt.Sprintf("--exclude %q", was.Exclude)
	case s.MaxSubdomains != was.MaxSubdomains:
		return fmt.Sprint("--max-subdomains ", was.MaxSubdomains)
	case s.NoSitemaps != was.NoSitemaps:
		return fmt.Sprint("--no-sitemaps=", was.NoSitemaps)
	}
	return ""
}

// Refusal says why a canonical URL is not followed wherever it is found, or
// returns "". A sitemap need not match --include: the pages that it lists must.
func (r *Rules) Refusal(url string, sitemap bool) string {
	matches := func(re *regexp.Regexp) bool { return re.MatchString(url) }
	switch {
	case slices.ContainsFunc(r.exclude, matches):
		return "excluded"
	case len(r.include) > 0 && !sitemap && !slices.ContainsFunc(r.include, matches):
		return "not included"
	}
	return Trap(url, r.year)
}
