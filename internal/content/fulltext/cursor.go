package fulltext

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

var errBadLeaf = fmt.Errorf("%w: a list of words is malformed", ErrDamaged)

// A cursor reads the postings of one term, as a segmentWriter has written them. FTS5's own
// takes several times as long to count them.
type cursor struct {
	// id and positions are the posting in hand.
	id        int
	positions []byte
	err       error

	// load returns a leaf in place of an earlier one, or nothing after the last.
	load   func(number int, buffer []byte) ([]byte, error)
	number int
	leaf   []byte
	// rest is what the leaf has left for the term. goesOn says that the next may have more.
	rest   []byte
	goesOn bool
	// lastID is 0 where a page's number is written in full.
	lastID int
	joined []byte
}

// loadLeaf returns a leaf up to its footer, and that.
func (c *cursor) loadLeaf(number int) (body, footer []byte) {
	c.number = number
	c.lastID = 0
	c.rest = nil
	c.goesOn = false
	if c.leaf, c.err = c.load(number, c.leaf[:0]); c.err != nil || len(c.leaf) == 0 {
		return nil, nil
	}
	size := 0
	if len(c.leaf) >= leafHeaderSize {
		size = int(binary.BigEndian.Uint16(c.leaf[2:]))
	}
	if size < leafHeaderSize || size > len(c.leaf) {
		c.err = errBadLeaf
		return nil, nil
	}
	return c.leaf[:size], c.leaf[size:]
}

// seek finds a term in the leaf that would have it. If it is not there, no posting follows.
func (c *cursor) seek(number int, want []byte) {
	body, footer := c.loadLeaf(number)
	var term []byte
	for start := 0; len(footer) > 0 && c.err == nil; {
		start += c.takeVarint(&footer)
		end := len(body)
		if next := footer; len(next) > 0 {
			end = start + c.takeVarint(&next)
		}
		if end > len(body) || start > end {
			c.err = errBadLeaf
			return
		}
		entry := body[start:end]
		shared := 0
		if len(term) > 0 {
			shared = c.takeVarint(&entry)
		}
		size := c.takeVarint(&entry)
		if shared > len(term) || size > len(entry) {
			c.err = errBadLeaf
			return
		}
		term = append(term[:shared], entry[:size]...)
		if bytes.Equal(term, want) {
			c.rest = entry[size:]
			c.goesOn = len(footer) == 0
			return
		}
	}
}

// refill reports whether the next leaf has more for the term.
func (c *cursor) refill() bool {
	if !c.goesOn {
		return false
	}
	body, footer := c.loadLeaf(c.number + 1)
	if body == nil {
		return false
	}
	end := len(body)
	c.goesOn = len(footer) == 0
	if !c.goesOn {
		end = c.takeVarint(&footer)
	}
	if end < leafHeaderSize || end > len(body) {
		c.err = errBadLeaf
		return false
	}
	c.rest = body[leafHeaderSize:end]
	return len(c.rest) > 0
}

// next moves to the next posting. If it reports that there is none, err may say why.
func (c *cursor) next() bool {
	if c.err != nil || len(c.rest) == 0 && !c.refill() {
		return false
	}
	c.id = c.lastID + c.takeVarint(&c.rest)
	c.lastID = c.id
	size := c.takeVarint(&c.rest) >> 1
	c.joined = c.joined[:0]
	for size > len(c.rest) {
		size -= len(c.rest)
		c.joined = append(c.joined, c.rest...)
		if !c.refill() {
			c.fail()
			return false
		}
	}
	c.positions = c.rest[:size]
	c.rest = c.rest[size:]
	if len(c.joined) > 0 {
		c.joined = append(c.joined, c.positions...)
		c.positions = c.joined
	}
	return c.err == nil
}

func (c *cursor) fail() {
	if c.err == nil {
		c.err = errBadLeaf
	}
}

// takeVarint undoes appendVarint.
func (c *cursor) takeVarint(data *[]byte) (n int) {
	const longest = 5
	for i, b := range *data {
		n = n<<7 | int(b&0x7f)
		if b < 0x80 && i < longest {
			*data = (*data)[i+1:]
			return n
		}
	}
	*data = nil
	c.fail()
	return 0
}

// columnShift puts a token's column above its position, so that spots are in order.
const columnShift = 32

// appendSpots undoes appendPositions.
func appendSpots(spots []int64, positions []byte) []int64 {
	var spot, n int64
	for i := 0; i < len(positions); i++ {
		n = n<<7 | int64(positions[i]&0x7f)
		switch {
		case positions[i] >= 0x80:
			continue
		case n == newColumn && i+1 < len(positions):
			i++
			spot = int64(positions[i]) << columnShift
		default:
			spot += n - positionBias
			spots = append(spots, spot)
		}
		n = 0
	}
	return spots
}
