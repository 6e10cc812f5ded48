package fulltext

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
)

// These are about the bytes that an inverter needs for each token and each term in memory.
const (
	tokenCost = 12
	termCost  = 80
)

// An inverter turns the tokens of pages into the pages of terms. What does not fit in
// memory goes to a file as a sorted run. A run has, for each term, that and its postings,
// each after its size. A posting is the step from the page before, and the sized positions.
type inverter struct {
	memory int
	file   *scratchFile
	out    *bufio.Writer
	// runEnds are offsets in the file.
	runEnds []int64

	terms *termTable
	// tokens are the numbers of terms, field after field.
	tokens []uint32
	fields []field
	places []place

	// rows counts all pages, and totals the tokens of each column.
	rows   int
	totals []int
}

// A field is one column of one page.
type field struct{ id, column, start int }

// A place is where a token stands.
type place struct{ field, position uint32 }

func newInverter(file *scratchFile, columns int, memory int64) *inverter {
	return &inverter{memory: int(memory), file: file, out: bufio.NewWriterSize(file, 64<<10), terms: newTermTable(), totals: make([]int, columns)}
}

// begin starts a field. They come in the order of pages, and then of columns.
func (v *inverter) begin(id, column int) {
	v.fields = append(v.fields, field{id, column, len(v.tokens)})
}

func (v *inverter) add(token []byte) { v.tokens = append(v.tokens, v.terms.numberOf(token)) }

// addText returns the number of tokens.
func (v *inverter) addText(text string) int {
	before := len(v.tokens)
	for token := range Tokens(text) {
		v.add(token.Text)
	}
	return len(v.tokens) - before
}

// endPage follows the last field of a page.
func (v *inverter) endPage() error {
	v.rows++
	if tokenCost*(len(v.tokens)+2*len(v.fields))+termCost*v.terms.count()+len(v.terms.text) < v.memory {
		return nil
	}
	return v.writeRun()
}

func (v *inverter) writeRun() error {
	ends := v.sortPlaces()
	var postings, positions, record []byte
	for _, slot := range v.terms.sort() {
		var start uint32
		if slot.number > 0 {
			start = ends[slot.number-1]
		}
		postings = postings[:0]
		lastID := 0
		for places := v.places[start:ends[slot.number]]; len(places) > 0; {
			id := v.fields[places[0].field].id
			positions, places = v.appendPositions(positions[:0], places)
			postings = binary.AppendUvarint(postings, uint64(id-lastID))
			postings = appendSized(postings, positions)
			lastID = id
		}
		record = appendSized(appendSized(record[:0], v.terms.term(slot.number)), postings)
		if _, err := v.out.Write(record); err != nil {
			return err
		}
	}
	v.terms.reset()
	v.tokens = v.tokens[:0]
	v.fields = v.fields[:0]
	if err := v.out.Flush(); err != nil {
		return err
	}
	end, err := v.file.Seek(0, io.SeekCurrent)
	v.runEnds = append(v.runEnds, end)
	return err
}

func appendSized(dst, data []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

// cutSized undoes appendSized.
func cutSized(packed []byte) (data, rest []byte, ok bool) {
	size, n := binary.Uvarint(packed)
	if n <= 0 || size > uint64(len(packed)-n) {
		return nil, nil, false
	}
	return packed[n:][:size], packed[n:][size:], true
}

// sortPlaces is a counting sort by term. It returns where the places of each term end.
func (v *inverter) sortPlaces() []uint32 {
	next := make([]uint32, v.terms.count())
	for _, term := range v.tokens {
		next[term]++
	}
	var start uint32
	for term, count := range next {
		next[term] = start
		start += count
	}
	v.places = slices.Grow(v.places[:0], len(v.tokens))[:len(v.tokens)]
	for i, f := range v.fields {
		end := len(v.tokens)
		if i+1 < len(v.fields) {
			end = v.fields[i+1].start
		}
		v.totals[f.column] += end - f.start
		for position, term := range v.tokens[f.start:end] {
			v.places[next[term]] = place{uint32(i), uint32(position)}
			next[term]++
		}
	}
	return next
}

// appendPositions appends the places in the first page as FTS5's position list, and returns the rest.
func (v *inverter) appendPositions(dst []byte, places []place) (_ []byte, rest []place) {
	id := v.fields[places[0].field].id
	for len(places) > 0 && v.fields[places[0].field].id == id {
		at := places[0].field
		if column := v.fields[at].column; column > 0 {
			dst = append(dst, newColumn, byte(column))
		}
		var last uint32
		for ; len(places) > 0 && places[0].field == at; places = places[1:] {
			dst = appendVarint(dst, int(places[0].position-last)+positionBias)
			last = places[0].position
		}
	}
	return dst, places
}
