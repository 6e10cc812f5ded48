package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/run/options"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// An option may name rows that are too many for a side file. The plan then has only a
// list of their files, and the tasks of a stage after the first share those out. So the
// map output, which a run may keep, does not depend on them.

// SideScan asks for the rows of an option.
type SideScan struct {
	// Names are those of the option.
	Names   []string
	Columns []table.Column
}

// sideRows is what the names of such an option stand for.
type sideRows struct {
	option *options.Option
	files  []input.File
}

// storedSideRows is the list in a plan.
type storedSideRows struct {
	Columns []string       `json:"columns"`
	Files   []rundir.Input `json:"files"`
	Rows    rowset.Stored  `json:"rows"`
}

func (r *Run) findSideRows(ctx context.Context, option *options.Option) error {
	rows := option.Rows()
	if len(rows.Names) == 0 {
		return nil
	}
	set, err := r.env.RowFinder().Find(ctx, rows.Names...)
	if err != nil {
		return err
	}
	for _, warning := range set.Warnings() {
		r.env.Warn(warning)
	}
	side := sideRows{option: option}
	for _, f := range set.Files {
		if f.Size < 0 {
			return fmt.Errorf("%s can be read only once; save it to a file", f.Describe())
		}
		side.files = append(side.files, input.FileOfRows(f))
	}
	if err := r.protectRows(side.files); err != nil {
		return err
	}
	rows.Columns, err = r.commonColumns(ctx, set.Files)
	r.sideRows = append(r.sideRows, side)
	return err
}

// commonColumns passes over text without rows, which has none.
func (r *Run) commonColumns(ctx context.Context, files []rowset.File) (common []string, err error) {
	const parallelFiles = 16
	byFile := make([][]table.Column, len(files))
	err = ordered.Each(ctx, parallelFiles, len(files), func(ctx context.Context, _, i int) (err error) {
		byFile[i], err = r.env.RowFinder().Columns(ctx, files[i:i+1])
		return err
	})
	byFile = slices.DeleteFunc(byFile, func(columns []table.Column) bool { return len(columns) == 0 })
	if err != nil || len(byFile) == 0 {
		return nil, err
	}
	for _, c := range byFile[0] {
		if !slices.ContainsFunc(byFile, func(columns []table.Column) bool { return !hasColumn(columns, c.Name) }) {
			common = append(common, c.Name)
		}
	}
	return common, nil
}

func (r *Run) recordSideRows(plan *rundir.Plan) error {
	for _, side := range r.sideRows {
		stored := storedSideRows{Columns: side.option.Rows().Columns}
		for _, f := range side.files {
			stored.Files = append(stored.Files, rundir.Input{Name: f.Label(), Size: f.Size, Version: f.Version})
			stored.Rows.Add(f.Rows)
		}
		list, err := json.Marshal(stored)
		if err != nil {
			return err
		}
		name := side.option.Name
		if inline := r.inlineOrSide(plan, "--"+name, list); inline != nil {
			plan.SideFiles[name] = inline
		}
		plan.Options[name] = describeSideRows(len(side.files), list)
	}
	return nil
}

func describeSideRows(files int, list []byte) json.RawMessage {
	return fmt.Appendf(nil, `"%s of rows, whose list has SHA-256 %x"`, account.Count(int64(files), "file"), sha256.Sum256(list))
}

func (r *Run) restoreSideRows(ctx context.Context, plan *rundir.Plan, option *options.Option) error {
	list, err := r.fromSide(ctx, "--"+option.Name, plan.SideFiles[option.Name])
	if err != nil {
		return err
	}
	if list == nil { // A manifest that stands in for the plan has none.
		return sideError{errors.New("the plan has no list of the files")}
	}
	var stored storedSideRows
	if json.Unmarshal(list, &stored) != nil || !bytes.Equal(plan.Options[option.Name], describeSideRows(len(stored.Files), list)) {
		return errors.New("the plan's list of the files is damaged")
	}
	files, err := stored.Rows.Restore()
	if err != nil {
		return err
	}
	side := sideRows{option: option}
	for i, f := range files {
		f.Name = stored.Files[i].Name
		if f.Run == nil {
			f.Size, f.Version = stored.Files[i].Size, stored.Files[i].Version
		}
		side.files = append(side.files, input.FileOfRows(f))
	}
	*option.Rows() = options.Rows{Names: input.Names(side.files), Columns: stored.Columns}
	r.sideRows = append(r.sideRows, side)
	return nil
}

// allFiles returns all that tasks read, apart from the run's own files.
func (r *Run) allFiles() []input.File {
	files := slices.Clone(r.Inputs.Files)
	for _, side := range r.sideRows {
		files = append(files, side.files...)
	}
	return files
}

// readSideRows gives the job the rows of the task's share of the files.
func (t *Task) readSideRows(scan *SideScan) error {
	at := slices.IndexFunc(t.run.sideRows, func(side sideRows) bool { return slices.Equal(side.option.Rows().Names, scan.Names) })
	if at < 0 {
		return fmt.Errorf("%s: it reads rows that none of its options names", t.run.job.Name)
	}
	side := t.run.sideRows[at]
	share := rundir.Shard{Index: t.commit.Task, Count: len(t.slot.stage.commits)}
	for _, number := range share.Tasks(len(side.files)) {
		f := side.files[number]
		if err := t.readSideFile(f, scan.Columns); err != nil {
			return account.Errorf("%s: %w", account.Option(side.option.Name), account.InFile(store.Redact(f.Name), err))
		}
	}
	return nil
}

// readSideFile passes over no damage, since the answer would be wrong and not just short.
func (t *Task) readSideFile(f input.File, columns []table.Column) error {
	file, err := t.run.env.OpenRows(t.ctx, f, nil)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := file.Read(t.ctx, columns, table.ReadOptions{})
	if err != nil {
		return err
	}
	defer rows.Close()
	for t.ctx.Err() == nil {
		cells, err := rows.Read()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a fault.
			return nil
		}
		if err != nil {
			return err
		}
		if err := t.handler.SideRow(cells); err != nil {
			return err
		}
		if err := t.accept(nil); err != nil {
			return err
		}
	}
	return t.ctx.Err()
}
