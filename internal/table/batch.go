package table

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

const (
	// A batch ends at the first of these limits.
	batchRows  = 1 << 16
	batchBytes = 1 << 20

	// maxRowBytes keeps a batch well within the 32-bit sizes of Parquet and Arrow.
	maxRowBytes = 1 << 30
)

// A batchSink is a format that takes rows a column at a time. It keeps no
// reference to the vectors.
type batchSink interface {
	writeBatch(vectors []vector, rows, size int) error
	close() error
}

// batchWriter turns rows into columns.
type batchWriter struct {
	out     *bufio.Writer
	sink    batchSink
	vectors []vector
	rows    int
	size    int
}

func newBatchWriter(w io.Writer, columns []Column, newSink func(io.Writer, []Column) (batchSink, error)) (Writer, error) {
	// Besides joining small writes, this hides w's Close from the Parquet writer.
	out := bufio.NewWriterSize(w, bufferSize)
	sink, err := newSink(out, columns)
	if err != nil {
		return nil, err
	}
	vectors := make([]vector, len(columns))
	for i, c := range columns {
		vectors[i].kind = c.Type
		vectors[i].reset()
	}
	return &batchWriter{out: out, sink: sink, vectors: vectors}, nil
}

func (w *batchWriter) Write(row []Cell) error {
	size := 0
	for i := range row {
		size += w.vectors[i].add(&row[i])
	}
	if size > maxRowBytes {
		return fmt.Errorf("a row of %d bytes is over the limit of 1 GiB for Parquet and Arrow", size)
	}
	w.rows++
	w.size += size
	if w.rows < batchRows && w.size < batchBytes {
		return nil
	}
	return w.endBatch()
}

func (w *batchWriter) endBatch() error {
	if w.rows == 0 {
		return nil
	}
	err := w.sink.writeBatch(w.vectors, w.rows, w.size)
	w.rows, w.size = 0, 0
	for i := range w.vectors {
		w.vectors[i].reset()
	}
	return w.cause(err)
}

func (w *batchWriter) Flush() error { return nil }

func (w *batchWriter) Close() error {
	if err := w.endBatch(); err != nil {
		return err
	}
	if err := w.sink.close(); err != nil {
		return w.cause(err)
	}
	return w.out.Flush()
}

// cause prefers the destination's own error to err, so that callers can
// recognise a full disk or a closed pipe however the libraries report it.
func (w *batchWriter) cause(err error) error {
	if _, failed := w.out.Write(nil); failed != nil {
		return failed
	}
	return err
}

// vector holds one column of a batch much as Arrow does: a missing value has
// a slot like any other.
type vector struct {
	kind    Type
	present []bool
	ints    []int64 // Int, and Time in microseconds
	floats  []float64
	bools   []bool
	text    []byte
	texts   []int32 // string i is text[texts[i]:texts[i+1]]
	lists   []int32 // list i is the strings from lists[i] to lists[i+1]
	// repeats counts the strings that are the same as the one before.
	repeats int
}

func (v *vector) reset() {
	v.present, v.ints, v.floats, v.bools, v.text = v.present[:0], v.ints[:0], v.floats[:0], v.bools[:0], v.text[:0]
	v.repeats = 0
	v.texts, v.lists = append(v.texts[:0], 0), append(v.lists[:0], 0)
}

// add appends a cell and returns about how many bytes it takes.
func (v *vector) add(c *Cell) int {
	const slotSize = 8
	present := !c.missing(v.kind)
	v.present = append(v.present, present)
	if !present {
		c = &missingCell
	}
	before := len(v.text)
	switch v.kind {
	case Int:
		v.ints = append(v.ints, c.Int)
	case Time:
		v.ints = append(v.ints, c.Time.UnixMicro())
	case Float:
		v.floats = append(v.floats, c.Float)
	case Bool:
		v.bools = append(v.bools, c.Bool)
	case String, JSON:
		switch {
		case v.kind == JSON && present:
			v.endText(appendEmbeddedJSON(v.text, c.Text))
		case len(v.texts) > 1 && bytes.Equal(c.Text, v.textAt(len(v.texts)-2)):
			v.repeats++
			v.endText(append(v.text, c.Text...))
		default:
			v.endText(appendValidUTF8(v.text, c.Text))
		}
	case Binary:
		v.endText(append(v.text, c.Text...))
	case Strings:
		for _, s := range c.List {
			v.endText(appendValidUTF8(v.text, s))
		}
		v.lists = append(v.lists, int32(len(v.texts)-1))
		before -= slotSize * len(c.List)
	}
	return slotSize + len(v.text) - before
}

var missingCell Cell

func (v *vector) endText(text []byte) {
	v.text, v.texts = text, append(v.texts, int32(len(text)))
}

func (v *vector) textAt(i int) []byte {
	return v.text[v.texts[i]:v.texts[i+1]]
}
