package target

import (
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/input/sitelist"
	"github.com/warcmill/warcmill/page"
)

// The URLs of this file are spelled as the crawler's, so that a link and the capture
// that it points at are equal. They are "" unless they are HTTP or HTTPS.

// Canonical returns the link's URL, or fails if the page is past the limit.
func (r *Resolver) Canonical(link *page.Link) (string, error) {
	url, err := r.URL(link)
	return weburl.Canonical(url), err
}

// OfCapture returns the page's own URL.
func OfCapture(p *page.Page) string { return weburl.Canonical(weburl.Normalize(p.URL())) }

// OfRedirect returns the URL to which the page redirects, if it does.
func OfRedirect(p *page.Page) string {
	if !sitelist.IsRedirect(p.Status()) {
		return ""
	}
	location := p.Header().Get("Location")
	if location == "" {
		return ""
	}
	return weburl.Canonical(weburl.Resolve(p.URL(), location))
}
