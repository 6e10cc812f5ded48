package fulltext

import (
	"context"
	"fmt"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

// Counts say how often a page has a phrase, by where it stands.
type Counts struct{ Text, Title, URL, Anchors int }

// A Visitor is told of the pages that have a phrase.
type Visitor struct {
	// Found reports whether the Counts of a page are wanted, which are most of the work.
	Found func(id int) bool
	// Counted then gets them.
	Counted func(id int, counts Counts)
}

// Find visits the pages that have a phrase themselves, and then those that have it in
// anchor text, each in the order of their numbers. So a page may come twice.
func (r *Reader) Find(ctx context.Context, phrase Phrase, v Visitor) error {
	r.db.SetInterrupt(ctx)
	err := r.findIn(r.words, phrase, v)
	if err == nil && r.anchored != nil {
		err = r.findIn(r.anchored, phrase, v)
	}
	return r.explain(ctx, err)
}

func (r *Reader) findIn(s *sqlite3.Stmt, phrase Phrase, v Visitor) error {
	r.visit = func(match fts5.Context) error {
		id := int(match.RowID())
		if id < 0 || id >= r.Totals.Pages {
			return fmt.Errorf("%w: it lacks page %d", ErrDamaged, id)
		}
		if !v.Found(id) {
			return nil
		}
		counts, err := countsOf(match)
		if s == r.anchored {
			counts = Counts{Anchors: counts.Text}
		}
		v.Counted(id, counts)
		return err
	}
	// No token has a quote.
	if err := s.BindText(1, `"`+string(phrase)+`"`); err != nil {
		return err
	}
	return s.Exec()
}

func countsOf(match fts5.Context) (counts Counts, err error) {
	places, err := match.PhraseIter(0)
	if err != nil {
		return counts, err
	}
	for column := range places {
		switch column {
		case textColumn:
			counts.Text++
		case titleColumn:
			counts.Title++
		case urlColumn:
			counts.URL++
		}
	}
	return counts, nil
}
