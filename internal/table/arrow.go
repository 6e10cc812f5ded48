package table

import (
	"bufio"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A batch ends at the first of these limits.
const (
	batchRows  = 1 << 16
	batchBytes = 1 << 20
)

// arrowWriter writes the IPC file format, uncompressed so that readers can map it.
type arrowWriter struct {
	out        *bufio.Writer
	file       *ipc.FileWriter
	schema     *arrow.Schema
	vectors    []vector
	rows, size int
}

func newArrowWriter(w io.Writer, columns []Column) (Writer, error) {
	vectors := make([]vector, len(columns))
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		vectors[i].kind = c.Type
		vectors[i].reset()
		fields[i] = arrow.Field{Name: c.Name, Type: arrowType(c.Type), Nullable: true}
		if c.Type == JSON {
			fields[i].Metadata = arrow.NewMetadata(
				[]string{ipc.ExtensionTypeKeyName, ipc.ExtensionMetadataKeyName},
				[]string{"arrow.json", ""})
		}
	}
	schema := arrow.NewSchema(fields, nil)
	out := bufio.NewWriterSize(w, bufferSize)
	file, err := ipc.NewFileWriter(out, ipc.WithSchema(schema))
	return &arrowWriter{out: out, file: file, schema: schema, vectors: vectors}, err
}

func arrowType(t Type) arrow.DataType {
	switch t {
	case Int:
		return arrow.PrimitiveTypes.Int64
	case Float:
		return arrow.PrimitiveTypes.Float64
	case Bool:
		return arrow.FixedWidthTypes.Boolean
	case Time:
		return arrow.FixedWidthTypes.Timestamp_us
	case Binary:
		return arrow.BinaryTypes.Binary
	case Strings:
		return arrow.ListOf(arrow.BinaryTypes.String)
	}
	return arrow.BinaryTypes.String
}

func (w *arrowWriter) Write(row []Cell) error {
	size := 0
	for i := range row {
		size += w.vectors[i].add(&row[i])
	}
	if size > maxRowBytes {
		return errLargeRow(size)
	}
	w.rows++
	w.size += size
	if w.rows < batchRows && w.size < batchBytes {
		return nil
	}
	return w.endBatch()
}

// endBatch wraps the vectors' memory without copying it. The garbage
// collector owns all of it, so nothing needs releasing.
func (w *arrowWriter) endBatch() error {
	if w.rows == 0 {
		return nil
	}
	arrays := make([]arrow.Array, len(w.vectors))
	for i := range w.vectors {
		arrays[i] = array.MakeFromData(arrowData(&w.vectors[i]))
	}
	err := w.file.Write(array.NewRecordBatch(w.schema, arrays, int64(w.rows)))
	w.rows, w.size = 0, 0
	for i := range w.vectors {
		w.vectors[i].reset()
	}
	return w.cause(err)
}

func (w *arrowWriter) Flush() error { return nil }

func (w *arrowWriter) Close() error {
	if err := w.endBatch(); err != nil {
		return err
	}
	if err := w.file.Close(); err != nil {
		return w.cause(err)
	}
	return w.out.Flush()
}

// cause prefers the destination's own error to err, so that callers can
// recognise a full disk or a closed pipe however the library reports it.
func (w *arrowWriter) cause(err error) error {
	if _, failed := w.out.Write(nil); failed != nil {
		return failed
	}
	return err
}

func arrowData(v *vector) arrow.ArrayData {
	validity, present := bitmap(v.present)
	buffers := []*memory.Buffer{validity}
	var children []arrow.ArrayData
	switch v.kind {
	case Int, Time:
		buffers = append(buffers, buffer(v.ints))
	case Float:
		buffers = append(buffers, buffer(v.floats))
	case Bool:
		values, _ := bitmap(v.bools)
		buffers = append(buffers, values)
	case String, JSON, Binary:
		buffers = append(buffers, buffer(v.texts), buffer(v.text))
	case Strings:
		buffers = append(buffers, buffer(v.lists))
		elements := []*memory.Buffer{nil, buffer(v.texts), buffer(v.text)}
		children = append(children, array.NewData(arrow.BinaryTypes.String, len(v.texts)-1, elements, nil, 0, 0))
	}
	return array.NewData(arrowType(v.kind), len(v.present), buffers, children, len(v.present)-present, 0)
}

func buffer[T byte | int32 | int64 | float64](values []T) *memory.Buffer {
	return memory.NewBufferBytes(arrow.GetBytes(values))
}

func bitmap(bits []bool) (packed *memory.Buffer, set int) {
	b := make([]byte, (len(bits)+7)/8)
	for i, bit := range bits {
		if bit {
			b[i/8] |= 1 << (i % 8)
			set++
		}
	}
	return buffer(b), set
}
