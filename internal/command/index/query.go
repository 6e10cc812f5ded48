package index

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/table/output"
)

// UnjudgedOrphans counts the revisits that are in an answer only because their
// originals, by which the filter would judge them, were not found.
const UnjudgedOrphans = "unjudged-orphans"

// Query writes the rows that a request finds in the indexes, or with countOnly their
// number. The counters have those rows, and the damaged lines that it passed over.
func Query(ctx context.Context, env *input.Env, request input.Request, target output.Target, countOnly bool) (account.Counters, error) {
	format, options, err := rowFormat(target, "")
	if err != nil {
		return account.Counters{}, err
	}
	if countOnly && len(target.Fields) > 0 {
		return account.Counters{}, account.Usagef("give either {count} or {fields}, not both")
	}
	if _, err := target.Choose(resultColumns); err != nil {
		return account.Counters{}, err
	}
	q, err := request.ResolveQuery(ctx, env)
	if err != nil {
		return account.Counters{}, err
	}
	a := &queryRun{input.Search{Env: env, Query: q}}
	err = target.Write(ctx, env.Store, slices.Concat(q.Indexes, request.URLLists), func(dst io.Writer) error {
		if countOnly {
			return a.writeCount(ctx, dst)
		}
		w, err := a.newResultWriter(ctx, dst, target, format, options)
		if err != nil {
			return err
		}
		return w.end(a.Each(ctx, w.write))
	})
	counters := account.Counters{Rows: a.Rows(), Damaged: a.BadLines}
	if a.UnjudgedOrphans > 0 {
		counters.Count(UnjudgedOrphans, a.UnjudgedOrphans)
	}
	return counters, err
}

// queryRun is a Query under way.
type queryRun struct{ input.Search }

func (a *queryRun) writeCount(ctx context.Context, dst io.Writer) error {
	if err := a.Each(ctx, func(*lookup.Row) error { return nil }); err != nil {
		return err
	}
	_, err := fmt.Fprintln(dst, a.Rows())
	return err
}
