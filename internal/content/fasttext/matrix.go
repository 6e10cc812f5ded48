package fasttext

import (
	"encoding/binary"
	"math"
)

// A matrix reads its rows from the bytes of the file.
//
// Products here are converted to float32 before they are added. That forbids fused
// multiply-add, with which some processors would give other results.
type matrix interface {
	addRow(sum []float32, row int)
}

func readMatrix(r *reader, quantised bool, rows, columns int) matrix {
	hasNorms := quantised && r.flag()
	r.within("the rows", r.int64(), rows, rows)
	r.within("the columns", r.int64(), columns, columns)
	if !quantised {
		return dense(r.array(rows, 4*columns))
	}
	m := &quantisedMatrix{codes: r.bytes(r.int32())}
	m.quantiser = readQuantiser(r, columns)
	r.within("the codes", len(m.codes), rows*m.parts, rows*m.parts)
	if hasNorms {
		m.normCodes = r.bytes(rows)
		m.norms = readQuantiser(r, 1).centroids
	}
	return m
}

// dense is rows of little-endian floats, which need not be aligned in the file.
type dense []byte

func (d dense) addRow(sum []float32, row int) {
	values := d[4*row*len(sum):][:4*len(sum)]
	for i := range sum {
		sum[i] += floatAt(values, i)
	}
}

func floatAt(values []byte, i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(values[4*i : 4*i+4]))
}

const centroidsPerPart = 256

// A quantiser splits a row into parts of one width, but for a narrower last one.
type quantiser struct {
	parts, width int
	centroids    []float32
}

func readQuantiser(r *reader, columns int) quantiser {
	r.within("a quantiser's dimensions", r.int32(), columns, columns)
	parts := r.int32()
	q := quantiser{width: r.within("dsub", r.int32(), 1, math.MaxInt32)}
	q.parts = (columns-1)/q.width + 1
	r.within("a quantiser's parts", parts, q.parts, q.parts)
	lastWidth := columns - (q.parts-1)*q.width
	r.within("the width of the last part", r.int32(), lastWidth, lastWidth)
	values := r.array(columns*centroidsPerPart, 4)
	q.centroids = make([]float32, len(values)/4)
	for i := range q.centroids {
		q.centroids[i] = floatAt(values, i)
	}
	return q
}

// A quantisedMatrix names a centroid for each part of a row, and perhaps a norm.
type quantisedMatrix struct {
	quantiser
	codes     []byte
	normCodes []byte
	norms     []float32
}

func (m *quantisedMatrix) addRow(sum []float32, row int) {
	norm := float32(1)
	if m.norms != nil {
		norm = m.norms[m.normCodes[row]]
	}
	for part, code := range m.codes[row*m.parts:][:m.parts] {
		start := part * m.width
		width := min(m.width, len(sum)-start)
		for i, value := range m.centroids[start*centroidsPerPart+int(code)*width:][:width] {
			sum[start+i] += float32(norm * value)
		}
	}
}
