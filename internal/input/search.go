package input

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/lookup"
)

// maxBadLines are named, and the others only counted.
const maxBadLines = 10

// Search is one answering of a query, which accounts for every part of the index.
type Search struct {
	*Env
	Query lookup.Query
	// BadLines were passed over. UnjudgedOrphans are revisits that are in the answer only
	// because their originals, by which the filter would judge them, were not found.
	BadLines, UnjudgedOrphans int64
	// FirstFault is the first part or line of the index that was passed over.
	FirstFault error

	rows  atomic.Int64
	holes int64
	// Of the rows, unjudged lack what the filter asks for, and orphans an original.
	unjudged, orphans int64
	firstOrphan       string
}

// Rows counts those that were found so far.
func (s *Search) Rows() int64 { return s.rows.Load() }

// Each gives use the rows. An incomplete answer is an error.
func (s *Search) Each(ctx context.Context, use func(*lookup.Row) error) error {
	rows, err := s.Finder.Find(ctx, s.Query)
	if err != nil {
		return err
	}
	defer s.Track(func() account.Progress {
		return account.Progress{Activity: "searching", Detail: account.Count(s.rows.Load(), "capture")}
	})()
	if err := s.Take(rows, use); err != nil {
		return err
	}
	return s.nameDoubts()
}

// Take is Each for rows that were found already. It does not name those that are in doubt.
func (s *Search) Take(rows lookup.Rows, use func(*lookup.Row) error) (err error) {
	var row lookup.Row // One serves for all, since use makes it escape.
	for row, err = range rows {
		if err == nil {
			s.count(&row)
			err = use(&row)
		} else {
			err = s.passOver(err)
		}
		if err != nil {
			return err
		}
	}
	if s.holes > 0 {
		return fmt.Errorf("the answer is incomplete: %s found, but %s of the index could not be read",
			account.Count(s.rows.Load(), "capture"), account.Count(s.holes, "part"))
	}
	return nil
}

func (s *Search) count(row *lookup.Row) {
	s.rows.Add(1)
	switch {
	case row.IsOrphan() && !s.Query.TakesRawRevisits():
		s.orphans++
		s.firstOrphan = cmp.Or(s.firstOrphan, row.URL)
		if row.IsUnjudged {
			s.UnjudgedOrphans++
		}
	case row.IsUnjudged:
		s.unjudged++
	}
}

// nameDoubts says which of the rows may not be what was asked for.
func (s *Search) nameDoubts() error {
	if s.unjudged > 0 {
		s.Warn(fmt.Errorf("the index has no status or media type for %s, which the filters have let pass; fetch and run judge their records",
			account.Count(s.unjudged, "capture")))
	}
	if s.orphans == 0 {
		return nil
	}
	lack := account.Errorf("no original was found for %s, such as that of %.200q; add the {index} or {crawl} that has it, or take revisits as they are listed with {raw-revisits}",
		account.Count(s.orphans, "revisit"), s.firstOrphan)
	if s.Strict && s.UnjudgedOrphans > 0 {
		return account.Errorf("%w ({strict})", lack)
	}
	s.Warn(lack)
	return nil
}

// passOver returns an error that is to end the search.
func (s *Search) passOver(err error) error {
	switch {
	case !lookup.IsHole(err) && !lookup.IsBadLine(err):
		return err
	case s.Strict:
		return account.Errorf("%w ({strict})", err)
	}
	s.FirstFault = cmp.Or(s.FirstFault, err)
	if lookup.IsHole(err) {
		s.holes++
		s.Warn(err)
		return nil
	}
	s.BadLines++
	if s.BadLines <= maxBadLines {
		s.Warn(err)
	}
	return nil
}
