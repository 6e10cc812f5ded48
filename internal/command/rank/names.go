package rank

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
)

const (
	// maxNodes is the most that the table of names can number.
	maxNodes = 1 << 31

	maxName   = math.MaxUint16
	chunkSize = 1 << 20
)

// names numbers the nodes. It has no pointer for each name and never copies
// them, where a map would take three times the memory.
type names struct {
	// Each name is stored after its length, as a varint.
	chunks [][]byte
	starts []int64
	// A slot holds 32 bits of a name's hash, and then its number plus one.
	slots []uint64
	seed  maphash.Seed
	// plainOnly refuses a new name that fails isPlain, with errEdited.
	plainOnly bool
}

func newNames() names { return names{slots: make([]uint64, 1<<10), seed: maphash.MakeSeed()} }

func (n *names) at(node uint32) []byte {
	start := n.starts[node]
	stored := n.chunks[start/chunkSize][start%chunkSize:]
	length, size := binary.Uvarint(stored)
	return stored[size:][:length]
}

// sorted returns the nodes in the order of their names.
func (n *names) sorted() []uint32 {
	nodes := identity(len(n.starts))
	slices.SortFunc(nodes, func(a, b uint32) int { return bytes.Compare(n.at(a), n.at(b)) })
	return nodes
}

// identity returns the numbers from 0 up to count.
func identity(count int) []uint32 {
	numbers := make([]uint32, count)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}

// number returns the number of a name, which it adds if that is new.
func (n *names) number(name []byte) (uint32, error) {
	hash, mask := maphash.Bytes(n.seed, name)>>32, uint64(len(n.slots)-1)
	i := hash & mask
	for ; n.slots[i] != 0; i = (i + 1) & mask {
		if node := uint32(n.slots[i]) - 1; n.slots[i]>>32 == hash && bytes.Equal(n.at(node), name) {
			return node, nil
		}
	}
	switch {
	case n.plainOnly && !isPlain(name):
		return 0, errEdited
	case len(name) == 0 || len(name) > maxName:
		return 0, fmt.Errorf("a name of %d bytes is no host or URL", len(name))
	case int64(len(n.starts)) == maxNodes:
		return 0, errors.New("the graph has over 2,147,483,648 nodes")
	}
	if len(n.chunks) == 0 || len(n.chunks[len(n.chunks)-1])+binary.MaxVarintLen16+len(name) > chunkSize {
		n.chunks = append(n.chunks, make([]byte, 0, chunkSize))
	}
	last := len(n.chunks) - 1
	n.starts = append(n.starts, int64(last)*chunkSize+int64(len(n.chunks[last])))
	n.chunks[last] = append(binary.AppendUvarint(n.chunks[last], uint64(len(name))), name...)
	n.slots[i] = hash<<32 | uint64(len(n.starts))
	if len(n.starts) > len(n.slots)/4*3 {
		n.grow()
	}
	return uint32(len(n.starts) - 1), nil
}

func (n *names) grow() {
	slots := make([]uint64, 2*len(n.slots))
	mask := uint64(len(slots) - 1)
	for _, slot := range n.slots {
		if slot != 0 {
			i := slot >> 32 & mask
			for slots[i] != 0 {
				i = (i + 1) & mask
			}
			slots[i] = slot
		}
	}
	n.slots = slots
}

// isPlain reports whether name is as hostgraph writes a node.
func isPlain(name []byte) bool {
	return isPlainHost(name) || isURL(name) && !slices.ContainsFunc(name, func(c byte) bool { return c <= ' ' || c > '~' })
}

func isURL(name []byte) bool {
	return bytes.HasPrefix(name, []byte("https://")) || bytes.HasPrefix(name, []byte("http://"))
}

func isPlainHost(name []byte) bool {
	for _, c := range name {
		if !isHostByte[c] {
			return false
		}
	}
	return len(name) > 0
}

var isHostByte = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789.-_:" {
		set[c] = true
	}
	return set
}()
