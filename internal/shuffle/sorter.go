package shuffle

import (
	"bytes"
	"context"
	"io"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// Merge appends the combination of two values of one key to dst.
type Merge func(dst, a, b []byte) []byte

// Config describes one shuffle.
type Config struct {
	Partitions int
	// Merge leaves one value per key. Without it, all are kept in order.
	Merge Merge
	// Memory is what the pairs may take before they move to disk.
	Memory int64
	TmpDir string
}

// partitionOf places a key by its XXH64. Stored runs depend on this.
func partitionOf(hash uint64, partitions int) uint32 {
	return uint32(uint64(uint32(hash)) * uint64(partitions) >> 32)
}

// Sorter collects pairs and writes them out by partition and key. One Sorter
// serves many tasks in turn, keeping its memory.
type Sorter struct {
	config Config
	arena  arena
	count  int
	// slots is an open-addressed table: the top half of a key's hash, then its
	// ref plus one. It is used only with a Merge.
	slots   []uint64
	entries []entry
	merged  []byte
	spills  runFile
}

const firstSlots = 1 << 12

// Reset empties the Sorter for a new task.
func (s *Sorter) Reset(config Config) {
	s.Close()
	config.Memory = min(config.Memory, maxMemory)
	s.config, s.spills = config, runFile{dir: config.TmpDir}
	// A table that a large task left would cost each small one its clearing.
	s.slots = resize(s.slots, firstSlots)
	s.empty()
}

func (s *Sorter) empty() {
	s.arena.reset()
	clear(s.slots)
	s.count = 0
}

// Close releases the temporary file.
func (s *Sorter) Close() { s.spills.close() }

// Add copies a pair.
func (s *Sorter) Add(key, value []byte) error {
	if err := checkSize(key, value); err != nil {
		return err
	}
	if s.config.Merge == nil {
		s.arena.add(key, value, len(value))
		s.count++
	} else {
		s.combine(key, value)
	}
	slots := len(s.slots)
	crowded := s.config.Merge != nil && s.count*4 > slots*3
	if crowded {
		slots *= 3 // the old table and the new, while it grows
	}
	if s.arena.size+int64(s.count*entrySize+slots*8) > s.config.Memory {
		return s.spill()
	}
	if crowded {
		s.growSlots()
	}
	return nil
}

func (s *Sorter) combine(key, value []byte) {
	tag := xxhash.Sum64(key) &^ (1<<32 - 1)
	for i := home(tag, s.slots); ; i = (i + 1) & (len(s.slots) - 1) {
		slot := s.slots[i]
		if slot == 0 {
			s.slots[i] = tag | uint64(s.arena.add(key, value, len(value)+1)+1)
			s.count++
			return
		}
		if r := ref(slot) - 1; slot>>32 == tag>>32 && bytes.Equal(s.arena.key(r), key) {
			s.merged = s.config.Merge(s.merged[:0], s.arena.value(r), value)
			s.slots[i] = tag | uint64(s.arena.setValue(r, s.merged)+1)
			return
		}
	}
}

func home(slot uint64, slots []uint64) int {
	return int(slot >> (64 - bits.TrailingZeros(uint(len(slots)))))
}

func (s *Sorter) growSlots() {
	larger := make([]uint64, 2*len(s.slots))
	for _, slot := range s.slots {
		if slot != 0 {
			i := home(slot, larger)
			for larger[i] != 0 {
				i = (i + 1) & (len(larger) - 1)
			}
			larger[i] = slot
		}
	}
	s.slots = larger
}

func (s *Sorter) spill() error {
	defer s.empty()
	return s.spills.add(s.writeMemory)
}

func (s *Sorter) writeMemory(w *Writer) (offsets []int64, err error) {
	s.listEntries()
	next, ends := make([]int32, s.config.Partitions), make([]int32, s.config.Partitions)
	distribute(s.entries, next, ends, func(e *entry) int { return int(e.partition) })
	return writePartitions(w, s.config.Partitions, func(p int) error {
		entries := s.entries[:ends[p]]
		if p > 0 {
			entries = entries[ends[p-1]:]
		}
		s.arena.sortKeys(entries, 0)
		for _, e := range entries {
			if err := w.Add(s.arena.key(e.ref), s.arena.value(e.ref)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Sorter) listEntries() {
	s.entries = resize(s.entries, s.count)[:0]
	s.arena.each(func(r ref) {
		key := s.arena.key(r)
		e := entry{word: firstWord(key), ref: r}
		if s.config.Partitions > 1 {
			e.partition = partitionOf(xxhash.Sum64(key), s.config.Partitions)
		}
		s.entries = append(s.entries, e)
	})
}

// Finish writes all pairs to w. Partition p lies from offsets[p] to offsets[p+1].
func (s *Sorter) Finish(ctx context.Context, w io.Writer) (offsets []int64, err error) {
	defer s.Close()
	if len(s.spills.runs) == 0 {
		return s.writeMemory(NewWriter(w))
	}
	if err := s.spill(); err != nil {
		return nil, err
	}
	if err := s.spills.narrow(ctx, s.config); err != nil {
		return nil, err
	}
	return s.spills.merge(ctx, NewWriter(w), s.spills.runs, s.config)
}
