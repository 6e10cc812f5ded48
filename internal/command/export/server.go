package export

import (
	"context"
	"errors"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/command/export/opensearch"
	"github.com/warcmill/warcmill/internal/command/export/postgres"
	"github.com/warcmill/warcmill/internal/input/rowpass"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// ServerOf returns the name of the server that a target is the address of, such as
// PostgreSQL, or "" for any other target.
func ServerOf(target string) string { return string(database.KindOf(target)) }

// checkServerOptions never quotes an address, since that may have a password.
func (e *export) checkServerOptions(kind database.Kind) error {
	switch {
	case slices.ContainsFunc(e.request.Paths, func(name string) bool { return database.KindOf(name) != "" }):
		return account.Usagef("rows cannot be read from a database; name it with {output} to load them into it")
	case e.Table != "" && kind != database.PostgreSQL:
		return account.Usagef("{table} needs a postgres:// URL as {output}")
	case kind == "" && (len(e.ID) > 0 || e.Changes != ""):
		return account.Usagef("{id} and {changes} need PostgreSQL or OpenSearch as {output}")
	case kind == "":
		return nil
	case e.Table == "" && kind == database.PostgreSQL:
		return account.Usagef("name the table in PostgreSQL with {table}")
	case len(e.PartitionBy) > 0 || e.PartSize > 0 || e.target.Format != "" || e.target.RawCells:
		return account.Usagef("{format}, {raw-cells}, {partition-by} and {part-size} are for files, and not for %s", kind)
	case e.Changes != "" && e.Changes != applyChanges && e.Changes != storeChanges:
		return account.Usagef("{changes} must be %s or %s", applyChanges, storeChanges)
	case e.Changes == applyChanges && len(e.ID) == 0:
		return account.Usagef("{changes} %s needs {id}", applyChanges)
	}
	return nil
}

func (e *export) newServerTarget(kind database.Kind) (database.Target, error) {
	if kind == database.PostgreSQL {
		return postgres.New(e.target.Name, e.Table, e.Finder.Client, e.Observer)
	}
	return opensearch.New(e.target.Name, e.Finder.Client, e.Observer)
}

// toServer is Run for a table or an index.
func (e *export) toServer(ctx context.Context, kind database.Kind) error {
	target, err := e.newServerTarget(kind)
	if err != nil {
		return err
	}
	defer target.Close()
	set, err := e.RowFinder().Find(ctx, e.request.Paths...)
	if err != nil {
		return err
	}
	if err := target.Connect(ctx); err != nil {
		return err
	}
	tapped, stream := tapStream(e.Env, set)
	pass, err := rowpass.Open(ctx, tapped, set, 0)
	if err != nil {
		return err
	}
	defer pass.Close()
	e.summary.Loaded = new(Loaded)
	if len(pass.Columns) == 0 && e.target.Overwrite {
		return errors.New("the input is empty, so it has no columns for the result")
	}
	if len(pass.Columns) == 0 {
		return nil
	}
	l := &loader{Env: e.Env, target: target, server: kind, files: set.Files, loaded: e.summary.Loaded}
	if err := e.planLoad(ctx, l, pass); err != nil {
		return err
	}
	known, err := target.Prepare(ctx, l.plan)
	if err != nil {
		return err
	}
	if len(l.plan.ID) == 0 {
		if err := l.identify(ctx, known, stream); err != nil {
			return err
		}
	}
	err = l.run(ctx)
	e.summary.Counters = pass.Log.Counters
	e.summary.Limited = l.rows.isAtLimit()
	return err
}

// planLoad chooses the rows and columns.
func (e *export) planLoad(ctx context.Context, l *loader, pass *rowpass.Pass) (err error) {
	l.rows = &selection{pass: pass, limit: e.Limit, counter: &rowCounter{log: &pass.Log, files: l.files}}
	l.rows.filter, err = e.request.FilterOfRows(ctx, e.Env, rowpass.ForFilter(pass.Columns))
	if err != nil {
		return err
	}
	l.applies, err = e.appliesChanges(pass.Columns)
	if err != nil {
		return err
	}
	l.plan.Overwrite = e.target.Overwrite
	l.plan.Declared = !slices.ContainsFunc(l.files, func(f rowset.File) bool { return f.Run == nil })
	l.plan.Columns, err = e.target.Choose(pass.Columns)
	if err != nil {
		return err
	}
	if l.applies {
		l.plan.Columns = withoutDiffColumns(l.plan.Columns, pass.Columns)
	}
	if err := e.planID(l, pass.Columns); err != nil {
		return err
	}
	wanted := slices.Clone(l.plan.Columns)
	if l.applies {
		wanted = append(wanted, pass.Columns[placeOf(pass.Columns, changeColumn)])
	}
	l.rows.setColumns(wanted)
	return nil
}
