// Package pagemeta finds what a page says of itself: its date, authors, description,
// site and licence. docs/reference/metadata.md states the rules.
package pagemeta

import (
	"html"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/jsonld"
)

// The longest values, in bytes.
const (
	maxDescription = 2000
	maxValue       = 500
)

// Source is a capture.
type Source struct {
	HTML     []byte // in UTF-8, or nil
	URL      string
	Captured time.Time // zero if unknown
	Links    []string  // the values of the header Link
}

// Facts are the fields of page.About.
type Facts struct{ Published, Author, Description, SiteName, License string }

// An Extractor holds the memory that is reused from page to page. The zero value is
// ready. It serves one goroutine at a time.
type Extractor struct {
	scan    htmlscan.Scanner
	json    jsonld.Finder
	scratch []byte

	source   Source
	stated   statements
	calendar calendar
	body     body
}

// Read returns the facts of a page.
func (e *Extractor) Read(source Source) Facts {
	e.source = source
	e.scan.KeepIndex()
	defer e.release()
	e.readStatements()
	e.calendar.reset(source, e.stated.language)
	facts := Facts{Description: e.stated.best(description), SiteName: e.stated.best(siteName)}
	facts.Author = strings.Join(e.authors(), "; ")
	facts.License = e.license()
	facts.Published = e.published().String() // last, since it can do with whatever text was read
	return facts
}

func (e *Extractor) release() {
	e.scan.DropIndex()
	e.source, e.body.reach = Source{}, 0
}

// visible returns the page's text, as far as reach bytes after its first <h1> or further.
func (e *Extractor) visible(reach int) *body {
	if e.body.reach < reach {
		e.scan.Reset(e.source.HTML)
		e.body.read(&e.scan, e.source.URL, reach)
		e.body.findHeadline(e.stated.values[title][:], e.stated.best(siteName))
	}
	return &e.body
}

// mayBeWork reports whether the dates and names in the text can be the page's own.
// On a home page they are of its teasers, and on a product's page of its reviews.
func (e *Extractor) mayBeWork() bool {
	_, address, _ := strings.Cut(e.source.URL, "://")
	_, path, _ := strings.Cut(address, "/")
	return path != "" && (e.stated.isArticle || !e.stated.isCatalog)
}

// tidy collapses whitespace, decodes the references of text that was escaped twice,
// and cuts the result to limit bytes.
func tidy(text string, limit int) string {
	text = html.UnescapeString(clip(text, 4*limit))
	return strings.TrimSpace(clip(string(extract.CollapseSpace(nil, []byte(text))), limit))
}

// clip cuts text to at most limit bytes, between characters.
func clip[T ~string | ~[]byte](text T, limit int) T {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// wordSet holds words in lower case.
type wordSet map[string]bool

func newWordSet(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// phrases are sought anywhere in text that is in lower case.
type phrases []string

func newPhrases(list string) phrases {
	return strings.Split(strings.NewReplacer("\n", "", "\t", "").Replace(list), "|")
}

// lastEnd returns the end of the last phrase in text, or -1.
func (p phrases) lastEnd(text string) int {
	end := -1
	for _, phrase := range p {
		if i := strings.LastIndex(text, phrase); i >= 0 {
			end = max(end, i+len(phrase))
		}
	}
	return end
}

func (p phrases) occurIn(text string) bool { return p.lastEnd(text) >= 0 }
