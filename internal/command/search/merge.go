package search

import (
	"context"
	"slices"

	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/ordered"
)

// batchSize is how many hits are read at once.
const batchSize = 256

// A ranking holds the hits of a part that have not been taken yet.
type ranking struct {
	part *part
	best []scored
	// key is that of the first, once a tie has called for it.
	key    string
	hasKey bool
}

func (r *ranking) loadKey(ctx context.Context) error {
	if r.hasKey {
		return nil
	}
	return r.part.use(ctx, func(reader *fulltext.Reader) error {
		page, err := reader.Page(ctx, r.best[0].id)
		r.key = fulltext.Key(page.URL)
		r.hasKey = true
		return err
	})
}

// leader returns the ranking with the best hit, or nil. Ties go by key, as they do within a part.
func leader(ctx context.Context, rankings []*ranking) (first *ranking, err error) {
	for _, r := range rankings {
		if len(r.best) > 0 && (first == nil || r.best[0].score > first.best[0].score) {
			first = r
		}
	}
	for _, r := range rankings {
		if len(r.best) == 0 || r == first || r.best[0].score != first.best[0].score {
			continue
		}
		if err := first.loadKey(ctx); err != nil {
			return nil, err
		}
		if err := r.loadKey(ctx); err != nil {
			return nil, err
		}
		if r.key < first.key {
			first = r
		}
	}
	return first, nil
}

// A pick is a hit that is yet to be read.
type pick struct {
	part *part
	scored
}

// deliver merges the rankings, and reads the hits that q asks for.
func (x *Index) deliver(ctx context.Context, q *Query, h *highlighter, rankings []*ranking, take func(Hit) error) error {
	rankings = slices.DeleteFunc(rankings, func(r *ranking) bool { return len(r.best) == 0 })
	var batch []pick
	for place := -max(q.Offset, 0); q.Limit <= 0 || place < q.Limit; place++ {
		r, err := leader(ctx, rankings)
		if err != nil {
			return err
		}
		if r == nil {
			break
		}
		if place >= 0 {
			batch = append(batch, pick{r.part, r.best[0]})
		}
		r.best = r.best[1:]
		r.hasKey = false
		if len(batch) == batchSize {
			if err := x.read(ctx, q, h, batch, take); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return x.read(ctx, q, h, batch, take)
}

func (x *Index) read(ctx context.Context, q *Query, h *highlighter, batch []pick, take func(Hit) error) error {
	hits := make([]Hit, len(batch))
	err := ordered.Each(ctx, x.workers, len(batch), func(ctx context.Context, _, i int) error {
		p := batch[i]
		hit := &hits[i]
		hit.Number = p.part.first + int64(p.id)
		hit.Score = p.score
		var text string
		err := p.part.use(ctx, func(r *fulltext.Reader) (err error) {
			hit.Page, err = r.Page(ctx, p.id)
			if err == nil && !q.NoSnippets {
				text, err = r.Text(ctx, p.id)
			}
			return err
		})
		hit.Snippet = h.snippet(text)
		return err
	})
	if err != nil {
		return err
	}
	for _, hit := range hits {
		if err := take(hit); err != nil {
			return err
		}
	}
	return nil
}
