package export

import (
	"context"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/rowpass"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// selection is the rows and columns that are exported.
type selection struct {
	pass   *rowpass.Pass
	filter *filter.Filter
	limit  int64
	added  []derived

	// columns are those of the result: the chosen ones, and then any other keys.
	columns []table.Column
	// keys are places in columns.
	keys []int
	// read has the columns that are needed, and places that of each of columns among
	// read and then added.
	read   []table.Column
	places []int
	// counter is nil unless someone asks where the rows are.
	counter *rowCounter
}

func (s *selection) chooseColumns(target output.Target, partitionBy []string) error {
	keys, added, err := parseKeys(partitionBy, s.pass.Columns)
	if err != nil {
		return err
	}
	s.added = added
	all := slices.Clone(s.pass.Columns)
	for _, d := range added {
		all = append(all, d.Column)
	}
	if s.columns, err = target.Choose(all); err != nil {
		return err
	}
	for _, key := range keys {
		if !slices.Contains(output.Names(s.columns), key) {
			s.columns = append(s.columns, all[slices.Index(output.Names(all), key)])
		}
		s.keys = append(s.keys, slices.Index(output.Names(s.columns), key))
	}
	s.setColumns(s.columns)
	return nil
}

// setColumns finds what must be read for the columns of the result.
func (s *selection) setColumns(columns []table.Column) {
	s.columns = columns
	needed := slices.Concat(s.filter.Columns(), output.Names(columns))
	var addedNames []string
	for _, d := range s.added {
		needed = append(needed, d.from...)
		addedNames = append(addedNames, d.Name)
	}
	s.read = slices.DeleteFunc(slices.Clone(s.pass.Columns), func(c table.Column) bool { return !slices.Contains(needed, c.Name) })
	inHand := slices.Concat(output.Names(s.read), addedNames)
	for _, c := range s.columns {
		s.places = append(s.places, slices.Index(inHand, c.Name))
	}
}

// each gives use the rows of the result.
func (s *selection) each(ctx context.Context, use func([]table.Cell) error) error {
	counters := &s.pass.Log.Counters
	cells := &rowpass.Cells{Columns: s.read}
	added := make([]table.Cell, len(s.added))
	var whole, chosen []table.Cell
	return s.pass.Each(ctx, s.read, func(row []table.Cell) error {
		cells.Row = row
		s.counter.advance()
		reason, err := s.filter.RejectRow(cells)
		if err != nil {
			s.counter.expectDamage()
			return &rowpass.BadRow{Err: err}
		}
		if reason != "" {
			counters.Skip(reason, 1)
			return nil
		}
		for i, d := range s.added {
			if err := d.set(&added[i], cells); err != nil {
				return &rowpass.BadRow{Err: account.Errorf("{partition-by} %s: %w", d.Name, err)}
			}
		}
		if len(added) > 0 {
			whole = append(append(whole[:0], row...), added...)
			row = whole
		}
		chosen = pick(chosen[:0], row, s.places)
		if err := use(chosen); err != nil {
			return err
		}
		counters.Rows++
		if s.isAtLimit() {
			return rowpass.ErrEnough
		}
		return nil
	})
}

func (s *selection) isAtLimit() bool { return s.limit > 0 && s.pass.Log.Counters.Rows == s.limit }

// pick appends the elements at some places.
func pick[T table.Cell | table.Column](dst, from []T, places []int) []T {
	for _, place := range places {
		dst = append(dst, from[place])
	}
	return dst
}
