package export

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store/disk"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// A batch ends at either limit.
const (
	batchRows  = 5000
	batchBytes = 4 << 20
)

// Loaded says what became of the rows that were meant for a server.
type Loaded struct {
	// Written rows were added or updated, and Present ones were there from an earlier export.
	Written, Present, Deleted, Refused int64
	// Mended counts those of Written with a value that the server could not have taken as it was.
	Mended int64
}

// loader sends rows to a server in batches.
type loader struct {
	*input.Env
	target database.Target
	server database.Kind
	plan   database.Plan
	rows   *selection
	files  []rowset.File
	// inputs are the files with their IDs. Rows that have ids of their own need none.
	inputs []database.File
	// applies says that the rows are a diff's, whose change comes after the plan's columns.
	applies bool
	loaded  *Loaded

	puts, deletes pending
	// postponed has the batches that wait until a diff's deletions are done.
	postponed *gob.Encoder
}

// pending is a batch that is being filled.
type pending struct {
	database.Batch
	// File is a place in the loader's files.
	File int
	data []byte
}

func (l *loader) run(ctx context.Context) error {
	l.deletes.Action = database.Delete
	if len(l.plan.ID) > 0 {
		l.puts.Action = database.Put
	}
	defer l.Track(func() account.Progress {
		progress := l.rows.pass.Progress()
		progress.Activity = "loading"
		return progress
	})()
	load := l.loadRows
	if l.applies {
		load = l.applyDiff
	}
	if err := load(ctx); err != nil {
		return err
	}
	return l.target.Finish(ctx)
}

func (l *loader) loadRows(ctx context.Context) error {
	if err := l.rows.each(ctx, func(row []table.Cell) error { return l.take(ctx, row) }); err != nil {
		return err
	}
	if err := l.flush(ctx, &l.deletes); err != nil {
		return err
	}
	return l.flush(ctx, &l.puts)
}

// applyDiff deletes first. A diff by another key than the id may remove and add one id
// in either order, and that row must stay.
func (l *loader) applyDiff(ctx context.Context) error {
	spool := disk.NewSpool(l.TmpDir, batchBytes)
	defer spool.Close()
	l.postponed = gob.NewEncoder(spool)
	if err := l.loadRows(ctx); err != nil {
		return err
	}
	decoder := gob.NewDecoder(bufio.NewReader(spool.Reader()))
	for {
		var p pending
		err := decoder.Decode(&p)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = l.send(ctx, &p)
		}
		if err != nil {
			return err
		}
	}
}

func (l *loader) take(ctx context.Context, cells []table.Cell) error {
	file, number := l.rows.counter.file, l.rows.counter.number
	row := database.Row{Number: number}
	p, err := l.batchFor(cells)
	cells = cells[:len(l.plan.Columns)]
	if err == nil && len(l.plan.ID) > 0 {
		row.ID, err = l.plan.RowID(cells)
	}
	if err != nil {
		return l.refuse(file, number, err.Error())
	}
	if !p.hasRoom(file, number) {
		if err := l.flush(ctx, p); err != nil {
			return err
		}
	}
	start := len(p.data)
	p.data, row.Mended, err = l.target.Encode(p.data, cells)
	if err != nil {
		return err
	}
	row.Data = p.data[start:]
	p.File = file
	p.Rows = append(p.Rows, row)
	return nil
}

func (l *loader) batchFor(cells []table.Cell) (*pending, error) {
	if !l.applies {
		return &l.puts, nil
	}
	change := string(table.AppendText(nil, table.String, &cells[len(cells)-1]))
	switch change {
	case "added", "changed":
		return &l.puts, nil
	case "removed":
		return &l.deletes, nil
	}
	return nil, fmt.Errorf("its change is %.40q, and not added, changed or removed", change)
}

func (p *pending) hasRoom(file int, number int64) bool {
	if len(p.Rows) == 0 {
		return true
	}
	isSameBlock := file == p.File && number/database.BlockRows == p.Rows[0].Number/database.BlockRows
	return isSameBlock && len(p.Rows) < batchRows && len(p.data) < batchBytes
}

func (l *loader) flush(ctx context.Context, p *pending) (err error) {
	switch {
	case len(p.Rows) == 0:
		return nil
	case l.applies && p.Action == database.Put:
		err = l.postponed.Encode(p)
	default:
		err = l.send(ctx, p)
	}
	p.Rows, p.data = p.Rows[:0], p.data[:0]
	return err
}

func (l *loader) send(ctx context.Context, p *pending) error {
	if p.Action == database.Add {
		p.Input = l.inputs[p.File].Input.ID
	}
	if err := l.target.Load(ctx, &p.Batch); err != nil {
		return err
	}
	for _, row := range p.Rows {
		switch {
		case row.Outcome == database.Refused:
			if err := l.refuse(p.File, row.Number, fmt.Sprintf("%s refused it: %s", l.server, row.Reason)); err != nil {
				return err
			}
		case row.Outcome == database.Present:
			l.loaded.Present++
		case p.Action == database.Delete:
			l.loaded.Deleted++
		case row.Mended:
			l.loaded.Mended++
			l.loaded.Written++
		default:
			l.loaded.Written++
		}
	}
	return nil
}

// refuse names a row that is not loaded. It is no damage, since the input may be sound.
func (l *loader) refuse(file int, number int64, reason string) error {
	l.loaded.Refused++
	err := fmt.Errorf("%s: row %d: %s", l.files[file].Describe(), number, reason)
	switch {
	case l.Strict:
		return account.Errorf("%w ({strict})", err)
	case l.loaded.Refused < account.MaxListed:
		l.Warn(err)
	case l.loaded.Refused == account.MaxListed:
		l.Warn(fmt.Errorf("%w (further refused rows are only counted)", err))
	}
	return nil
}
