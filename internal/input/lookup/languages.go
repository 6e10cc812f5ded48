package lookup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// An index has a capture's languages only where the crawler noted them, while a
// page falls back on the one that it declares. So that a filter on languages has
// one meaning, the rows of users' own indexes get theirs from the records, or
// else the lack is made known.

// filterOwn filters the rows of a user's index, if the filter needs languages.
func (s *querySearch) filterOwn(ctx context.Context, rows Rows) Rows {
	_, rest := s.filter.SplitLanguage()
	rows = filtered(rows, rest)
	if s.ReadLanguages {
		return s.filterByRecords(ctx, rows)
	}
	judge := Judge(s.filter)
	return keeping(rows, func(row *Row) (bool, error) {
		keep, err := judge(&row.Capture)
		isPage := row.Status/100 == 2 && strings.Contains(strings.ToLower(row.MediaType), "html")
		if keep || row.Languages != "" {
			s.judgedAny.Store(true)
		} else if isPage {
			s.unlabelled.Add(1)
		}
		return keep, err
	})
}

// namingUnlabelled warns of the pages that were dropped for want of a label. If
// no row could be judged, the empty answer is refused.
func (s *querySearch) namingUnlabelled(rows Rows) Rows {
	return func(yield func(Row, error) bool) {
		for row, err := range rows {
			if !yield(row, err) {
				return
			}
		}
		if s.unlabelled.Load() == 0 {
			return
		}
		lack := fmt.Errorf("the index has no languages for %s, which fetch and run judge by the language that they declare",
			account.Count(s.unlabelled.Load(), "matching page"))
		if s.judgedAny.Load() {
			s.Observer.Warn(fmt.Errorf("%w; they are left out here", lack))
		} else {
			yield(Row{}, account.Usage(lack))
		}
	}
}

// recordsAtOnce is enough to keep the connections busy.
const recordsAtOnce = 1000

func (s *querySearch) filterByRecords(ctx context.Context, rows Rows) Rows {
	judge := Judge(s.filter)
	return func(yield func(Row, error) bool) {
		var batch []Row
		flush := func() bool {
			err := s.readLanguages(ctx, batch)
			for i := 0; i < len(batch) && err == nil; i++ {
				var keep bool
				keep, err = judge(&batch[i].Capture)
				if (keep || batch[i].isDamaged) && !yield(batch[i], nil) {
					return false
				}
			}
			if err != nil {
				yield(Row{}, err)
			}
			batch = batch[:0]
			return err == nil
		}
		for row, err := range rows {
			if err == nil {
				batch = append(batch, row)
			} else if !yield(row, err) {
				return
			}
			if len(batch) == recordsAtOnce && !flush() {
				return
			}
		}
		flush()
	}
}

// readLanguages gives the rows without languages those of their pages.
func (s *querySearch) readLanguages(ctx context.Context, rows []Row) error {
	locate := s.Locator()
	rowsAt := map[records.Location][]int{}
	for i, row := range rows {
		if row.Languages == "" {
			location, err := locate(row)
			if err != nil {
				return err
			}
			rowsAt[location] = append(rowsAt[location], i)
		}
	}
	locations := slices.SortedFunc(maps.Keys(rowsAt), records.Compare)
	pages := records.NewPageReader(page.Language)
	for stored := range s.Fetcher.Stored(ctx, locations) {
		var codes []string
		p, err := pages.Page(ctx, stored)
		if err != nil && !records.IsBadRecord(err) {
			return fmt.Errorf("the index has no language for %s, and its record cannot be read: %w", stored.URL, err)
		}
		if p != nil {
			codes, err = p.Languages()
		}
		for _, i := range rowsAt[locations[stored.Index]] {
			rows[i].Languages = strings.Join(codes, ",")
			rows[i].isDamaged = err != nil && !errors.Is(err, warc.ErrTooLarge)
		}
	}
	return ctx.Err()
}
