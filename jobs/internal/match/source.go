package match

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/warcmill/warcmill/internal/lend"
	"github.com/warcmill/warcmill/internal/userlist"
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
	// Read returns the part, valid as long as the page.
	Read func(*page.Page) ([]byte, error)
}

var parts = []Part{
	{"html", page.HTML, true, func(p *page.Page) ([]byte, error) {
		if p.IsText() {
			return lend.Text(p)
		}
		return lend.HTML(p)
	}},
	{"text", page.Text, true, func(p *page.Page) ([]byte, error) { return lend.Text(p) }},
	{"headers", page.Headers, false, func(p *page.Page) ([]byte, error) {
		lines := make([]byte, 0, 1024)
		for name, value := range p.Header().All() {
			lines = append(append(append(append(lines, name...), ": "...), value...), '\n')
		}
		return bytes.TrimSuffix(lines, []byte("\n")), nil
	}},
	{"url", 0, false, func(p *page.Page) ([]byte, error) { return []byte(p.URL()), nil }},
	{"body", page.Body, false, (*page.Page).Body},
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
