package mapreduce

import (
	"errors"
	"iter"

	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rows"
)

// SideRows is an option that names rows beside the input, such as an earlier result. Its
// flag is repeatable. Unlike a [File], they may be of any size, and are not stored with
// the plan: all workers must reach them, and a rerun must find them unchanged.
type SideRows struct {
	// Names are run directories, files or globs.
	Names []string
	// Columns are those that all the files have. They are set before the job is built.
	Columns []string
}

// GroupedWithRows is [Grouped] with further pairs: those that fromRow emits for each of
// the rows of an option. Their place among a key's values is not defined. Src must come
// from a shuffle, whose tasks share the files. R is as for [Rows], but a column that a
// file lacks is null, and a damaged row fails the run.
func GroupedWithRows[T, R, K, V any](src Source[T], fn func(t *Task, item T, emit func(K, V)) error,
	option SideRows, fromRow func(t *Task, row R, emit func(K, V)) error) Source[Pair[K, iter.Seq[V]]] {
	scanner, err := rows.NewScanner[R]()
	s := newShuffle(src, fn)
	s.err = errors.Join(s.err, err)
	if s.err == nil && len(src.before.Stages) == 0 {
		s.err = errors.New("the Source of GroupedWithRows must come from a shuffle")
	}
	if s.err != nil || len(option.Names) == 0 {
		return groupsOf(src, s)
	}
	bindItems := s.stage.Bind
	s.stage.Side = &engine.SideScan{Names: option.Names, Columns: scanner.Columns}
	s.stage.Bind = func(t *engine.Task) engine.Handler {
		handler, task, emit := bindItems(t), &Task{t}, s.emitter(t)
		handler.SideRow = func(cells []table.Cell) error {
			row, err := scanner.Scan(cells)
			if err != nil {
				return err
			}
			return fromRow(task, row, emit)
		}
		return handler
	}
	return groupsOf(src, s)
}
