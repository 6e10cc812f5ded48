package match

import (
	"bytes"
	"fmt"
	"strings"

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
	// Append appends the part to dst.
	Append func(p *page.Page, dst []byte) ([]byte, error)
}

var parts = []Part{
	{"html", page.HTML, true, appendSource},
	{"text", page.Text, true, (*page.Page).AppendText},
	{"headers", page.Headers, false, appendHeaders},
	{"url", 0, false, appendURL},
	{"body", page.Body, false, appendBody},
}

func appendSource(p *page.Page, dst []byte) ([]byte, error) {
	if p.IsText() {
		return p.AppendText(dst)
	}
	return p.AppendHTML(dst)
}

func appendHeaders(p *page.Page, dst []byte) ([]byte, error) {
	separator := ""
	for name, value := range p.Header().All() {
		dst = append(dst, separator...)
		dst = append(dst, name...)
		dst = append(dst, ": "...)
		dst = append(dst, value...)
		separator = "\n"
	}
	return dst, nil
}

func appendURL(p *page.Page, dst []byte) ([]byte, error) { return append(dst, p.URL()...), nil }

func appendBody(p *page.Page, dst []byte) ([]byte, error) {
	body, err := p.Body()
	return append(dst, body...), err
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
