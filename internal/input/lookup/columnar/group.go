package columnar

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/content/keyrange"
	"github.com/warcmill/warcmill/internal/store"
)

// readGroup adds the wanted rows of a row group to the sorter.
func (s *search) readGroup(ctx context.Context, g rowGroup) error {
	var line []byte
	var sortErr error
	err := s.scan(ctx, g, func(c *cdxindex.Capture) (bool, error) {
		line = c.AppendCDXJ(line[:0])
		sortErr = s.sorter.Add(line)
		return true, sortErr
	})
	if err == nil || sortErr != nil {
		return err
	}
	hole := &cdxindex.HoleError{Part: fmt.Sprintf("%s, row group %d", store.Redact(g.name), g.number), From: g.First, Err: err}
	if g.Last != keyrange.AfterAll {
		hole.To = g.Last
	}
	return hole
}

func (s *search) scan(ctx context.Context, g rowGroup, take func(*cdxindex.Capture) (bool, error)) (err error) {
	defer asError(&err)
	f, err := g.footer()
	if err != nil {
		return err
	}
	src := &ranges{ctx: ctx, store: s.Store, info: f.info}
	reader, err := file.NewParquetReader(src.seekable(), file.WithMetadata(f.meta))
	if err != nil {
		return err
	}
	sel := selection{ctx: ctx, group: reader.RowGroup(g.number), schema: f.meta.Schema}
	if err := sel.selectAll(f); err != nil {
		return err
	}
	if s.NewJudge != nil {
		err = sel.narrow(coarseColumns, s.NewJudge())
	}
	if err == nil && !s.wanted.Covers(g.First, g.Last) {
		err = sel.narrow([]string{keyColumn}, func(c *cdxindex.Capture) (bool, error) { return s.wanted.Holds(c.Key), nil })
	}
	if src.last = true; err == nil {
		err = sel.narrow(allColumns, take)
	}
	return err
}

// selection is the rows of a row group that are still wanted.
type selection struct {
	ctx    context.Context
	group  *file.RowGroupReader
	schema *schema.Schema
	wanted []bool
}

const (
	batchRows = 1024
	// maxRows is far beyond real row groups, and bounds what a damaged footer can ask for.
	maxRows = 1 << 28
)

func (s *selection) selectAll(f footer) error {
	rows := s.group.NumRows()
	if rows < 0 || rows > maxRows {
		return fmt.Errorf("it claims %d rows, and the limit is %d", rows, maxRows)
	}
	if size := s.group.MetaData().TotalCompressedSize(); size > f.info.Size {
		return fmt.Errorf("it claims %d bytes, which is more than the file has", size)
	}
	s.wanted = slices.Repeat([]bool{true}, int(rows))
	return nil
}

// narrow reads some columns of the wanted rows, and keeps the rows that keep takes.
func (s *selection) narrow(names []string, keep func(*cdxindex.Capture) (bool, error)) error {
	for len(s.wanted) > 0 && !s.wanted[len(s.wanted)-1] {
		s.wanted = s.wanted[:len(s.wanted)-1]
	}
	if len(s.wanted) == 0 {
		return nil
	}
	var fillers []filler
	for _, name := range names {
		// Older files lack the later columns.
		if i := s.schema.ColumnIndexByName(name); i >= 0 {
			reader, err := s.group.Column(i)
			if err != nil {
				return err
			}
			fill, err := newFiller(name, reader)
			if err != nil {
				return err
			}
			fillers = append(fillers, fill)
		}
	}
	batch := make([]cdxindex.Capture, batchRows)
	for wanted := range slices.Chunk(s.wanted, batchRows) {
		clear(batch)
		err := s.ctx.Err()
		for i := 0; err == nil && i < len(fillers); i++ {
			err = fillers[i](batch, wanted)
		}
		for i := 0; err == nil && i < len(wanted); i++ {
			if wanted[i] {
				wanted[i], err = keep(&batch[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
