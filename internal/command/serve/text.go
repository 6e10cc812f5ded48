package serve

import (
	"html/template"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/search"
	"github.com/warcmill/warcmill/internal/safetext"
)

// Templates escape markup. These functions add control characters and length.
func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"short":    func(characters int, text string) string { return safetext.Short(text, characters) },
		"line":     safetext.Line,
		"lines":    safeLines,
		"isWebURL": isWebURL,
		"comma":    humanize.Comma,
		"count":    account.Count,
		"bytes":    account.Bytes,
		"day":      func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"moment":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
	}
}

// safeLines is safetext.Line for text whose newlines and tabs stay.
func safeLines(text string) string {
	var safe strings.Builder
	w := safetext.NewWriter(&safe)
	_, _ = io.WriteString(w, strings.ReplaceAll(text, "\r\n", "\n")) // A Builder does not fail.
	_ = w.Close()
	return safe.String()
}

var webURL = regexp.MustCompile(`^(?i)https?://[^\s/\\]\S*$`)

// isWebURL reports whether crawled text may become a link.
func isWebURL(text string) bool { return len(text) <= maxLinkedURL && webURL.MatchString(text) }

// A stretch is a piece of a text, which either matches the query or does not.
type stretch struct {
	Text    string `json:"text"`
	IsMatch bool   `json:"match,omitempty"`
}

func stretches(text string, matches []search.Range) []stretch {
	pieces := []stretch{}
	at := 0
	for _, m := range matches {
		if at < m.Start {
			pieces = append(pieces, stretch{Text: text[at:m.Start]})
		}
		pieces = append(pieces, stretch{text[m.Start:m.End], true})
		at = m.End
	}
	if at < len(text) {
		pieces = append(pieces, stretch{Text: text[at:]})
	}
	return pieces
}

// Marked returns a text with the matches of the call's query.
func (c *call) Marked(text string) []stretch {
	return stretches(text, search.Matches(c.Param("q"), text))
}

// cut returns the first so many characters of text, and whether there are more.
func cut(text string, characters int) (start string, isCut bool) {
	for at := range text {
		if characters == 0 {
			return text[:at], true
		}
		characters--
	}
	return text, false
}

func messagesOf(warnings []error) (messages []string) {
	for _, warning := range warnings {
		messages = append(messages, account.WithFlags(warning))
	}
	return messages
}
