// Package export prints, filters, converts and joins ROWS, to one file, to a
// directory of parts in Hive's layout, or to PostgreSQL or OpenSearch.
package export

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/rowpass"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// Options hold the flags of the same names. Each may be zero.
type Options struct {
	PartitionBy             []string
	PartSize, Limit, Memory int64
	// These are for a server.
	Table, Changes string
	ID             []string
}

// Summary is what an export did. Records counts the rows that were read.
type Summary struct {
	account.Counters
	// Parts and Partitions are 0 unless the target is a directory.
	Parts, Partitions int64
	// Limited says that the rows end at the Limit, and that there may be more.
	Limited bool
	// Loaded is nil unless the target is a server.
	Loaded *Loaded
}

// export is a Run under way.
type export struct {
	*input.Env
	Options
	request input.Request
	target  output.Target
	format  table.Format
	// dir is nil if the target is a file or standard output.
	dir     *directory
	summary Summary
}

// Run writes the rows of the request's Paths that pass its Filter.
func Run(ctx context.Context, env *input.Env, request input.Request, o Options, target output.Target) (Summary, error) {
	e := &export{Env: env, Options: o, request: request, target: target}
	if o.Limit < 0 {
		return Summary{}, account.Usagef("{limit} must be positive")
	}
	server := database.KindOf(target.Name)
	if err := e.checkServerOptions(server); err != nil {
		return Summary{}, err
	}
	if server != "" {
		err := e.toServer(ctx, server)
		return e.summary, err
	}
	if err := e.checkTarget(ctx); err != nil {
		return Summary{}, err
	}
	set, err := env.RowFinder(target.Name).Find(ctx, request.Paths...)
	if err != nil {
		return Summary{}, err
	}
	if err := e.protect(ctx, set.Names()); err != nil {
		return Summary{}, err
	}
	var first int64
	if request.Filter.IsZero() && len(o.PartitionBy) == 0 {
		first = o.Limit
	}
	pass, err := rowpass.Open(ctx, env, set, first)
	if err != nil {
		return Summary{}, err
	}
	defer pass.Close()
	if len(pass.Columns) == 0 {
		return Summary{}, e.writeNothing(ctx)
	}
	rows := &selection{pass: pass, limit: o.Limit}
	if rows.filter, err = request.FilterOfRows(ctx, env, rowpass.ForFilter(pass.Columns)); err != nil {
		return Summary{}, err
	}
	if err := rows.chooseColumns(target, o.PartitionBy); err != nil {
		return Summary{}, err
	}
	if e.dir != nil {
		err = e.writeDirectory(ctx, rows, set.Runs)
	} else {
		err = e.writeFile(ctx, rows)
	}
	e.summary.Counters = pass.Log.Counters
	e.summary.Limited = rows.isAtLimit()
	return e.summary, err
}

// checkTarget finds what kind of target it is, and its format.
func (e *export) checkTarget(ctx context.Context) (err error) {
	name := e.target.Name
	wantsParts := len(e.PartitionBy) > 0 || e.PartSize > 0
	if wantsParts && name == "" {
		return account.Usagef("{partition-by} and {part-size} write a directory; name it with {output}")
	}
	if err := output.Identify(nil).Protect(name); err != nil {
		return err
	}
	if !wantsParts && !e.namesDirectory(ctx) {
		e.format, _, err = e.target.RowFormat()
		return err
	}
	// As with Spark, a directory may be called rows.parquet.
	likeFile := e.target
	likeFile.Name = strings.TrimRight(name, "/")
	if _, named := table.FormatOfName(likeFile.Name); !named {
		likeFile.Name = name
	}
	if e.format, _, err = likeFile.RowFormat(); err == nil && e.format == table.Table {
		return account.Usagef("parts cannot be in the format table, which is only for reading")
	}
	e.dir = &directory{store: e.Store, path: name, overwrite: e.target.Overwrite, claim: claim{Recipe: e.recipe()}}
	return err
}

func (e *export) namesDirectory(ctx context.Context) bool {
	name := e.target.Name
	if strings.HasSuffix(name, "/") || name == "" || !store.IsLocal(name) {
		return strings.HasSuffix(name, "/")
	}
	info, err := e.Store.Stat(ctx, name)
	return err == nil && info.IsDir
}

// protect refuses the target before any row is read.
func (e *export) protect(ctx context.Context, inputs []string) error {
	if e.dir == nil {
		return e.target.Check(ctx, e.Store, inputs)
	}
	if output.IsAnyWithin(e.dir.path, inputs) {
		return account.Usagef("%s holds an input, and an input is never overwritten", e.dir)
	}
	return e.dir.check(ctx)
}

// writeNothing is for JSON lines without a row, which have no columns either.
func (e *export) writeNothing(ctx context.Context) error {
	if e.dir == nil && (e.format == table.JSONL || e.target.Name == "" && !e.format.IsBinary()) {
		return e.target.Write(ctx, e.Store, nil, func(io.Writer) error { return nil })
	}
	if len(e.target.Fields) == 0 || e.dir != nil {
		return errors.New("the input is empty, so it has no columns for the result")
	}
	var columns []table.Column
	for _, name := range output.SplitNames(e.target.Fields, nil) {
		columns = append(columns, table.Column{Name: name})
	}
	return e.target.WriteRows(ctx, e.Store, nil, columns, func(table.Writer) error { return nil })
}

func (e *export) writeFile(ctx context.Context, rows *selection) error {
	target := e.target
	if len(target.Fields) > 0 {
		target.Fields = output.Names(rows.columns)
	}
	defer e.Track(rows.pass.Progress)()
	return target.WriteRows(ctx, e.Store, nil, rows.columns, func(w table.Writer) error { return rows.each(ctx, w.Write) })
}

func (e *export) memory() int64 { return max(cmp.Or(e.Memory, 256<<20), 1<<20) }
