package serve

import (
	"context"
	"net/http"

	"github.com/warcmill/warcmill/internal/command/serve/inert"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

type htmlView struct {
	Charset string `json:"charset"`
	// Source is as it was archived, but in UTF-8.
	Source string `json:"html"`

	inert []byte
}

// showHTML gives a browser the archived HTML only for the frame of a page.
func (s *server) showHTML(ctx context.Context, c *call) *reply {
	if use := c.request.Header.Get("Sec-Fetch-Dest"); !c.isAPI && use != "" && use != "iframe" {
		return redirect(c.Link("page", "id", c.Param("id"), "url", c.Param("url"), "time", c.Param("time"), "show", "html"))
	}
	view, err := attempt(ctx, c, s.findHTML, ofIndex, ofCrawl)
	if c.isAPI {
		return render(c, "", view, err)
	}
	r := &reply{status: http.StatusOK, mediaType: htmlType, header: map[string]string{"Content-Security-Policy": inert.Policy, "Vary": "Sec-Fetch-Dest"}}
	if err != nil {
		// A page of the app would refuse to be in a frame.
		p := problemOf(err)
		r.status = p.Status
		r.mediaType = textType
		r.body = []byte(safeLines(p.Title + ". " + p.Message + "\n" + p.Command))
		return r
	}
	r.body = view.inert
	return r
}

func (s *server) findHTML(ctx context.Context, c *call) (*htmlView, error) {
	h, err := s.findHistory(ctx, c)
	if err != nil {
		return nil, err
	}
	view := new(htmlView)
	return view, s.useRecord(ctx, h, func(_ *warc.Header, p *page.Page) (err error) {
		if why := whyNoHTML(p); why != nil {
			return why
		}
		if view.Charset, err = p.Charset(); err != nil {
			return err
		}
		if c.isAPI {
			view.Source, err = p.HTML()
			return err
		}
		document, err := p.Document()
		if err == nil {
			view.inert = inert.Render(document.Get(0))
		}
		return err
	})
}
