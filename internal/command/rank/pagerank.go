package rank

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
)

// whole is the sum of all ranks. They are integers because sums of floats
// depend on the order of the edges, and with that on a run's partitions.
const whole = 1 << 62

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
