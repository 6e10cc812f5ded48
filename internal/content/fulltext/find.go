package fulltext

import (
	"context"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"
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

// A segment has the statements that read one FTS5 table.
type segment struct{ index, data *sqlite3.Stmt }

func (s *segment) statements(table string) []statement {
	return []statement{
		{&s.index, `SELECT pgno >> 1 FROM ` + table + `_idx WHERE segid = 1 AND term <= ? ORDER BY term DESC LIMIT 1`},
		{&s.data, `SELECT block FROM ` + table + `_data WHERE id = ?`},
	}
}

func (s *segment) open(token string) (*cursor, error) {
	term := append([]byte{mainIndex}, token...)
	if err := s.index.BindBlob(1, term); err != nil {
		return nil, err
	}
	leaf := 0
	if s.index.Step() {
		leaf = s.index.ColumnInt(0)
	}
	if err := s.index.Reset(); err != nil {
		return nil, err
	}
	c := &cursor{load: s.leaf}
	c.seek(leaf, term)
	return c, c.err
}

func (s *segment) leaf(number int, buffer []byte) ([]byte, error) {
	if err := s.data.BindInt64(1, segmentRecords+int64(number)); err != nil {
		return nil, err
	}
	if s.data.Step() {
		buffer = s.data.ColumnBlob(0, buffer)
	}
	return buffer, errors.Join(s.data.Err(), s.data.Reset())
}

func (s *segment) close() error { return errors.Join(s.index.Close(), s.data.Close()) }

// Find visits the pages that have a phrase themselves, and then those that have it in
// anchor text, each in the order of their numbers. So a page may come twice.
func (r *Reader) Find(ctx context.Context, phrase Phrase, v Visitor) error {
	r.db.SetInterrupt(ctx)
	err := r.findIn(&r.words, phrase, v)
	if err == nil && r.Totals.Anchored > 0 {
		err = r.findIn(&r.anchors, phrase, v)
	}
	return r.explain(ctx, err)
}

func (r *Reader) findIn(s *segment, phrase Phrase, v Visitor) (err error) {
	var m phraseMatcher
	for _, token := range phrase.Tokens() {
		c, err := s.open(token)
		if err != nil {
			return err
		}
		if !c.next() {
			return c.err
		}
		m.cursors = append(m.cursors, c)
	}
	first := m.cursors[0]
	for more := true; more && m.align(); more = first.next() {
		if first.id >= r.Totals.Pages {
			return fmt.Errorf("%w: it lacks page %d", ErrDamaged, first.id)
		}
		if m.matches() && v.Found(first.id) {
			v.Counted(first.id, m.counts(s == &r.anchors))
		}
	}
	for _, c := range m.cursors {
		err = errors.Join(err, c.err)
	}
	return err
}

// A phraseMatcher has a cursor for each token.
type phraseMatcher struct {
	cursors []*cursor
	// starts are the spots at which the phrase begins in the page in hand.
	starts, spots []int64
}

// align moves on to a page that has every token, and reports whether there is one.
func (m *phraseMatcher) align() bool {
	id := m.cursors[0].id
	for agreed, i := 0, 0; agreed < len(m.cursors); i = (i + 1) % len(m.cursors) {
		c := m.cursors[i]
		for c.id < id {
			if !c.next() {
				return false
			}
		}
		if c.id > id {
			id = c.id
			agreed = 0
		}
		agreed++
	}
	return true
}

// matches reports whether the tokens follow each other. For a single one it reads nothing.
func (m *phraseMatcher) matches() bool {
	if len(m.cursors) == 1 {
		return true
	}
	m.starts = appendSpots(m.starts[:0], m.cursors[0].positions)
	for distance := 1; distance < len(m.cursors) && len(m.starts) > 0; distance++ {
		m.spots = appendSpots(m.spots[:0], m.cursors[distance].positions)
		m.starts = keepFollowed(m.starts, m.spots, int64(distance))
	}
	return len(m.starts) > 0
}

func keepFollowed(starts, spots []int64, distance int64) []int64 {
	kept := starts[:0]
	for _, start := range starts {
		for len(spots) > 0 && spots[0] < start+distance {
			spots = spots[1:]
		}
		if len(spots) > 0 && spots[0] == start+distance {
			kept = append(kept, start)
		}
	}
	return kept
}

// counts follows matches.
func (m *phraseMatcher) counts(areAnchors bool) (counts Counts) {
	if len(m.cursors) == 1 {
		m.starts = appendSpots(m.starts[:0], m.cursors[0].positions)
	}
	if areAnchors {
		return Counts{Anchors: len(m.starts)}
	}
	// The text comes first, and has most.
	inText := len(m.starts)
	for ; inText > 0 && m.starts[inText-1]>>columnShift != textColumn; inText-- {
		switch m.starts[inText-1] >> columnShift {
		case titleColumn:
			counts.Title++
		case urlColumn:
			counts.URL++
		}
	}
	counts.Text = inText
	return counts
}
