package fulltext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/ncruces/go-sqlite3"
)

// The tables behind FTS5 are filled here, in the format that its manual gives under "FTS5
// Data Structures". Inserting the text through FTS5 takes several times as long.
const (
	// Four leaves fill a block.
	leafSize       = 4050
	leafHeaderSize = 4
	// These are the numbers of records in the table of data. The only segment is number 1.
	averagesRecord  = 1
	structureRecord = 10
	segmentRecords  = 1 << 37
	// mainIndex comes before each term, to tell it from those of an index of prefixes.
	mainIndex = '0'
	// A list of positions has the step to each, plus positionBias, and newColumn before a column's number.
	newColumn    = 1
	positionBias = 2
)

// A segmentWriter writes sorted terms as the only segment of an empty FTS5 table.
type segmentWriter struct {
	data, index *sqlite3.Stmt
	// err is the first failure. Nothing is written after it.
	err error

	// leaves counts those that are written. The footer has the offsets of the terms in leaf.
	leaves       int
	leaf, footer []byte
	lastOffset   int
	term         []byte
	// lastID is 0 where a page's number is to be written in full.
	lastID int
	// needsOffset says that the leaf has neither a term nor a page yet.
	needsOffset bool
}

func newSegmentWriter(db *sqlite3.Conn, table string) (*segmentWriter, error) {
	w := &segmentWriter{leaf: make([]byte, leafHeaderSize, 2*leafSize)}
	return w, prepare(db, []statement{
		{&w.data, `REPLACE INTO ` + table + `_data VALUES (?, ?)`},
		{&w.index, `INSERT INTO ` + table + `_idx VALUES (1, ?, ?)`},
	})
}

func (w *segmentWriter) room() int { return leafSize - len(w.leaf) - len(w.footer) }

// setTerm does nothing for the term in hand.
func (w *segmentWriter) setTerm(token []byte) {
	shared := 0
	if len(w.term) > 0 {
		if bytes.Equal(w.term[1:], token) {
			return
		}
		for shared < len(w.term)-1 && shared < len(token) && w.term[1+shared] == token[shared] {
			shared++
		}
		shared++
	}
	w.term = append(append(w.term[:0], mainIndex), token...)
	if len(w.term)+2 >= w.room() {
		w.endLeaf()
	}
	isFirst := len(w.footer) == 0
	w.footer = appendVarint(w.footer, len(w.leaf)-w.lastOffset)
	w.lastOffset = len(w.leaf)
	if isFirst {
		w.addToIndex(w.term[:shared+1])
		shared = 0
	} else {
		w.leaf = appendVarint(w.leaf, shared)
	}
	w.leaf = appendVarint(w.leaf, len(w.term)-shared)
	w.leaf = append(w.leaf, w.term[shared:]...)
	w.lastID = 0
	w.needsOffset = false
}

// addToIndex takes a key that is after every term of earlier leaves.
func (w *segmentWriter) addToIndex(key []byte) {
	if w.leaves == 0 {
		key = key[:0]
	}
	// The lowest bit would say that the leaf has an index of pages.
	w.execute(w.index, w.index.BindBlob(1, key), w.index.BindInt(2, (w.leaves+1)<<1))
}

// addPosting takes the pages of a term in order.
func (w *segmentWriter) addPosting(id int, positions []byte) {
	if w.room() <= 0 {
		w.endLeaf()
	}
	if w.needsOffset {
		binary.BigEndian.PutUint16(w.leaf, uint16(len(w.leaf)))
		w.needsOffset = false
		w.lastID = 0
	}
	w.leaf = appendVarint(w.leaf, id-w.lastID)
	w.lastID = id
	// The lowest bit would say that the page is deleted.
	w.leaf = appendVarint(w.leaf, len(positions)<<1)
	for len(positions) > max(w.room(), 0) {
		cut := max(w.room(), 0)
		for cut > 0 && positions[cut-1] >= 0x80 {
			cut++ // A number stays in one leaf.
		}
		w.leaf = append(w.leaf, positions[:cut]...)
		positions = positions[cut:]
		w.endLeaf()
	}
	w.leaf = append(w.leaf, positions...)
}

func (w *segmentWriter) endLeaf() {
	if len(w.leaf) == leafHeaderSize {
		return
	}
	binary.BigEndian.PutUint16(w.leaf[2:], uint16(len(w.leaf)))
	w.leaves++
	w.put(segmentRecords+int64(w.leaves), append(w.leaf, w.footer...))
	w.leaf = w.leaf[:leafHeaderSize]
	clear(w.leaf)
	w.footer = w.footer[:0]
	w.lastOffset = 0
	w.needsOffset = true
}

func (w *segmentWriter) put(record int64, data []byte) {
	w.execute(w.data, w.data.BindInt64(1, record), w.data.BindBlob(2, data))
}

func (w *segmentWriter) execute(s *sqlite3.Stmt, bound ...error) {
	if w.err == nil {
		w.err = execute(s, bound...)
	}
}

// finish takes the number of rows, and of tokens in each column.
func (w *segmentWriter) finish(rows int, totals []int) error {
	w.endLeaf()
	if w.leaves == 0 {
		return w.err
	}
	averages := appendVarint(nil, rows)
	for _, total := range totals {
		averages = appendVarint(averages, total)
	}
	w.put(averagesRecord, averages)
	const cookieSize, levels, segments, merging, segment, firstLeaf = 4, 1, 1, 0, 1, 1
	structure := make([]byte, cookieSize)
	for _, n := range []int{levels, segments, w.leaves, merging, segments, segment, firstLeaf, w.leaves} {
		structure = appendVarint(structure, n)
	}
	w.put(structureRecord, structure)
	return w.err
}

func (w *segmentWriter) close() error { return errors.Join(w.data.Close(), w.index.Close()) }

// appendVarint appends a number below 2^56 as SQLite writes it, the highest bits first.
func appendVarint(dst []byte, n int) []byte {
	if n >= 0x80 {
		for shift := (bits.Len(uint(n)) - 1) / 7 * 7; shift > 0; shift -= 7 {
			dst = append(dst, byte(n>>shift)|0x80)
		}
	}
	return append(dst, byte(n)&0x7f)
}
