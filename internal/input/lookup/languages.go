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
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// An index has a capture's languages only where the crawler noted them, while a
// page falls back on the one that it declares. So that a filter on languages has
// one meaning, the rows of users' own indexes get theirs from the records, or
// else the lack is made known.

// filterOwn filters the rows of a user's index, if the filter needs languages.
func (s *querySearch) filterOwn(ctx context.Context, index string, rows Rows) Rows {
	_, rest := s.filter.SplitLanguage()
	rows = filtered(rows, rest)
	if s.ReadLanguages {
		return s.filterByRecords(ctx, rows)
	}
	return s.filterByLabels(store.Redact(index), rows)
}

// filterByLabels warns of the pages that it drops for want of a label, and
// refuses an index that has no label at all.
func (s *querySearch) filterByLabels(index string, rows Rows) Rows {
	judge := Judge(s.filter)
	var labelled, unjudged int64
	rows = keeping(rows, func(row *Row) (bool, error) {
		keep, err := judge(&row.Capture)
		if row.Languages != "" {
			labelled++
		} else if !keep && row.Status/100 == 2 && strings.Contains(strings.ToLower(row.MediaType), "html") {
			unjudged++
		}
		return keep, err
	})
	return func(yield func(Row, error) bool) {
		for row, err := range rows {
			if !yield(row, err) {
				return
			}
		}
		const advice = "fetch and run judge such pages by the language that they declare"
		if pages := account.Count(unjudged, "page"); unjudged > 0 && labelled == 0 {
			yield(Row{}, account.Usagef("{lang}: %s has no languages for its %s; %s", index, pages, advice))
		} else if unjudged > 0 {
			s.Observer.Warn(account.Errorf("{lang}: %s has no languages for %s, left out here; %s", index, pages, advice))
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
			damaged, err := s.readLanguages(ctx, batch)
			for i := 0; i < len(batch) && err == nil; i++ {
				var keep bool
				keep, err = judge(&batch[i].Capture)
				// A damaged record stays, so that whoever reads it names it.
				if (keep || damaged[i]) && !yield(batch[i], nil) {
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
func (s *querySearch) readLanguages(ctx context.Context, rows []Row) (damaged map[int]bool, err error) {
	locate := s.Locator()
	rowsAt := map[records.Location][]int{}
	for i, row := range rows {
		if row.Languages == "" {
			location, err := locate(row)
			if err != nil {
				return nil, err
			}
			rowsAt[location] = append(rowsAt[location], i)
		}
	}
	locations := slices.SortedFunc(maps.Keys(rowsAt), records.Compare)
	pages := records.NewPageReader(page.Language)
	damaged = map[int]bool{}
	for stored := range s.Fetcher.Stored(ctx, locations) {
		var codes []string
		p, err := pages.Page(ctx, stored)
		if err != nil && !records.IsBadRecord(err) {
			return nil, fmt.Errorf("the index has no language for %s, and its record cannot be read: %w", stored.URL, err)
		}
		if p != nil {
			codes, err = p.Languages()
		}
		for _, i := range rowsAt[locations[stored.Index]] {
			rows[i].Languages = strings.Join(codes, ",")
			damaged[i] = err != nil && !errors.Is(err, warc.ErrTooLarge)
		}
	}
	return damaged, ctx.Err()
}
