package mapreduce

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/codec"
	"github.com/warcmill/warcmill/internal/table/rows"
)

// Job is a named computation over archives or rows. Give it to [Run], or to cmd.Main
// for a command line. A fault in its definition is reported when it is run.
type Job struct {
	handle
}

// Name returns that of the job's Spec.
func (j *Job) Name() string { return engine.JobOf(j).Describe().Name }

// Doc returns the help text of the job's Spec.
func (j *Job) Doc() string { return engine.JobOf(j).Describe().Doc }

// Columns returns those of the job's rows, with the options that it was made with. The error
// is for a job that cannot be built from those, as if one is missing or names a file that
// only a run reads.
func (j *Job) Columns() ([]Column, error) {
	pipeline, err := j.build(nil)
	if err != nil {
		return nil, account.Usage(err)
	}
	var columns []Column
	for _, c := range pipeline.Layout.Columns {
		columns = append(columns, Column{Name: c.Name, Doc: c.Doc, Type: ColumnType(slices.Index(tableTypes, c.Type)), Verbatim: c.Verbatim})
	}
	return columns, nil
}

func (j *Job) instantiate() (*engine.Instance, error) {
	if j == nil || engine.JobOf(j) == nil {
		return nil, account.Usagef("no job is given; Extract, Aggregate, Group and package jobs make them")
	}
	instance, err := engine.JobOf(j).Instantiate()
	return instance, account.Usage(err)
}

// handle keeps the embedded field unexported.
type handle = engine.Handle

// Spec describes a job.
type Spec struct {
	// Name is the JOB of "warcmill run JOB".
	Name string
	// Doc is the help text. Its first line stands alone in lists.
	Doc string
	// Example holds command lines for the help text.
	Example string
	// Version must change whenever the job's answer does, so that a run is not
	// resumed by code that disagrees with its first half.
	Version int
	// Columns, if given, name the fields of a row in order, in place of their
	// tags. They are needed for [Cells].
	Columns []Column
	// RankBy is the numeric column whose largest rows --top keeps. For an
	// aggregate it is the last column, unless set.
	RankBy string
	// CrawlKind is the kind of Common Crawl file that --crawl selects, such as
	// "robotstxt". If empty, it is the smallest that serves the job.
	CrawlKind string
	// AnyStatus lets [Pages] supply responses of every status, not only 2xx.
	AnyStatus bool
	// KeepFinished lets a run that an earlier Version finished stay complete when
	// it is repeated. Without it, that run is refused like an unfinished one.
	KeepFinished bool
	// ForSpreadsheets starts a single CSV or TSV file with a byte order mark, without
	// which Excel misreads UTF-8.
	ForSpreadsheets bool
	// KeepsLabels says that the function of [PagesWithLanguages] agrees with the crawler's
	// label where there is one, so that an index may still choose by language.
	KeepsLabels bool
	// Steps name those of a job that filters documents, in order, for [Task.Pass].
	Steps []string
	// InputColumns is set in the Spec that [WithOptions] gives to build. It is nil
	// unless the input is rows.
	InputColumns []InputColumn
}

// Column describes a column of the result.
type Column struct {
	Name, Doc string
	// Type applies to the columns of [Cells]. Others have their field's type.
	Type ColumnType
	// Verbatim does for one of Cells what Config.RawCells does for all. It is for the
	// user's own text, and never for what was crawled.
	Verbatim bool
}

// ColumnType is that of a column's values. It says how the text of one of [Cells] is
// read. Except in a Text column, an empty cell is null.
type ColumnType int

// The types of columns. The last three are only returned by [Job.Columns], and make text of Cells.
const (
	Text ColumnType = iota
	Int
	Float
	Bool
	JSON
	Time
	Strings
	Binary
)

// tableTypes is indexed by ColumnType.
var tableTypes = []table.Type{table.String, table.Int, table.Float, table.Bool, table.JSON, table.Time, table.Strings, table.Binary}

// String returns the name that help texts and [InputColumn] use.
func (t ColumnType) String() string {
	if t < 0 || int(t) >= len(tableTypes) {
		return fmt.Sprintf("ColumnType(%d)", int(t))
	}
	return tableTypes[t].String()
}

// Cells is a row, or one field of it, for columns that are chosen at run time.
// It stands for all of Spec.Columns that the other fields leave over. Missing
// cells at its end are null.
type Cells []string

// Extract returns a job that turns each item into any number of rows, which
// come out in input order.
//
// A row is a struct. Its fields are the columns, named in snake case or by a
// `col:"name"` tag and described by a `doc:"text"` tag; nested structs are
// flattened. A field is a string, []byte, integer, float, bool, time.Time,
// []string, json.RawMessage or [Cells], or a pointer to any but the last, which is
// null if nil. A []byte is text, unless it is tagged `col:"name,binary"`. An unsigned
// integer above the largest int64 fails the run. Rows of pages and records get the
// columns of a [Location] too, unless they have one called file.
//
// Emit copies the row. If fn returns an error or panics, nothing that it
// emitted or counted for that item is kept.
func Extract[T, R any](spec Spec, src Source[T], fn func(t *Task, item T, emit func(R)) error) *Job {
	return newJob(spec, func() (*engine.Pipeline, error) {
		row, err := codec.For[R]()
		if err = errors.Join(src.check(), err); err != nil {
			return nil, err
		}
		p := src.then(engine.Stage{Shape: row.Shape(), Bind: func(t *engine.Task) engine.Handler {
			task, row, encoded := &Task{t}, row.Clone(), []byte(nil)
			emit := func(r R) {
				encoded = row.Append(encoded[:0], r)
				t.Emit(nil, encoded)
			}
			return src.handler(func(item T) error { return fn(task, item, emit) })
		}})
		p.RankBy, p.AnyStatus, p.CrawlKind = spec.RankBy, spec.AnyStatus, spec.CrawlKind
		p.ForSpreadsheets, p.KeepsLabels = spec.ForSpreadsheets, spec.KeepsLabels
		p.Steps = spec.Steps
		p.RowType = reflect.TypeFor[R]()
		return &p, layOut[R](&p, spec)
	})
}

func layOut[R any](p *engine.Pipeline, spec Spec) (err error) {
	cells := reflect.TypeFor[Cells]()
	if p.Layout, err = rows.Of(reflect.TypeFor[R](), spec.tableColumns(), cells); err != nil {
		return err
	}
	if spec.RankBy != "" && p.Layout.Index(spec.RankBy) < 0 {
		return fmt.Errorf("there is no column %q to rank by", spec.RankBy)
	}
	p.Locate = len(p.Stages) == 1 && p.Layout.Index("file") < 0
	if p.Locate {
		location, err := rows.Of(reflect.TypeFor[Location](), nil, cells)
		p.Layout.Append(location)
		return err
	}
	return nil
}

// Aggregate returns a job that merges the values emitted for each key into one
// row, a [Pair], in key order within each part. See [Combined] for the rules.
func Aggregate[T, K, V any](spec Spec, src Source[T], fn func(t *Task, item T, emit func(K, V)) error, merge func(a, b V) V) *Job {
	pairs := Extract(spec, Combined(src, fn, merge), func(_ *Task, pair Pair[K, V], emit func(Pair[K, V])) error {
		emit(pair)
		return nil
	})
	return newJob(spec, func() (*engine.Pipeline, error) {
		p, err := pairs.build(nil)
		if err == nil && p.RankBy == "" && len(p.Layout.Columns) > 0 {
			p.RankBy = p.Layout.Columns[len(p.Layout.Columns)-1].Name
		}
		return p, err
	})
}

// Group returns a job that calls reduce once for each key that fn emitted. See
// [Grouped] for the rules.
func Group[T, K, V, R any](spec Spec, src Source[T], fn func(t *Task, item T, emit func(K, V)) error,
	reduce func(t *Task, key K, values iter.Seq[V], emit func(R)) error) *Job {
	return Extract(spec, Grouped(src, fn), func(t *Task, group Pair[K, iter.Seq[V]], emit func(R)) error {
		return reduce(t, group.Key, group.Value, emit)
	})
}

// Sum is the merge that adds. It takes only integers, since a sum of floats
// depends on their order. A sum beyond the range of its type fails the run, by a
// panic with a [Fatal] error, and so may a part of a sum with terms of both signs.
func Sum[N ~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64](a, b N) N {
	sum := a + b
	if (sum < a) != (b < 0) {
		panic(Fatal(fmt.Errorf("the sum of %d and %d does not fit in %T; count in larger units", a, b, sum)))
	}
	return sum
}

func newJob(spec Spec, build func() (*engine.Pipeline, error)) *Job {
	return &Job{engine.NewJob(spec.description(), func() (*engine.Instance, error) {
		return &engine.Instance{Build: build}, nil
	})}
}

func (j *Job) build(input *engine.RowInput) (*engine.Pipeline, error) {
	if j == nil {
		return nil, errors.New("no job was built from the options")
	}
	instance, err := j.instantiate()
	if err != nil {
		return nil, err
	}
	instance.Input = input
	return instance.Build()
}

func (s *Spec) description() engine.Description {
	return engine.Description{Name: s.Name, Doc: s.Doc, Example: s.Example, Version: s.Version, KeepFinished: s.KeepFinished, CrawlKind: s.CrawlKind, Columns: s.tableColumns()}
}

func (s *Spec) tableColumns() (columns []table.Column) {
	types := map[ColumnType]table.Type{Int: table.Int, Float: table.Float, Bool: table.Bool, JSON: table.JSON}
	for _, c := range s.Columns {
		columns = append(columns, table.Column{Name: c.Name, Doc: c.Doc, Type: types[c.Type], Verbatim: c.Verbatim})
	}
	return columns
}
