package table

import (
	"fmt"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

const (
	// A row group ends with the batch that reaches either limit. It waits in
	// memory until then, compressed.
	rowGroupRows  = 1 << 20
	rowGroupBytes = 32 << 20

	// dictionaryRows are enough to tell that a column repeats.
	dictionaryRows = 1000

	noFieldID = -1
)

// Definition levels: how much of the path to a value exists.
const (
	levelMissing = 0
	levelPresent = 1 // a scalar, or a list with no elements
	levelElement = 3 // inside the list, its repeated group and its optional element
)

// parquetSink uses the column writers directly. The pqarrow package would add
// gRPC to the binary and to every start.
type parquetSink struct {
	w    io.Writer
	root *schema.GroupNode
	// These are nil for a whole file.
	section *sectionWriter
	footer  *[]byte

	file       *file.Writer                // nil before the first batch
	group      file.BufferedRowGroupWriter // nil between groups
	rows, size int
	// bounds has those of each column, for each row group so far.
	bounds [][]textBounds

	defined, repeated []int16
	strings           []parquet.ByteArray
}

func newParquetSink(w io.Writer, columns []Column, footer *[]byte) (batchSink, error) {
	fields := make(schema.FieldList, len(columns))
	for i, c := range columns {
		var err error
		if fields[i], err = parquetField(c); err != nil {
			return nil, fmt.Errorf("column %q: %w", c.Name, err)
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, noFieldID)
	if err != nil {
		return nil, err
	}
	sink := &parquetSink{w: w, root: root, footer: footer}
	if footer != nil {
		sink.section = &sectionWriter{w: w}
		sink.w = sink.section
	}
	return sink, nil
}

// begin takes the first batch, if there is one.
func (s *parquetSink) begin(vectors []vector, rows int) (err error) {
	properties := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd),
		parquet.WithCompressionLevel(1),
		// When a dictionary overflows, arrow-go lists the column's encodings in map order, and
		// the bytes differ from run to run. So only a column that repeats has one, without a limit.
		parquet.WithDictionaryDefault(false),
		parquet.WithDictionaryPageSizeLimit(math.MaxInt32),
	}
	for i, leaf := range schema.NewSchema(s.root).Columns() {
		if leaf.PhysicalType() == parquet.Types.ByteArray {
			properties = append(properties, parquet.WithStatsFor(leaf.Path(), false)) // see textBounds
		}
		if rows >= dictionaryRows && vectors[i].repeats > rows*3/4 {
			properties = append(properties, parquet.WithDictionaryFor(leaf.Path(), true))
		}
	}
	s.file, err = file.NewParquetWriterWithError(s.w, s.root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	return err
}

// parquetTypes returns how a cell, or an element of a list, is stored.
func parquetTypes(t Type) (schema.LogicalType, parquet.Type) {
	switch t {
	case JSON:
		return schema.JSONLogicalType{}, parquet.Types.ByteArray
	case Binary:
		return schema.NoLogicalType{}, parquet.Types.ByteArray
	case Int:
		return schema.NoLogicalType{}, parquet.Types.Int64
	case Float:
		return schema.NoLogicalType{}, parquet.Types.Double
	case Bool:
		return schema.NoLogicalType{}, parquet.Types.Boolean
	case Time:
		return schema.NewTimestampLogicalType(true, schema.TimeUnitMicros), parquet.Types.Int64
	}
	return schema.StringLogicalType{}, parquet.Types.ByteArray
}

func parquetField(c Column) (schema.Node, error) {
	const noLength = -1
	optional := parquet.Repetitions.Optional
	logical, physical := parquetTypes(c.Type)
	node, err := schema.NewPrimitiveNodeLogical(c.Name, optional, logical, physical, noLength, noFieldID)
	if err != nil || c.Type != Strings {
		return node, err
	}
	return schema.ListOf(node, optional, noFieldID)
}

func (s *parquetSink) writeBatch(vectors []vector, rows, size int) (err error) {
	if s.file == nil {
		if err := s.begin(vectors, rows); err != nil {
			return err
		}
	}
	if s.group == nil {
		if s.group, err = s.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
		s.bounds = append(s.bounds, make([]textBounds, len(vectors)))
	}
	bounds := s.bounds[len(s.bounds)-1]
	for i := range vectors {
		column, err := s.group.Column(i)
		if err != nil {
			return err
		}
		if err := s.writeVector(column, &vectors[i], &bounds[i]); err != nil {
			return err
		}
	}
	s.rows += rows
	s.size += size
	if s.rows < rowGroupRows && s.size < rowGroupBytes {
		return nil
	}
	return s.closeGroup()
}

func (s *parquetSink) closeGroup() error {
	group := s.group
	s.group, s.rows, s.size = nil, 0, 0
	return group.Close()
}

func (s *parquetSink) writeVector(column file.ColumnChunkWriter, v *vector, bounds *textBounds) (err error) {
	var repeated []int16
	if v.kind == Strings {
		s.setListLevels(v)
		repeated = s.repeated
	} else {
		s.setScalarLevels(v)
	}
	switch column := column.(type) {
	case *file.Int64ColumnChunkWriter:
		_, err = column.WriteBatch(dropMissing(v.ints, v.present), s.defined, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = column.WriteBatch(dropMissing(v.floats, v.present), s.defined, nil)
	case *file.BooleanColumnChunkWriter:
		_, err = column.WriteBatch(dropMissing(v.bools, v.present), s.defined, nil)
	case *file.ByteArrayColumnChunkWriter:
		s.strings = s.strings[:0]
		for i := range len(v.texts) - 1 {
			if v.kind == Strings || v.present[i] {
				s.strings = append(s.strings, v.textAt(i))
			}
		}
		bounds.add(s.strings, len(s.defined))
		_, err = column.WriteBatch(s.strings, s.defined, repeated)
	default:
		err = fmt.Errorf("unexpected Parquet column writer %T", column)
	}
	return err
}

func (s *parquetSink) setScalarLevels(v *vector) {
	s.defined = s.defined[:0]
	for _, present := range v.present {
		s.defined = append(s.defined, presenceLevel(present))
	}
}

func (s *parquetSink) setListLevels(v *vector) {
	s.defined, s.repeated = s.defined[:0], s.repeated[:0]
	for i, present := range v.present {
		elements := v.lists[i+1] - v.lists[i]
		if elements == 0 {
			s.defined, s.repeated = append(s.defined, presenceLevel(present)), append(s.repeated, 0)
		}
		for j := range elements {
			s.defined, s.repeated = append(s.defined, levelElement), append(s.repeated, int16(min(j, 1)))
		}
	}
}

func presenceLevel(present bool) int16 {
	if present {
		return levelPresent
	}
	return levelMissing
}

// dropMissing packs the values in place, since Parquet has no slot for a missing one.
func dropMissing[T int64 | float64 | bool](values []T, present []bool) []T {
	kept := values[:0]
	for i, value := range values {
		if present[i] {
			kept = append(kept, value)
		}
	}
	return kept
}

func (s *parquetSink) close() error {
	if s.file == nil {
		if err := s.begin(nil, 0); err != nil {
			return err
		}
	}
	if s.group != nil {
		if err := s.closeGroup(); err != nil {
			return err
		}
	}
	// These row groups are the ones that Close puts in the footer.
	footer, err := s.file.FileMetadata()
	if err != nil {
		return err
	}
	for number, group := range footer.RowGroups {
		for i, column := range group.Columns {
			if footer.Schema.Column(i).PhysicalType() == parquet.Types.ByteArray {
				column.MetaData.Statistics = s.bounds[number][i].statistics().ToThrift()
			}
		}
	}
	if s.section != nil {
		s.section.footer = s.footer
	}
	return s.file.Close()
}
