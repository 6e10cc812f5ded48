package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/rowpage"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// A large file of rows is several inputs, its shares, so that it is several tasks. That
// goes by its name and size alone, and is not worth a longer plan where files are many.
const (
	piecesPerShare = 32
	mostFilesToCut = 1024
)

// setRowInput tells the job its input's columns, if that is rows.
func (r *Run) setRowInput(columns []table.Column) {
	if columns != nil {
		r.job.Input = &RowInput{Columns: columns, TextColumn: cmp.Or(r.config.TextColumn, rowpage.Spelling(columns, "text"))}
	}
}

func (r *Run) readsRows() bool { return r.job.Input != nil }

// checkInputKind refuses a job that the kind of its input cannot serve.
func (r *Run) checkInputKind() error {
	p := r.pipeline
	switch {
	case r.readsRows() && p.Records:
		return account.Usagef("%s reads the records of archives, and its input is rows", r.job.Name)
	case r.readsRows():
	case p.Scanned != nil, len(p.Named) > 0:
		return account.Usagef("%s reads rows: name a run directory, or files of JSONL, Parquet, Arrow, CSV or TSV", r.job.Name)
	case r.config.TextColumn != "":
		return account.Usagef("{text-column} is for rows, and the input is archives")
	}
	if !r.readsRows() {
		return nil
	}
	if name := r.config.TextColumn; name != "" && len(r.job.Input.Columns) > 0 && !hasColumn(r.job.Input.Columns, name) {
		return account.Usagef("{text-column}: %w", filter.NoColumn(rowpage.ForFilter(r.job.Input.Columns), name))
	}
	if err := r.wants().Check(); err != nil {
		return account.Usagef("%s: %w", r.job.Name, err)
	}
	return r.protectRows(r.Inputs.Files)
}

// protectRows is needed since a result may have the name of its input, as none has that of an archive.
func (r *Run) protectRows(files []input.File) error {
	name, inputs := r.config.Output.Name, input.Names(files)
	if err := output.Identify(inputs).Protect(name); err != nil {
		return err
	}
	if name != "" && output.IsAnyWithin(name, inputs) {
		return account.Usagef("%s holds the input, and an input is never overwritten; choose another {output}", store.Redact(name))
	}
	return nil
}

func hasColumn(columns []table.Column, name string) bool {
	return slices.ContainsFunc(columns, func(c table.Column) bool { return c.Name == name })
}

// wants is what the job and its filter read of rows.
func (r *Run) wants() *rowpage.Wants {
	p := r.pipeline
	w := &rowpage.Wants{
		Input: r.job.Input.Columns, TextColumn: r.job.Input.TextColumn, Filtered: r.Inputs.Filter.Columns(),
		Need: p.Need, Named: p.Named, OnlyNamed: p.OnlyNamed, Locate: p.Locate, Scanned: p.Scanned,
	}
	if p.Languages != nil {
		w.Filtered = slices.DeleteFunc(slices.Clone(w.Filtered), isLanguageColumn)
	}
	return w
}

func isLanguageColumn(name string) bool { return slices.Contains(filter.LanguageColumns, name) }

// cutShares leaves whole the files of a run that can be appended to, whose number will grow.
func (r *Run) cutShares(ctx context.Context) {
	if !r.readsRows() || r.config.Append {
		return
	}
	shares := r.sharesOfInputs()
	if len(shares) == len(r.Inputs.Files) {
		return
	}
	if stored := r.storedPlan(ctx); stored == nil || stored.Generation == 0 {
		r.Inputs.Files = shares
	}
}

// sharesOfInputs leaves whole a part of a run, which each task would have to verify.
func (r *Run) sharesOfInputs() (files []input.File) {
	if len(r.Inputs.Files) > mostFilesToCut {
		return r.Inputs.Files
	}
	for _, f := range r.Inputs.Files {
		format, _ := table.FormatOfName(f.Name)
		hasPieces := format == table.Parquet || format == table.Arrow || format == table.JSONL
		count := int(min(f.Size/(piecesPerShare*r.pieceSize()), maxMapTasks))
		if f.IsPart() || !hasPieces || count < 2 || f.Share.Count > 0 {
			files = append(files, f)
			continue
		}
		for index := range count {
			f.Share = input.Share{Index: index, Count: count}
			files = append(files, f)
		}
	}
	return files
}

// Plan stores what lets a worker read the same without finding the files again.
func (s rowSource) Plan(plan *rundir.Plan) error {
	r := s.run
	plan.NeedFormat(rundir.SecondFormat)
	plan.FilesPerTask = max(divideUp(len(plan.Inputs), maxMapTasks), 1)
	plan.Rows = &rundir.RowRecipe{Typed: storedColumns(r.wants().Typed())}
	plan.RowInput = &rundir.RowInput{Columns: storedColumns(r.job.Input.Columns)}
	for _, f := range r.Inputs.Files {
		plan.RowInput.Files.Add(f.Rows)
	}
	return nil
}

func storedColumns(columns []table.Column) (stored []rundir.Column) {
	for _, c := range columns {
		stored = append(stored, rundir.Column{Name: c.Name, Type: c.Type.String()})
	}
	return stored
}

// plannedInput names a file, and says of a part of a run which it is to be.
func plannedInput(f input.File) rundir.Input {
	in := rundir.Input{Name: f.Label(), Share: f.Share}
	if f.IsPart() {
		in.CRC32C = f.Rows.CRC32C
	}
	return in
}

// plannedColumns returns those of a plan's rows, or nil.
func plannedColumns(plan *rundir.Plan) (columns []table.Column, err error) {
	if plan.RowInput == nil {
		return nil, nil
	}
	columns = []table.Column{}
	for _, c := range plan.RowInput.Columns {
		t, known := table.ParseType(c.Type)
		if !known {
			return nil, fmt.Errorf("the input's column %q has the unknown type %q", c.Name, c.Type)
		}
		columns = append(columns, table.Column{Name: c.Name, Type: t})
	}
	return columns, nil
}

func (r *Run) restoreRowFiles(plan *rundir.Plan) error {
	files, err := plan.RowInput.Files.Restore()
	if err != nil {
		return err
	}
	if len(files) != len(plan.Inputs) {
		return errors.New("the plan does not describe each of its files of rows")
	}
	for i, in := range plan.Inputs {
		files[i].Name = in.Name
		f := input.FileOfRows(files[i])
		f.Share = in.Share
		r.Inputs.Files = append(r.Inputs.Files, f)
	}
	return nil
}
