package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// maxCaptures is how many are listed around the one that is shown.
const maxCaptures = 500

// panels are the values of the parameter show.
var panels = []link{{Label: "Text"}, {Label: "HTML"}, {Label: "Headers"}, {Label: "Captures"}}

type pageView struct {
	capture
	Text        string  `json:"text"`
	IsTextCut   bool    `json:"text_cut,omitempty"`
	Charset     string  `json:"charset,omitempty"`
	IsTruncated bool    `json:"truncated,omitempty"`
	HTTPHeader  []field `json:"http_headers,omitempty"`
	WARCHeader  []field `json:"warc_headers,omitempty"`
	// HTML is the address of the archived HTML, or else NoHTML says why there is none.
	HTML   string   `json:"html,omitempty"`
	NoHTML *problem `json:"html_error,omitempty"`
	// NoRecord says why there is only what the index has.
	NoRecord *problem `json:"record_error,omitempty"`

	Captures     []capture `json:"captures"`
	CaptureCount int64     `json:"captures_total"`
	Warnings     []string  `json:"warnings,omitempty"`

	Panel  string `json:"-"`
	Panels []link `json:"-"`
}

type field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func fieldsOf(header *warc.Header) (fields []field) {
	for name, value := range header.All() {
		fields = append(fields, field{name, value})
	}
	return fields
}

func (s *server) showPage(ctx context.Context, c *call) (*pageView, error) {
	view := new(pageView)
	if err := cmp.Or(c.checkQuery(), view.choosePanel(c)); err != nil {
		return nil, err
	}
	h, err := s.findHistory(ctx, c)
	if err != nil {
		return nil, err
	}
	view.takeHistory(h)
	err = s.useRecord(ctx, h, func(header *warc.Header, p *page.Page) error {
		view.takeRecord(header, p)
		if c.dir.isCrawl {
			view.takeContent(p)
		}
		return nil
	})
	if err != nil {
		view.NoRecord = problemOf(err)
	} else if view.NoHTML == nil {
		view.HTML = c.Link("html", view.params()...)
	}
	c.Title = cmp.Or(view.Title, view.URL, "Page")
	return view, nil
}

func (v *pageView) choosePanel(c *call) error {
	v.Panel = cmp.Or(c.Param("show"), "text")
	for _, panel := range panels {
		name := strings.ToLower(panel.Label)
		v.Panels = append(v.Panels, link{panel.Label, c.With("show", name), name == v.Panel})
	}
	if !slices.ContainsFunc(v.Panels, func(l link) bool { return l.IsCurrent }) {
		return badParameter("show", "A page has no such part", errors.New("show must be text, html, headers or captures"))
	}
	return nil
}

func (v *pageView) takeHistory(h *history) {
	v.capture = *h.current()
	v.Text = h.text
	v.Warnings = h.warnings
	h.current().IsCurrent = true
	from := max(min(h.chosen-maxCaptures/2, len(h.captures)-maxCaptures), 0)
	v.Captures = h.captures[from:min(from+maxCaptures, len(h.captures))]
	v.CaptureCount = int64(len(h.captures))
}

func (v *pageView) takeRecord(header *warc.Header, p *page.Page) {
	v.WARCHeader = fieldsOf(header)
	v.HTTPHeader = fieldsOf(p.Header())
	v.IsRevisit = warc.Type(header.Get("WARC-Type")) == warc.TypeRevisit
	v.Status = p.Status()
	v.MediaType = p.MediaType()
	v.IsTruncated = p.Truncated()
	v.NoHTML = whyNoHTML(p)
	v.Charset, _ = p.Charset() // Whatever needs the body says what is wrong with it.
}

// takeContent finds what a full-text index would have stored.
func (v *pageView) takeContent(p *page.Page) {
	text, err := p.Text()
	if err != nil {
		v.Warnings = append(v.Warnings, "the body cannot be decoded: "+account.WithFlags(err))
		return
	}
	v.Text, v.IsTextCut = cut(text, fulltext.MaxText)
	title, _ := p.Title() // The body has been decoded.
	v.Title, _ = cut(title, maxCell)
}

// whyNoHTML returns nil for a page that may be rendered.
func whyNoHTML(p *page.Page) *problem {
	var reason string
	switch {
	case p.Kind() != page.WARC:
		reason = fmt.Sprintf("The record is in a %s file, which does not keep it. Index the WARC files to see it.", p.Kind())
	case p.Type() == warc.TypeRevisit:
		reason = "This is a revisit, whose content is in an earlier capture. Serve the crawl that has that one too."
	case !p.IsHTML():
		reason = fmt.Sprintf("Only HTML is shown, and this is something else, sent as %.100s.", cmp.Or(p.MediaType(), "no type"))
	default:
		return nil
	}
	return newProblem(http.StatusNotFound, "no-html", "There is no HTML to show", "%s", reason)
}

// Timeline returns where each of the Captures lies between the first and the last, in percent.
func (v *pageView) Timeline() (marks []mark) {
	first, last := v.Captures[0].Date, v.Captures[len(v.Captures)-1].Date
	if first.IsZero() || !last.After(first) {
		return nil
	}
	for _, listed := range v.Captures {
		marks = append(marks, mark{listed, 100 * listed.Date.Sub(first).Seconds() / last.Sub(first).Seconds()})
	}
	return marks
}

// Latest is the last of the Captures.
func (v *pageView) Latest() capture { return v.Captures[len(v.Captures)-1] }

type mark struct {
	capture
	X float64
}
