package search

import (
	"context"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/fulltext"
)

// matches is what one part has for a condition.
type matches struct {
	pages pageSet
	// phrases go with those of the condition.
	phrases []occurrences
}

// occurrences are those of a phrase in a part.
type occurrences struct {
	// pages counts all that have it.
	pages int
	// postings cover at least the pages that match.
	postings []posting
	known    bool
}

// A posting says how often a page has a phrase. A page may have two, which add up.
type posting struct {
	id uint32
	// text counts, and names is the weight of the title, the URL and anchor text.
	text, names float32
}

// match looks up each term by itself. Only so are a phrase's pages counted in all parts, as BM25 needs.
func (c *condition) match(ctx context.Context, r *fulltext.Reader) (*matches, error) {
	m := &matches{pages: everyPage(r.Totals.Pages), phrases: make([]occurrences, len(c.phrases))}
	for _, terms := range c.clauses {
		holds := newPageSet(r.Totals.Pages)
		for _, t := range terms {
			found, err := m.find(ctx, r, c, t)
			if err != nil {
				return nil, err
			}
			holds.addFrom(m.pages, found, t.negated)
		}
		m.pages = holds
	}
	return m, nil
}

// find returns a set that is right for the pages which are left.
func (m *matches) find(ctx context.Context, r *fulltext.Reader, c *condition, t term) (pageSet, error) {
	at, isScored := slices.BinarySearch(c.phrases, t.phrase)
	if isScored && !m.phrases[at].known {
		return m.count(ctx, r, t.phrase, &m.phrases[at])
	}
	if m.pages.count() == 0 {
		return m.pages, nil
	}
	found, err := pagesWith(ctx, r, t.phrase)
	if err != nil || t.path == "" {
		return found, err
	}
	for id := range found.all() {
		page, err := r.Page(ctx, id)
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(pathOf(page.URL), t.path) {
			found.remove(id)
		}
	}
	return found, nil
}

func (m *matches) count(ctx context.Context, r *fulltext.Reader, phrase fulltext.Phrase, o *occurrences) (pageSet, error) {
	found := newPageSet(r.Totals.Pages)
	err := r.Find(ctx, phrase, fulltext.Visitor{
		Found: func(id int) bool {
			found.add(id)
			return m.pages.has(id)
		},
		Counted: func(id int, counts fulltext.Counts) {
			o.postings = append(o.postings, posting{uint32(id), float32(counts.Text), weightOfNames(counts)})
		},
	})
	o.pages = found.count()
	o.known = true
	return found, err
}

func pagesWith(ctx context.Context, r *fulltext.Reader, phrase fulltext.Phrase) (pageSet, error) {
	found := newPageSet(r.Totals.Pages)
	return found, r.Find(ctx, phrase, fulltext.Visitor{Found: func(id int) bool {
		found.add(id)
		return false
	}})
}
