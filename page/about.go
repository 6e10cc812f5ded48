package page

import (
	"cmp"

	"github.com/warcmill/warcmill/internal/content/pagemeta"
	"github.com/warcmill/warcmill/internal/content/robots"
)

// About is what a page says of itself. A field that it does not state is empty.
type About struct {
	// Published is the day of first publication as the page gives it, such as
	// "2024-03-09". Only markup can put it after the capture, and by a year at most.
	Published string
	// Author holds names, parted by "; ".
	Author      string
	Description string
	SiteName    string
	// License is an identifier such as "CC-BY-SA-4.0" for Creative Commons, and the
	// URL of any other licence.
	License string
}

// About reads the page's markup, and for the date and the author also its URL and
// text. A page that is not HTML has only what its URL and header give. It needs [HTML].
//
// The date and the author are estimates, which later versions may improve.
func (p *Page) About() (About, error) {
	if err := p.check(HTML); err != nil {
		return About{}, err
	}
	html, _, err := p.html()
	p.wasEstimated = true
	source := pagemeta.Source{HTML: html, URL: p.url, Captured: p.Date(), Links: p.Header().Values("Link")}
	about := About(p.reader.about.get().Read(source))
	if d := p.asDocument(); d != nil {
		about.Published, about.Author = cmp.Or(d.Published, about.Published), d.Author
	}
	return about, err
}

// Robots returns the restrictions in the page's header and meta elements, in lower
// case, sorted and parted by commas: "gptbot:noindex,noai,tdm-reservation,train-ai=n".
// A rule for one agent has its name in front. It needs [HTML], and costs much less
// than [Page.About].
func (p *Page) Robots() (string, error) {
	if err := p.check(HTML); err != nil {
		return "", err
	}
	var found robots.Restrictions
	for name, value := range p.Header().All() {
		found.AddHeader(name, value)
	}
	html, _, err := p.html()
	if len(html) == 0 {
		return found.String(), err
	}
	for _, m := range p.reader.extractor.get().Head(html).Metas {
		for _, name := range [...][]byte{m.Name, m.Property, m.HTTPEquiv} {
			found.AddMeta(name, m.Content)
		}
	}
	return found.String(), err
}
