package rank

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// A level is an undirected graph on disk. It must be closed.
type level struct {
	// degrees sums the weights at each node. A loop counts twice, and is stored nowhere else.
	degrees []uint64
	// The file has a list for each node in turn: its size in bytes, and then each
	// neighbour with its weight. All are varints.
	file *disk.TempFile
}

type neighbour struct {
	node   uint32
	weight uint64
}

func (n neighbour) appendTo(list []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(list, uint64(n.node)), n.weight)
}

func appendNeighbours(neighbours []neighbour, list []byte) []neighbour {
	for len(list) > 0 {
		node, nodeSize := binary.Uvarint(list)
		weight, weightSize := binary.Uvarint(list[nodeSize:])
		neighbours = append(neighbours, neighbour{uint32(node), weight})
		list = list[nodeSize+weightSize:]
	}
	return neighbours
}

func (l *level) close() { _ = l.file.Close() }

// scan visits the nodes in order, and their neighbours in none. If wanted is not nil,
// it passes over the nodes that are not wanted when their turn comes.
func (l *level) scan(ctx context.Context, wanted []bool, visit func(node uint32, neighbours []neighbour) error) error {
	if _, err := l.file.Seek(0, io.SeekStart); err != nil {
		return errReading(err)
	}
	in := bufio.NewReaderSize(l.file, 1<<18)
	var list []byte
	var neighbours []neighbour
	for node := range l.degrees {
		size, err := binary.ReadUvarint(in)
		if err != nil {
			return errReading(err)
		}
		list = slices.Grow(list[:0], int(size))[:size]
		if _, err := io.ReadFull(in, list); err != nil {
			return errReading(err)
		}
		if wanted != nil && !wanted[node] {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		neighbours = appendNeighbours(neighbours[:0], list)
		if err := visit(uint32(node), neighbours); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// sortMemory is what a levelBuilder takes before it sorts on disk.
const sortMemory = 32 << 20

// A levelBuilder takes each edge in both directions, in any order. It must be closed.
type levelBuilder struct {
	tmpDir  string
	degrees []uint64
	sorter  shuffle.Sorter
	// Neighbours of one node that come in a row are sorted as one pair.
	node uint32
	list []byte
}

func newLevelBuilder(degrees []uint64, tmpDir string) *levelBuilder {
	b := &levelBuilder{tmpDir: tmpDir, degrees: degrees}
	b.sorter.Reset(shuffle.Config{Partitions: 1, Memory: sortMemory, TmpDir: tmpDir})
	return b
}

func (b *levelBuilder) close() { b.sorter.Close() }

func (b *levelBuilder) add(from, to uint32, weight uint64) error {
	if from == to || weight == 0 {
		return nil
	}
	if from != b.node || len(b.list) > 1<<12 {
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.node = from
	b.list = neighbour{to, weight}.appendTo(b.list)
	return nil
}

func (b *levelBuilder) flush() error {
	if len(b.list) == 0 {
		return nil
	}
	var key [4]byte
	binary.BigEndian.PutUint32(key[:], b.node)
	err := b.sorter.Add(key[:], b.list)
	b.list = b.list[:0]
	return errStoring(err)
}

// finish returns the level, in which the edges between two nodes have become one.
func (b *levelBuilder) finish(ctx context.Context) (*level, error) {
	if err := b.flush(); err != nil {
		return nil, err
	}
	sorted, err := b.sorter.Sorted(ctx)
	if err != nil {
		return nil, errStoring(err)
	}
	defer sorted.Close()
	file, err := disk.NewTempFile(b.tmpDir)
	if err != nil {
		return nil, err
	}
	l := &level{degrees: b.degrees, file: file}
	if err := l.write(sorted); err != nil {
		l.close()
		return nil, errStoring(err)
	}
	return l, nil
}

func (l *level) write(sorted *shuffle.Stream) error {
	out := bufio.NewWriterSize(l.file, 1<<18)
	sums := newWeightSums(len(l.degrees))
	var list []byte
	var neighbours []neighbour
	hasKey := sorted.NextKey()
	for node := range uint32(len(l.degrees)) {
		if hasKey && binary.BigEndian.Uint32(sorted.Key()) == node {
			for sorted.NextValue() {
				neighbours = appendNeighbours(neighbours[:0], sorted.Value())
				for _, n := range neighbours {
					sums.add(n.node, n.weight)
				}
			}
			hasKey = sorted.NextKey()
		}
		list = list[:0]
		for _, other := range sums.keys {
			list = neighbour{other, sums.weights[other]}.appendTo(list)
		}
		sums.reset()
		// A failed write makes Flush fail.
		_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(list))))
		_, _ = out.Write(list)
	}
	if err := sorted.Err(); err != nil {
		return err
	}
	return out.Flush()
}

// weightSums adds up positive weights for a few of many keys. Unlike a map, it is
// reset in the time that it took to fill.
type weightSums struct {
	weights []uint64
	keys    []uint32
}

func newWeightSums(keys int) *weightSums { return &weightSums{weights: make([]uint64, keys)} }

func (s *weightSums) add(key uint32, weight uint64) {
	if s.weights[key] == 0 {
		s.keys = append(s.keys, key)
	}
	s.weights[key] += weight
}

func (s *weightSums) reset() {
	for _, key := range s.keys {
		s.weights[key] = 0
	}
	s.keys = s.keys[:0]
}

func errReading(err error) error { return account.Errorf("reading edges from {tmp-dir}: %w", err) }

func errStoring(err error) error {
	if err == nil {
		return nil
	}
	return account.Errorf("storing edges in {tmp-dir}: %w", err)
}
