package search

import (
	"cmp"
	"context"

	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/input/filter"
)

// A Query says which documents are wanted.
type Query struct {
	// Text has words, "phrases", OR, -word and site:. Any text is valid. An empty one
	// matches every document, and one with only punctuation none.
	Text string
	// Filter is for rows with [FilterColumns], as [CompileFilter] makes it. It may be nil.
	Filter *filter.Filter
	// Ranks, if set, are blended into the scores.
	Ranks *Ranks
	// Offset hits are passed over. A Limit of 0 gives all the rest.
	Offset, Limit int
	// NoSnippets saves reading the texts.
	NoSnippets bool
}

// A Hit is a document that matches.
type Hit struct {
	Document
	Score   float64
	Snippet Snippet
}

// Results are one page of hits, the best first. Equal scores are in the order of their URLs.
type Results struct {
	// Total counts the hits before Offset and Limit.
	Total int64
	Hits  []Hit
}

// Search returns the hits from q.Offset on.
func (x *Index) Search(ctx context.Context, q Query) (results Results, err error) {
	results.Total, err = x.Each(ctx, q, func(h Hit) error {
		results.Hits = append(results.Hits, h)
		return nil
	})
	return results, err
}

// Each is Search for any number of hits, which it does not hold.
func (x *Index) Each(ctx context.Context, q Query, take func(Hit) error) (total int64, err error) {
	c := parse(q.Text)
	found := make([]*matches, len(x.parts))
	err = x.eachPart(ctx, func(ctx context.Context, i int, r *fulltext.Reader) (err error) {
		if found[i], err = c.match(ctx, r); err != nil {
			return err
		}
		return applyFilter(ctx, r, q.Filter, found[i].pages)
	})
	if err != nil {
		return 0, err
	}
	for _, m := range found {
		total += int64(m.pages.count())
	}
	scorer := newScorer(x.totals, len(c.phrases), found)
	rankings := make([]*ranking, len(x.parts))
	err = x.eachPart(ctx, func(ctx context.Context, i int, r *fulltext.Reader) error {
		best, err := q.rank(ctx, r, scorer, found[i])
		rankings[i] = &ranking{part: x.parts[i], best: best}
		found[i] = nil
		return err
	})
	if err != nil {
		return 0, err
	}
	return total, x.deliver(ctx, &q, newHighlighter(c.phrases, scorer.rarities), rankings, take)
}

// A scored is a page of a part with its score.
type scored struct {
	id    int
	score float64
}

// rank returns those pages of a part that can be among the hits, the best first.
func (q *Query) rank(ctx context.Context, r *fulltext.Reader, s scorer, m *matches) ([]scored, error) {
	count := m.pages.count()
	if count == 0 {
		return nil, nil
	}
	lengths, err := r.Lengths(ctx)
	if err != nil {
		return nil, err
	}
	scores := s.scores(m, lengths)
	best := shortlist{size: count}
	if offset := max(q.Offset, 0); q.Limit > 0 && q.Limit < count-offset {
		best.size = offset + q.Limit
	}
	for id := range m.pages.all() {
		if q.Ranks != nil {
			page, err := r.Page(ctx, id)
			if err != nil {
				return nil, err
			}
			// Without a word to score, the ranks alone give the order.
			scores[id] = cmp.Or(scores[id], 1) * q.Ranks.factor(page.URL)
		}
		best.offer(scored{id, scores[id]})
	}
	best.trim()
	return best.pages, nil
}
