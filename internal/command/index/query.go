package index

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/table/output"
)

// maxBadLines are named, and the others only counted.
const maxBadLines = 10

// Query writes the rows that a request finds in the indexes, or with countOnly their
// number. The counters have those rows, and the damaged lines that it passed over.
func Query(ctx context.Context, env *input.Env, request input.Request, target output.Target, countOnly bool) (account.Counters, error) {
	format, options, err := rowFormat(target, "")
	if err != nil {
		return account.Counters{}, err
	}
	q, err := request.ResolveQuery(ctx, env)
	if err != nil {
		return account.Counters{}, err
	}
	a := &queryRun{Env: env, query: q}
	err = target.Write(ctx, env.Store, slices.Concat(q.Indexes, request.URLLists), func(dst io.Writer) error {
		if countOnly {
			return a.writeCount(ctx, dst)
		}
		w, err := newRowWriter(dst, format, options)
		if err != nil {
			return err
		}
		return w.End(a.each(ctx, w.Write))
	})
	return account.Counters{Rows: a.rows.Load(), Damaged: a.badLines}, err
}

// queryRun is a Query under way.
type queryRun struct {
	*input.Env
	query           lookup.Query
	rows            atomic.Int64
	holes, badLines int64
}

func (a *queryRun) writeCount(ctx context.Context, dst io.Writer) error {
	if err := a.each(ctx, func(*cdxindex.Capture, string) error { return nil }); err != nil {
		return err
	}
	_, err := fmt.Fprintln(dst, a.rows.Load())
	return err
}

// each gives use the rows. An incomplete answer is an error.
func (a *queryRun) each(ctx context.Context, use func(c *cdxindex.Capture, crawl string) error) error {
	rows, err := a.Finder.Find(ctx, a.query)
	if err != nil {
		return err
	}
	defer a.Track(func() account.Progress {
		return account.Progress{Activity: "searching", Detail: account.Count(a.rows.Load(), "capture")}
	})()
	var row lookup.Row // One serves for all, since use makes it escape.
	for row, err = range rows {
		if err == nil {
			a.rows.Add(1)
			err = use(&row.Capture, row.Crawl)
		} else {
			err = a.passOver(err)
		}
		if err != nil {
			return err
		}
	}
	if a.holes > 0 {
		return fmt.Errorf("the answer is incomplete: %s found, but %s of the index could not be read",
			account.Count(a.rows.Load(), "capture"), account.Count(a.holes, "part"))
	}
	return nil
}

// passOver returns an error that is to end the search.
func (a *queryRun) passOver(err error) error {
	switch {
	case !lookup.IsHole(err) && !lookup.IsBadLine(err):
		return err
	case a.Strict:
		return account.Errorf("%w ({strict})", err)
	case lookup.IsHole(err):
		a.holes++
		a.Warn(err)
		return nil
	}
	a.badLines++
	if a.badLines <= maxBadLines {
		a.Warn(err)
	}
	return nil
}
