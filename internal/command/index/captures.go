package index

import (
	"context"
	"slices"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/table"
)

// CaptureColumns returns those of the rows that [Query] writes.
func CaptureColumns() []table.Column { return slices.Clone(resultColumns) }

// EachCapture is [Query] for another command, which is given each row with its
// cells, and sees to the revisits that have no original.
func EachCapture(ctx context.Context, env *input.Env, q lookup.Query, use func(*lookup.Row, []table.Cell) error) (badLines int64, err error) {
	rows, err := env.Finder.Find(ctx, q)
	if err != nil {
		return 0, err
	}
	a := &input.Search{Env: env, Query: q}
	cells := newResultCells(&cellWriter{}, env.Finder)
	err = a.Take(env.Finder.WithReferences(ctx, rows), func(row *lookup.Row) error { return use(row, cells.cellsOf(row)) })
	return a.BadLines, err
}
