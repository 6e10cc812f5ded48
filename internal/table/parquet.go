package table

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

const (
	// A row group ends with the row that reaches either limit. It waits in
	// memory until then, compressed.
	rowGroupRows  = 1 << 20
	rowGroupBytes = 32 << 20

	noFieldID = -1
)

// parquetWriter takes the schema and the footer from the library, and encodes the pages itself.
// The library's column writers copy each value three times, and hash those that repeat.
type parquetWriter struct {
	out *bufio.Writer
	// offset counts the magic also in a section, which lacks it.
	offset int64
	// footer is nil for a whole file.
	footer *[]byte

	file       *metadata.FileMetaDataBuilder
	chunks     []columnChunk
	rows, size int
}

func newParquetWriter(w io.Writer, columns []Column, footer *[]byte) (Writer, error) {
	fields := make(schema.FieldList, len(columns))
	chunks := make([]columnChunk, len(columns))
	pages := new(pageEncoder)
	for i, c := range columns {
		var err error
		if fields[i], err = parquetField(c); err != nil {
			return nil, fmt.Errorf("column %q: %w", c.Name, err)
		}
		chunks[i] = columnChunk{kind: c.Type, encoder: pages}
		chunks[i].reset()
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, noFieldID)
	if err != nil {
		return nil, err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd))
	p := &parquetWriter{
		out:    bufio.NewWriterSize(w, bufferSize),
		offset: int64(len(parquetMagic)),
		footer: footer,
		file:   metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, nil),
		chunks: chunks,
	}
	if footer == nil {
		_, err = p.out.WriteString(parquetMagic)
	}
	return p, err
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

func (p *parquetWriter) Write(row []Cell) error {
	size := 0
	for i := range row {
		size += row[i].size(p.chunks[i].kind)
	}
	if size > maxRowBytes {
		return errLargeRow(size)
	}
	for i := range row {
		p.chunks[i].add(&row[i])
	}
	p.rows++
	p.size += size
	if p.rows < rowGroupRows && p.size < rowGroupBytes {
		return nil
	}
	return p.endGroup()
}

func (p *parquetWriter) endGroup() error {
	if p.rows == 0 {
		return nil
	}
	group := p.file.AppendRowGroup()
	group.SetNumRows(p.rows)
	p.rows, p.size = 0, 0
	for i := range p.chunks {
		size, err := p.chunks[i].writeTo(p.out, p.offset, group.NextColumnChunk())
		if err != nil {
			return err
		}
		p.offset += size
	}
	return group.Finish(0, 0) // encodeFooter numbers the groups.
}

func (p *parquetWriter) Flush() error { return nil }

func (p *parquetWriter) Close() error {
	if err := p.endGroup(); err != nil {
		return err
	}
	file, err := p.file.Finish()
	if err != nil {
		return err
	}
	footer, err := encodeFooter(file)
	if err != nil {
		return err
	}
	if p.footer != nil {
		*p.footer = append(*p.footer, footer...)
	} else if _, err := p.out.Write(footer); err != nil {
		return err
	}
	return p.out.Flush()
}

// encodeFooter returns all that follows the row groups.
func encodeFooter(file *metadata.FileMetaData) ([]byte, error) {
	for i, group := range file.RowGroups {
		group.Ordinal = nil
		if len(file.RowGroups) <= math.MaxInt16 {
			group.Ordinal = new(int16(i))
		}
	}
	var footer bytes.Buffer
	size, err := file.WriteTo(&footer, nil)
	return append(binary.LittleEndian.AppendUint32(footer.Bytes(), uint32(size)), parquetMagic...), err
}
