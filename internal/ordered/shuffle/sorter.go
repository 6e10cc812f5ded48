package shuffle

import (
	"context"
	"io"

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
	// KeysHavePartitions says that each key starts with its own, in four big-endian bytes.
	KeysHavePartitions bool
	// Only is for Gather, if the segments were written for another number of partitions.
	Only Share
}

// Share is the keys of one partition among Of. The zero Share is all keys.
type Share struct{ Partition, Of int }

func (s Share) has(key []byte) bool {
	return s.Of == 0 || partitionOf(xxhash.Sum64(key), s.Of) == uint32(s.Partition)
}

// partitionOf places a key by its XXH64. Stored runs depend on this.
func partitionOf(hash uint64, partitions int) uint32 {
	return uint32(uint64(uint32(hash)) * uint64(partitions) >> 32)
}

// Sorter collects pairs and writes them out by partition and key. One Sorter
// serves many tasks in turn, keeping its memory.
type Sorter struct {
	config   Config
	arena    arena
	combiner combiner
	entries  []entry
	spills   runFile
}

// Reset empties the Sorter for a new task.
func (s *Sorter) Reset(config Config) {
	s.Close()
	config.Memory = min(config.Memory, maxMemory)
	s.config, s.spills = config, runFile{dir: config.TmpDir}
	s.arena.reset()
	s.combiner.reset(&s.arena, config.Merge)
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
	} else if !s.combiner.add(key, value) {
		return nil
	}
	if s.arena.size+int64(s.arena.count*entrySize)+s.combiner.memory() > s.config.Memory {
		return s.spill()
	}
	return nil
}

func (s *Sorter) spill() error {
	err := s.spills.add(s.writeMemory)
	s.arena.reset()
	clear(s.combiner.slots)
	return err
}

func (s *Sorter) writeMemory(w *Writer) (offsets []int64, err error) {
	s.combiner.flush()
	s.listEntries()
	next, ends := make([]int32, s.config.Partitions), make([]int32, s.config.Partitions)
	distribute(s.entries, next, ends, func(e *entry) int { return int(e.partition) })
	return writePartitions(w, s.config.Partitions, func(p int) error {
		entries := s.entries[:ends[p]]
		if p > 0 {
			entries = entries[ends[p-1]:]
		}
		s.arena.sortKeys(entries, 0)
		for i, e := range entries {
			if i%batchSize == 0 {
				for _, ahead := range entries[i:min(i+batchSize, len(entries))] {
					s.arena.touch(ahead.ref)
				}
			}
			if err := w.Add(s.arena.key(e.ref), s.arena.value(e.ref)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Sorter) listEntries() {
	s.entries = resize(s.entries, s.arena.count)[:0]
	s.arena.each(func(r ref) {
		key := s.arena.key(r)
		e := entry{word: firstWord(key), ref: r}
		switch {
		case s.config.KeysHavePartitions:
			e.partition = uint32(e.word >> 32)
		case s.config.Partitions > 1:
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
	if err := s.spills.reduceRuns(ctx, s.config); err != nil {
		return nil, err
	}
	return s.spills.merge(ctx, NewWriter(w), s.spills.runs, s.config)
}
