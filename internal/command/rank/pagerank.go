package rank

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"runtime"
	"slices"

	"github.com/warcmill/warcmill/internal/table"
)

// whole is the sum of all ranks. They are integers because sums of floats
// depend on the order of the edges, and with that on a run's partitions.
const whole = 1 << 62

// Columns are those that [Graph.Write] fills. A crawl's --priority knows the first two.
var Columns = []table.Column{
	{Name: "host", Type: table.String, Doc: "the host or registered domain"},
	{Name: "pagerank", Type: table.Float, Doc: "its share of all rank, which adds up to 1"},
	{Name: "in_degree", Type: table.Int, Doc: "the edges to it"},
	{Name: "out_degree", Type: table.Int, Doc: "the edges from it"},
}

// Write ranks the nodes and writes the top ones from the highest
// rank down and then by name. No edge can be added afterwards.
func (g *Graph) Write(ctx context.Context, w table.Writer) error {
	if err := g.flush(ctx); err != nil || g.Nodes() == 0 {
		return err
	}
	// Collecting now lets each step reuse the memory of the one before.
	g.names.slots = nil
	runtime.GC()
	ranks, err := g.pageRank(ctx)
	if err != nil {
		return err
	}
	g.outWeight = nil
	runtime.GC()
	in, out := make([]int64, len(ranks)), make([]int64, len(ranks))
	err = g.scan(ctx, func(edges []byte) {
		for size := g.edgeSize(); len(edges) > 0; edges = edges[size:] {
			from, to := ends(edges)
			out[from]++
			in[to]++
		}
	})
	if err != nil {
		return err
	}
	order := g.byRank(ranks)
	if top := g.options.Top; top > 0 {
		order = order[:min(top, len(order))]
	}
	row := make([]table.Cell, len(Columns))
	for _, node := range order {
		row[0].Text, row[1].Float, row[2].Int, row[3].Int = g.names.at(node), float64(ranks[node])/whole, in[node], out[node]
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return nil
}

func (g *Graph) byRank(ranks []int64) []uint32 {
	order := make([]uint32, len(ranks))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int {
		if ranks[a] != ranks[b] {
			return cmp.Compare(ranks[b], ranks[a])
		}
		return bytes.Compare(g.names.at(a), g.names.at(b))
	})
	return order
}

func (g *Graph) pageRank(ctx context.Context) ([]int64, error) {
	o, n := g.options, int64(g.Nodes())
	ranks, next, shares := slices.Repeat([]int64{whole / n}, int(n)), make([]int64, n), make([]float64, n)
	// Movement shrinks by Damping at each step, so after these only rounding is left.
	for range 2 + int(math.Log(o.Tolerance/2)/math.Log(o.Damping)) {
		for node, weight := range g.outWeight {
			shares[node] = o.Damping * float64(ranks[node]) / float64(max(1, weight))
		}
		clear(next)
		if err := g.scan(ctx, func(edges []byte) { g.spread(edges, shares, next) }); err != nil {
			return nil, err
		}
		// The rank that no edge carried, including that of dangling nodes, is shared equally.
		left, moved := int64(whole), uint64(0)
		for _, r := range next {
			left -= r
		}
		each := left / n
		for node := range next {
			next[node] += each
			moved += uint64(max(next[node]-ranks[node], ranks[node]-next[node]))
		}
		ranks, next = next, ranks
		g.Iterations.Add(1)
		if float64(moved) < o.Tolerance*whole {
			break
		}
	}
	return ranks, nil
}

// spread adds to each edge's target the share of its source.
func (g *Graph) spread(edges []byte, shares []float64, next []int64) {
	if !g.options.Weighted {
		for ; len(edges) >= 8; edges = edges[8:] {
			from, to := ends(edges)
			next[to] += int64(shares[from])
		}
		return
	}
	for ; len(edges) >= 16; edges = edges[16:] {
		from, to := ends(edges)
		next[to] += int64(shares[from] * float64(int64(binary.LittleEndian.Uint64(edges[8:]))))
	}
}
