package child

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/warcmill/warcmill/jobs/internal/target"
	"github.com/warcmill/warcmill/page"
)

// request is a page as the child sees it, apart from seq and more. A part that is
// sent is never absent or null, however empty.
type request struct {
	ID        string                     `json:"id"`
	URL       string                     `json:"url"`
	Date      *time.Time                 `json:"date"`
	Status    *int                       `json:"status,omitzero"`
	MediaType *string                    `json:"mime,omitzero"`
	IP        *string                    `json:"ip,omitzero"`
	Headers   map[string]string          `json:"headers,omitzero"`
	Languages []string                   `json:"languages,omitzero"`
	Title     *string                    `json:"title,omitzero"`
	Text      *string                    `json:"text,omitzero"`
	Main      *string                    `json:"main,omitzero"`
	Markdown  *string                    `json:"markdown,omitzero"`
	HTML      *string                    `json:"html,omitzero"`
	Body      []byte                     `json:"body,omitzero"`
	Links     []link                     `json:"links,omitzero"`
	Row       map[string]json.RawMessage `json:"row,omitzero"`
}

type link struct {
	Target  string `json:"target"`
	Text    string `json:"text"`
	Rel     string `json:"rel"`
	Element string `json:"element"`
}

// needs holds what pages must serve for each value of --send.
var needs = map[string]page.Need{
	"url": 0, "row": 0, "headers": page.Headers, "links": page.Links, "title": page.Title,
	"text": page.Text, "main": page.Text | page.HTML, "markdown": page.HTML,
	"html": page.HTML, "body": page.Body, "languages": page.Language,
}

// fill adds the part of a page that a value of --send names.
func (r *request) fill(part string, p *page.Page) (err error) {
	switch part {
	case "headers":
		r.fillHeaders(p)
	case "links":
		err = r.fillLinks(p)
	case "title":
		r.Title, err = present(p.Title())
	case "text":
		r.Text, err = present(p.Text())
	case "main":
		r.Main, err = present(p.MainText())
	case "markdown":
		r.Markdown, err = present(p.Markdown(&page.MarkdownOptions{Main: true}))
	case "html":
		r.HTML, err = present(p.HTML())
	case "body":
		r.Body, err = nonNil(p.Body())
	case "languages":
		r.Languages, err = nonNil(p.Languages())
	}
	return err
}

func present(text string, err error) (*string, error) { return &text, err }

func nonNil[E any](list []E, err error) ([]E, error) { return append([]E{}, list...), err }

func (r *request) fillHeaders(p *page.Page) {
	r.Status, r.MediaType, r.IP, r.Headers = new(p.Status()), new(p.MediaType()), new(p.IP()), map[string]string{}
	values := map[string][]string{}
	for name, value := range p.Header().All() {
		name = strings.ToLower(name)
		values[name] = append(values[name], value)
	}
	for name, all := range values {
		r.Headers[name] = strings.Join(all, ", ")
	}
}

// maxTargets bounds the URLs of one request, which both processes hold several times.
const maxTargets = 32 << 20

func (r *request) fillLinks(p *page.Page) error {
	links, err := p.Links()
	r.Links = make([]link, 0, len(links))
	targets, size := target.Of(links), 0
	for _, l := range links {
		url, err := targets.URL(&l)
		if err != nil {
			return err
		}
		size += len(url)
		if size > maxTargets {
			return fmt.Errorf("the page's resolved links exceed the limit of %d MiB", maxTargets>>20)
		}
		if url != "" {
			r.Links = append(r.Links, link{url, l.Text, l.Rel, l.Element})
		}
	}
	return err
}

// encodeRequest returns the page's line without its opening brace, since the fields that
// come first depend on the script that gets it.
func (p *Program) encodeRequest(pg *page.Page) ([]byte, error) {
	r := request{ID: pg.ID(), URL: pg.URL()}
	if date := pg.Date(); !date.IsZero() || pg.Kind() != page.Row {
		r.Date = &date
	}
	for _, part := range p.Send {
		if err := r.fill(part, pg); err != nil {
			return nil, err
		}
	}
	if p.row != nil {
		if err := r.fillRow(p.row, pg); err != nil {
			return nil, err
		}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&r); err != nil {
		return nil, err
	}
	return line.Bytes()[1:], nil
}
