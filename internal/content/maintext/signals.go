package maintext

import (
	"math/bits"

	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// A signal is a few things that are measured together of every row, each from
// 0 to forest.Max. None depends on a site.
type signal struct {
	names []string
	// fill gets a column for each name.
	fill func(s *survey, columns [][]uint8)
}

// ofBlock makes a signal from a function of a block and its number.
func ofBlock(name string, measure func(s *survey, b *block, i int32) uint8) signal {
	return signal{[]string{name}, func(s *survey, columns [][]uint8) {
		for row, i := range s.rows {
			columns[0][row] = measure(s, &s.blocks[i], i)
		}
	}}
}

// ofPage makes a signal that is the same for all blocks.
func ofPage(name string, measure func(s *survey) uint8) signal {
	return signal{[]string{"page." + name}, func(s *survey, columns [][]uint8) {
		value := measure(s)
		for row := range columns[0] {
			columns[0][row] = value
		}
	}}
}

// A region is an element around a block.
type region struct {
	name string
	node func(s *survey, b *block) int32
}

// regionValues has room for what one function measures of a region.
type regionValues [6]uint8

// signal measures a region once for all the rows in a row that share it.
func (r region) signal(measure func(s *survey, number int32) regionValues, measures ...string) signal {
	var names []string
	for _, name := range measures {
		names = append(names, r.name+"."+name)
	}
	return signal{names, func(s *survey, columns [][]uint8) {
		last, values := int32(-1), regionValues{}
		for row, i := range s.rows {
			if number := r.node(s, &s.blocks[i]); number != last {
				last, values = number, measure(s, number)
			}
			for m, column := range columns {
				column[row] = values[m]
			}
		}
	}}
}

func around(level int) region {
	name := [...]string{"around2", "around5", "around14", "around40"}[level]
	return region{name, func(s *survey, b *block) int32 { return s.places[b.node].around[level] }}
}

var (
	item   = region{"item", func(s *survey, b *block) int32 { return s.places[b.node].item }}
	series = region{"series", func(s *survey, b *block) int32 { return s.nodes[s.places[b.node].item].parent }}
)

// A window is a run of blocks, counted from the block in question.
type window struct {
	name     string
	from, to int32
}

var (
	previous, next = window{"previous", -1, 0}, window{"next", 1, 2}
	after, near    = window{"after", 1, 5}, window{"near", -10, 11}
)

func (t totals) meanLength() uint8  { return scale(t.length / max(1, t.blocks)) }
func (t totals) linkedShare() uint8 { return share(t.linked, t.length) }

func flag(condition bool) uint8 { return uint8(forest.Max * count(condition)) }

// share puts a fraction on the scale of signals.
func share[N int | int32 | int64](part, whole N) uint8 {
	if part <= 0 {
		return 0
	}
	return uint8(min(forest.Max, forest.Max*int64(part)/max(1, int64(whole))))
}

// scale puts a count on the scale of signals: eight steps for each doubling.
func scale(n int32) uint8 {
	if n <= 0 {
		return 0
	}
	size := bits.Len32(uint32(n))
	return uint8(min(forest.Max, 8*size+int(uint64(n)<<4>>size&7)))
}

// offset is like scale for a distance in either direction.
func offset(n int32) uint8 { return 64 + scale(n)/2 - scale(-n)/2 }

// offsetFrom is the offset of a block from the nearest in an element.
func offsetFrom(n *node, i int32) uint8 { return offset(min(0, i-n.first) + max(0, i+1-n.end)) }
