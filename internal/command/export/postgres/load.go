package postgres

import (
	"context"
	"errors"
	"net"

	"github.com/warcmill/warcmill/internal/command/export/database"
)

// Load implements [database.Target]. A batch is one transaction, with its receipt.
func (t *Table) Load(ctx context.Context, batch *database.Batch) error {
	lastConn := t.conn
	return t.transact(ctx, func() error {
		for i := range batch.Rows {
			batch.Rows[i].Outcome = database.Done
		}
		// A constraint that waited for the commit would fail the whole batch.
		if err := t.exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
			return err
		}
		if batch.Action != database.Add {
			return t.change(ctx, batch)
		}
		if t.conn != lastConn {
			if err := t.checkNotEmptied(ctx); err != nil {
				return err
			}
		}
		return t.add(ctx, batch)
	})
}

func (t *Table) add(ctx context.Context, batch *database.Batch) error {
	if err := t.lock(ctx, shared, t.quoted()); err != nil {
		return err
	}
	if err := t.lock(ctx, exclusive, t.quoted()+batch.Input); err != nil {
		return err
	}
	if err := t.checkUnmoved(ctx); err != nil {
		return err
	}
	absent, err := t.markPresent(ctx, batch)
	if err != nil || len(absent) == 0 {
		return err
	}
	err = t.sift(ctx, absent, func(rows []*database.Row) error { return t.copy(ctx, t.quoted(), rows) })
	if err != nil {
		return err
	}
	return t.writeReceipt(ctx, batch)
}

// sift applies rows in their order. If the server refuses them, it halves them until
// it has found those at fault.
func (t *Table) sift(ctx context.Context, rows []*database.Row, apply func([]*database.Row) error) error {
	if err := t.exec(ctx, "SAVEPOINT attempt"); err != nil {
		return err
	}
	refusal := apply(rows)
	if refusal == nil {
		return t.exec(ctx, "RELEASE attempt")
	}
	if !isAboutRow(sqlState(refusal)) && !errors.Is(refusal, errDiscarded) {
		return refusal
	}
	if err := t.exec(ctx, "ROLLBACK TO attempt", "RELEASE attempt"); err != nil {
		return err
	}
	if len(rows) == 1 {
		rows[0].Outcome, rows[0].Reason = database.Refused, refusal.Error()
		return nil
	}
	half := len(rows) / 2
	if err := t.sift(ctx, rows[:half], apply); err != nil {
		return err
	}
	return t.sift(ctx, rows[half:], apply)
}

var errDiscarded = errors.New("a trigger has discarded it")

func (t *Table) copy(ctx context.Context, into string, rows []*database.Row) error {
	lines := make(net.Buffers, len(rows))
	for i, row := range rows {
		lines[i] = row.Data
	}
	tag, err := t.conn.CopyFrom(ctx, &lines, "COPY "+into+" ("+t.columnList()+") FROM STDIN")
	if err == nil && tag.RowsAffected() < int64(len(rows)) {
		return errDiscarded
	}
	return explain(err)
}
