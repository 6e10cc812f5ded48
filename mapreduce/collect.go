package mapreduce

import (
	"context"
	"fmt"
	"io"
	"iter"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/rowpass"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
	"github.com/warcmill/warcmill/internal/table/rows"
)

// Collect runs a job, and returns its rows. See [Each].
func Collect[R any](ctx context.Context, job *Job, config Config) ([]R, Result, error) {
	var all []R
	result, err := Each(ctx, job, config, func(row R) error {
		all = append(all, row)
		return nil
	})
	if err != nil {
		return nil, result, err
	}
	return all, result, nil
}

// Each runs a job, and calls use with its rows in order, one at a time. An error of use ends
// the run, and is found in the error that Each returns. As with [Run], a page on which the job fails is
// damage and no error, so look at Result.Damage or set config.Strict.
//
// R is the job's own type of row, which for an [Aggregate] is a [Pair]. Or it is any struct
// whose fields name some of its [Job.Columns], which "warcmill run JOB --help" shows too:
//
//	type anchor struct {
//		Text  string
//		Count int64
//	}
//
// Without config.Output the rows come while the job runs. With it, the run is stored and can
// be resumed, and the rows are read from there once it is complete. That takes JSONL, Parquet or
// Arrow, which keep times to the microsecond, and text as valid UTF-8: tag other bytes `col:"name,binary"`.
func Each[R any](ctx context.Context, job *Job, config Config, use func(R) error) (Result, error) {
	scanner, err := rows.NewScanner[R]()
	if err != nil {
		return Result{}, account.Usage(err)
	}
	if config.Writer != nil || config.Output == "" && len(config.Fields) > 0 {
		return Result{}, account.Usagef("rows that are returned take no Writer, and their type chooses the Fields")
	}
	config.Writer = io.Discard
	c, err := newCall(ctx, &config)
	if err != nil {
		return Result{}, err
	}
	run, err := c.newRun(ctx, job)
	if err != nil {
		return Result{}, err
	}
	w := &structWriter[R]{scanner: scanner, use: use}
	columns, err := w.bind(run)
	if err != nil {
		return Result{}, err
	}
	if config.Output == "" {
		run.SendRowsTo(w.write)
		return c.execute(ctx, run)
	}
	if format := run.Format().Uncompressed(); format != table.JSONL && format != table.Parquet && format != table.Arrow {
		return Result{}, account.Usagef("rows cannot be returned unchanged from %s; store them as jsonl, parquet or arrow, or call Run", format)
	}
	result, err := c.execute(ctx, run)
	if err != nil || result.Rows == 0 {
		return result, err
	}
	return result, readRows(ctx, c.env, []string{config.Output}, columns, w.take)
}

// structWriter takes the rows of a run.
type structWriter[R any] struct {
	scanner *rows.Scanner[R]
	use     func(R) error
	// places has the place of each of cells in a whole row.
	places []int
	cells  []table.Cell
}

// bind returns the run's columns that the fields of R stand for.
func (w *structWriter[R]) bind(run *engine.Run) (bound []table.Column, err error) {
	all, rowType := run.Columns()
	for i, field := range w.scanner.Columns {
		at := i
		// Spec.Columns may have given other names to the fields of the job's own type.
		if rowType != reflect.TypeFor[R]() {
			at = slices.IndexFunc(all, func(c table.Column) bool { return c.Name == field.Name })
		}
		switch {
		case at < 0:
			return nil, account.Usagef("%s has no column %q for a field of %v; its columns are %s",
				run.JobName(), field.Name, reflect.TypeFor[R](), strings.Join(output.Names(all), ", "))
		case rowType == reflect.TypeFor[R]() && field.Type == table.Strings && all[at].Type != table.Strings:
			return nil, account.Usagef("Cells cannot be returned; give a struct with a field for each column that you want")
		case all[at].Type != field.Type && (!holdsText(all[at].Type) || field.Type != table.String):
			return nil, account.Usagef("the column %s of %s has the type %v, and its field in %v has %v", all[at].Name, run.JobName(), all[at].Type, reflect.TypeFor[R](), field.Type)
		}
		w.places = append(w.places, at)
		bound = append(bound, all[at])
	}
	w.cells = make([]table.Cell, len(bound))
	return bound, nil
}

func holdsText(t table.Type) bool { return t == table.JSON || t == table.Binary }

// write is called on a worker, where a panic could pass for one of the job.
func (w *structWriter[R]) write(whole []table.Cell) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	for i, at := range w.places {
		w.cells[i] = whole[at]
	}
	return w.take(w.cells)
}

func (w *structWriter[R]) take(cells []table.Cell) error {
	row, err := w.scanner.Scan(cells)
	if err != nil {
		return err
	}
	return w.use(row)
}

// Read yields the rows of complete run directories, or of JSONL, Parquet, Arrow, CSV or TSV
// files and globs, on disk or in S3. R is a struct as for [Rows], whose fields name the columns
// that are read, so a [Pair] serves only if those are called key and value. A damaged row is an error, and an error is the last thing that is yielded.
//
// [ReadStatus] tells whether the run itself has passed over damaged input.
func Read[R any](ctx context.Context, names ...string) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		stopped := false
		err := readStructs(ctx, names, func(row R) error {
			if stopped = !yield(row, nil); stopped {
				return rowpass.ErrEnough
			}
			return nil
		})
		if err != nil && !stopped {
			var none R
			yield(none, err)
		}
	}
}

func readStructs[R any](ctx context.Context, names []string, use func(R) error) error {
	scanner, err := rows.NewScanner[R]()
	if err != nil {
		return account.Usage(err)
	}
	if len(names) == 0 {
		return account.Usagef("no result or file is named")
	}
	c, err := newCall(ctx, new(Config))
	if err != nil {
		return err
	}
	w := structWriter[R]{scanner: scanner, use: use}
	return readRows(ctx, c.env, names, scanner.Columns, w.take)
}

func readRows(ctx context.Context, env *input.Env, names []string, columns []table.Column, use func([]table.Cell) error) error {
	strict := *env
	strict.Strict = true
	set, err := strict.RowFinder().Find(ctx, names...)
	if err != nil {
		return err
	}
	pass, err := rowpass.Open(ctx, &strict, set, 0)
	if err != nil {
		return err
	}
	defer pass.Close()
	present := output.Names(pass.Columns)
	for _, c := range columns {
		if len(present) > 0 && !slices.Contains(present, c.Name) {
			return account.Usagef("the rows have no column %q; their columns are %s", c.Name, strings.Join(present, ", "))
		}
	}
	return pass.Each(ctx, columns, use)
}
