package match

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/page"
)

// ReadPatterns returns the patterns of a file, one to a line. A line that
// starts with # is a comment, and \# starts a pattern with that sign.
func ReadPatterns(name string, data []byte) (patterns []string, err error) {
	for line, err := range userlist.Lines(name, bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(line.Text, `\#`) {
			line.Text = line.Text[1:]
		}
		patterns = append(patterns, line.Text)
	}
	if len(patterns) == 0 {
		return nil, fmt.Errorf("%s has no patterns", name)
	}
	return patterns, nil
}

// Part is a part of a page that can be searched.
type Part struct {
	Name string
	Need page.Need
	// OfText says that only HTML and plain text have this part.
	OfText bool
	// View calls use with the part, which is valid until use returns. The buffer
	// is memory that the caller keeps from page to page.
	View func(p *page.Page, buffer *[]byte, use func([]byte)) error
}

var parts = []Part{
	{"html", page.HTML, true, viewSource},
	{"text", page.Text, true, viewText},
	{"headers", page.Headers, false, viewHeaders},
	{"url", 0, false, viewURL},
	{"body", page.Body, false, viewBody},
}

func viewSource(p *page.Page, buffer *[]byte, use func([]byte)) error {
	if p.IsText() {
		return viewText(p, buffer, use)
	}
	return p.ViewHTML(use)
}

func viewText(p *page.Page, buffer *[]byte, use func([]byte)) error {
	text, err := p.AppendText((*buffer)[:0])
	if err != nil {
		return err
	}
	*buffer = text
	use(text)
	return nil
}

func viewHeaders(p *page.Page, buffer *[]byte, use func([]byte)) error {
	lines := (*buffer)[:0]
	for name, value := range p.Header().All() {
		lines = append(lines, name...)
		lines = append(lines, ": "...)
		lines = append(lines, value...)
		lines = append(lines, '\n')
	}
	*buffer = lines
	use(bytes.TrimSuffix(lines, []byte("\n")))
	return nil
}

func viewURL(p *page.Page, _ *[]byte, use func([]byte)) error {
	use([]byte(p.URL()))
	return nil
}

func viewBody(p *page.Page, _ *[]byte, use func([]byte)) error {
	body, err := p.Body()
	if err != nil {
		return err
	}
	use(body)
	return nil
}

// PartNamed looks a part up.
func PartNamed(name string) (Part, error) {
	for _, part := range parts {
		if part.Name == name {
			return part, nil
		}
	}
	return Part{}, fmt.Errorf("%q is not html, text, headers, url or body", name)
}
