package maintext

import (
	"math/bits"
	"math/rand/v2"
)

// A grouping numbers the distinct hashes it is given, and counts each.
type grouping struct {
	// slots is a table with open addressing.
	slots []groupSlot
	shift int
	sizes []int32
}

type groupSlot struct {
	hash uint64
	// number counts from 1, and is 0 in a free slot.
	number int32
}

// reset makes room for at most so many hashes.
func (g *grouping) reset(most int) {
	size := bits.Len(uint(most + most/2 + 1))
	g.slots, g.shift, g.sizes = resized(g.slots, 1<<size), 64-size, g.sizes[:0]
}

func (g *grouping) add(hash uint64) int32 {
	// The random factor keeps a page from choosing its slots.
	at := hash * scatter >> g.shift
	for g.slots[at].number != 0 && g.slots[at].hash != hash {
		at = (at + 1) & uint64(len(g.slots)-1)
	}
	slot := &g.slots[at]
	if slot.number == 0 {
		g.sizes = append(g.sizes, 0)
		*slot = groupSlot{hash, int32(len(g.sizes))}
	}
	g.sizes[slot.number-1]++
	return slot.number - 1
}

var scatter = rand.Uint64() | 1
