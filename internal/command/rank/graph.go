// Package rank computes PageRank, degrees and communities. Edges stay in a temporary file, so
// memory grows only with the number of nodes.
package rank

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// Options say how ranks are computed.
type Options struct {
	// Damping is the chance of following a link and not jumping anywhere.
	Damping float64
	// Tolerance ends the iterations, once all ranks together move by less.
	Tolerance float64
	// Weighted follows an edge in proportion to its count.
	Weighted bool
	// Communities adds the columns community and community_size.
	Communities bool
	// By is "url" or "host", to say what a URL stands for. If empty, the rows decide.
	By string
	// Top keeps only so many ranks, or all for 0.
	Top    int
	TmpDir string
}

// Check returns an error for options with which ranks would not converge.
func (o Options) Check() error {
	switch {
	case o.Top < 0:
		return account.Errorf("{top} must be positive")
	case o.By != "" && o.By != "url" && o.By != "host":
		return account.Errorf("{by} is url or host, not %q", o.By)
	case !(0 <= o.Damping && o.Damping <= 0.99):
		return account.Errorf("{damping} must be from 0 to 0.99")
	case !(1e-15 <= o.Tolerance && o.Tolerance < 1):
		return account.Errorf("{tolerance} must be at least 1e-15 and less than 1")
	}
	return nil
}

// Graph takes edges, and then ranks their nodes. It must be closed.
type Graph struct {
	// Edges and Iterations may be read at any time, to show progress.
	Edges, Iterations atomic.Int64
	// Communities is set by Write, if the options ask for them.
	Communities Communities

	options Options
	names   names
	// outWeight sums the weights of each node's edges.
	outWeight []uint64

	// The file holds two node numbers for each edge, and its count if that matters.
	file    *disk.TempFile
	pending []byte
	size    int64

	lastFrom []byte
	from     uint32

	// hasText says that some rows came as text, and lacksCounts that some have no count.
	hasText, lacksCounts bool
}

const blockEdges = 1 << 15

// New returns an empty Graph.
func New(o Options) (*Graph, error) {
	file, err := disk.NewTempFile(o.TmpDir)
	if err != nil {
		return nil, err
	}
	return &Graph{options: o, names: newNames(), file: file}, nil
}

// Close releases the temporary file.
func (g *Graph) Close() error { return g.file.Close() }

// Nodes returns the number of names that edges have had.
func (g *Graph) Nodes() int { return len(g.names.starts) }

func (g *Graph) edgeSize() int {
	if g.options.Weighted {
		return 16
	}
	return 8
}

// add adds an edge, whose count is -1 if it has none. One that is added twice counts twice.
func (g *Graph) add(ctx context.Context, from, to []byte, count int64) (err error) {
	if len(from) == 0 || !bytes.Equal(from, g.lastFrom) { // a result is sorted by from
		// An edge that is refused must not leave its first node in the graph.
		if g.names.plainOnly && !isPlain(to) {
			return errEdited
		}
		if g.from, err = g.names.number(from); err != nil {
			return err
		}
		g.lastFrom = append(g.lastFrom[:0], from...)
	}
	target, err := g.names.number(to)
	if err != nil {
		return err
	}
	for len(g.outWeight) < g.Nodes() {
		g.outWeight = append(g.outWeight, 0)
	}
	g.pending = binary.LittleEndian.AppendUint64(g.pending, uint64(g.from)|uint64(target)<<32)
	g.lacksCounts = g.lacksCounts || count < 0
	weight := uint64(1)
	if g.options.Weighted {
		if count < 0 {
			return account.Errorf("the edge from %q to %q has no count of 0 or more, which {weighted} needs", from, to)
		}
		weight = uint64(count)
		g.pending = binary.LittleEndian.AppendUint64(g.pending, weight)
	}
	g.outWeight[g.from] += weight
	if g.outWeight[g.from] > math.MaxInt64 {
		return fmt.Errorf("the counts of %q add up to more than 63 bits hold", from)
	}
	if len(g.pending) < blockEdges*g.edgeSize() {
		return nil
	}
	return g.flush(ctx)
}

func (g *Graph) flush(ctx context.Context) error {
	if _, err := g.file.Write(g.pending); err != nil {
		return errStoring(err)
	}
	g.size += int64(len(g.pending))
	g.pending = g.pending[:0]
	g.Edges.Store(g.size / int64(g.edgeSize()))
	return context.Cause(ctx)
}

// scan gives visit all edges, a block at a time.
func (g *Graph) scan(ctx context.Context, visit func(edges []byte)) error {
	block := make([]byte, min(g.size, int64(blockEdges*g.edgeSize())))
	for at := int64(0); at < g.size && ctx.Err() == nil; at += int64(len(block)) {
		block = block[:min(int64(len(block)), g.size-at)]
		if _, err := g.file.ReadAt(block, at); err != nil {
			return errReading(err)
		}
		visit(block)
	}
	return context.Cause(ctx)
}

// eachEdge is scan for a caller that can fail.
func (g *Graph) eachEdge(ctx context.Context, visit func(from, to uint32, weight uint64) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return g.scan(ctx, func(edges []byte) {
		for size := g.edgeSize(); len(edges) > 0; edges = edges[size:] {
			from, to := ends(edges)
			weight := uint64(1)
			if g.options.Weighted {
				weight = binary.LittleEndian.Uint64(edges[8:])
			}
			if err := visit(from, to, weight); err != nil {
				stop(err)
				return
			}
		}
	})
}

func ends(edge []byte) (from, to uint32) {
	both := binary.LittleEndian.Uint64(edge)
	return uint32(both), uint32(both >> 32)
}
