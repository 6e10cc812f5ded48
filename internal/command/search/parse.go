package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/input/userlist"
)

// A term is a word, a phrase or a site.
type term struct {
	phrase  fulltext.Phrase
	negated bool
	isSite  bool
	// path is what the URLs of a site must begin with, after the host.
	path string
}

func (t term) isScored() bool { return !t.negated && !t.isSite }

// A clause holds for a page if one of its terms does.
type clause []term

// A condition holds for a page if all of its clauses do.
type condition struct {
	clauses []clause
	// phrases are those of the scored terms, sorted and each once.
	phrases []fulltext.Phrase
}

// parse takes any text. An empty one holds for every page, and one without a term for none.
func parse(text string) (c condition) {
	text = strings.TrimSpace(text)
	if text == "" {
		return c
	}
	var afterOr bool
	for text != "" {
		var next item
		next, text = cutItem(text)
		if next == (item{text: "OR"}) && len(c.clauses) > 0 && text != "" {
			afterOr = true
			continue
		}
		t := next.term()
		switch {
		case t.phrase == "":
			continue
		case afterOr:
			last := &c.clauses[len(c.clauses)-1]
			*last = append(*last, t)
		default:
			c.clauses = append(c.clauses, clause{t})
		}
		afterOr = false
		if t.isScored() {
			c.phrases = append(c.phrases, t.phrase)
		}
	}
	if len(c.clauses) == 0 {
		c.clauses = []clause{nil}
	}
	c.simplify()
	return c
}

// simplify drops repeats. It puts first what is likely to leave the fewest pages, since
// occurrences are counted only in those that are left.
func (c *condition) simplify() {
	for i, terms := range c.clauses {
		slices.SortFunc(terms, compareTerms)
		c.clauses[i] = slices.Compact(terms)
	}
	slices.SortFunc(c.clauses, func(a, b clause) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), slices.CompareFunc(a, b, compareTerms))
	})
	c.clauses = slices.CompactFunc(c.clauses, slices.Equal)
	slices.Sort(c.phrases)
	c.phrases = slices.Compact(c.phrases)
}

func compareTerms(a, b term) int {
	return cmp.Or(cmp.Compare(a.kind(), b.kind()), cmp.Compare(len(b.phrase), len(a.phrase)), cmp.Compare(a.phrase, b.phrase), cmp.Compare(a.path, b.path))
}

func (t term) kind() (kind int) {
	if !t.isSite {
		kind++
	}
	if t.negated {
		kind += 2
	}
	return kind
}

// An item is what stands between spaces or quotes.
type item struct {
	text            string
	negated, quoted bool
}

func isQuote(r rune) bool { return strings.ContainsRune(`"“”„«»＂`, r) }

// cutItem takes a text without space at its ends, and returns the rest likewise.
func cutItem(text string) (it item, rest string) {
	text, it.negated = strings.CutPrefix(text, "-")
	ends := func(r rune) bool { return unicode.IsSpace(r) || isQuote(r) }
	if first, size := utf8.DecodeRuneInString(text); isQuote(first) {
		it.quoted = true
		text = text[size:]
		ends = isQuote
	}
	end := strings.IndexFunc(text, ends)
	if end < 0 {
		end = len(text)
	}
	it.text = text[:end]
	rest = text[end:]
	if it.quoted {
		_, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
	}
	return it, strings.TrimSpace(rest)
}

func (it item) term() term {
	const prefix = "site:"
	if !it.quoted && len(it.text) > len(prefix) && strings.EqualFold(it.text[:len(prefix)], prefix) {
		t := siteTerm(it.text[len(prefix):])
		t.negated = it.negated
		return t
	}
	// The index has URLs without their schemes, and a page that spells one out has the rest too.
	text := strings.TrimPrefix(strings.TrimPrefix(it.text, "https://"), "http://")
	return term{phrase: fulltext.PhraseOf(text), negated: it.negated}
}

// siteTerm takes a domain or the start of a URL. No page is on a site that is neither.
func siteTerm(site string) term {
	if _, rest, found := strings.Cut(site, "://"); found {
		site = rest
	}
	host, path, _ := strings.Cut(site, "/")
	if domain, err := userlist.Domain(host); err == nil {
		host = domain
	}
	t := term{phrase: fulltext.SitePhrase(host), isSite: true}
	if path = strings.TrimSuffix(path, "*"); path != "" {
		t.path = pathOf("http://host/" + path)
	}
	return t
}

// pathOf includes the query.
func pathOf(url string) string {
	_, path := weburl.Split(weburl.Canonical(weburl.Normalize(url)))
	return path
}
