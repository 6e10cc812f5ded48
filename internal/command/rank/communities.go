package rank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// Communities divide the nodes of a graph. They are numbered from 0 by falling
// size, and then by their first names.
type Communities struct {
	of, sizes  []uint32
	modularity float64
}

// String gives their number and their modularity.
func (c Communities) String() string {
	noun := "communities"
	if len(c.sizes) == 1 {
		noun = "community"
	}
	return fmt.Sprintf("%s %s with modularity %.4f", humanize.Comma(int64(len(c.sizes))), noun, c.modularity)
}

func (g *Graph) findCommunities(ctx context.Context) error {
	// A node's number depends on the order of the edges, and its place among the names does not.
	places := inverse(g.names.sorted())
	l, err := g.undirected(ctx, places)
	if err != nil {
		return err
	}
	defer l.close()
	of, err := l.cluster(ctx, g.options.TmpDir, 1)
	if err != nil {
		return err
	}
	of, err = l.connectedParts(ctx, of)
	if err != nil {
		return err
	}
	modularity, err := l.modularity(ctx, of)
	if err != nil {
		return err
	}
	sizes := numberBySize(of)
	byNode := make([]uint32, len(of))
	for node, place := range places {
		byNode[node] = of[place]
	}
	g.Communities = Communities{of: byNode, sizes: sizes, modularity: modularity}
	return nil
}

// undirected returns the graph with each node at its place, and each edge in both directions.
func (g *Graph) undirected(ctx context.Context, places []uint32) (*level, error) {
	var total uint64
	for _, weight := range g.outWeight {
		total += weight
		if total > math.MaxInt64/2 {
			return nil, errors.New("the counts add up to more than 62 bits hold")
		}
	}
	degrees := make([]uint64, len(places))
	b := newLevelBuilder(degrees, g.options.TmpDir)
	defer b.close()
	// One direction at a time keeps the edges of a node in a row, which halves the sorting.
	for _, isReversed := range []bool{false, true} {
		err := g.eachEdge(ctx, func(from, to uint32, weight uint64) error {
			if isReversed {
				from, to = to, from
			}
			degrees[places[from]] += weight
			return b.add(places[from], places[to], weight)
		})
		if err != nil {
			return nil, err
		}
	}
	return b.finish(ctx)
}

// numberBySize renumbers the communities from the largest down, and returns their sizes.
func numberBySize(of []uint32) []uint32 {
	sizes := make([]uint32, renumber(of))
	for _, community := range of {
		sizes[community]++
	}
	order := identity(len(sizes))
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b)) })
	numbers := inverse(order)
	for node, community := range of {
		of[node] = numbers[community]
	}
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return sizes
}

// inverse returns the place that each number has in order.
func inverse(order []uint32) []uint32 {
	places := make([]uint32, len(order))
	for place, number := range order {
		places[number] = uint32(place)
	}
	return places
}
