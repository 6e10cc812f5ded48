package rank

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/warcmill/warcmill/internal/table"
)

// Columns returns those that [Graph.Write] fills. A crawl's --priority knows the first two.
func (o Options) Columns() []table.Column {
	columns := []table.Column{
		{Name: "host", Type: table.String, Doc: "the host, registered domain or URL"},
		{Name: "pagerank", Type: table.Float, Doc: "its share of all rank, which adds up to 1"},
		{Name: "in_degree", Type: table.Int, Doc: "the edges to it"},
		{Name: "out_degree", Type: table.Int, Doc: "the edges from it"},
	}
	if !o.Communities {
		return columns
	}
	return append(columns,
		table.Column{Name: "community", Type: table.Int, Doc: "the number of its community, from 1 for the largest"},
		table.Column{Name: "community_size", Type: table.Int, Doc: "the nodes in that community"})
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
	if g.options.Communities {
		if err := g.findCommunities(ctx); err != nil {
			return err
		}
		runtime.GC()
	}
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
	row := make([]table.Cell, len(g.options.Columns()))
	for _, node := range order {
		row[0].Text, row[1].Float, row[2].Int, row[3].Int = g.names.at(node), float64(ranks[node])/whole, in[node], out[node]
		if g.options.Communities {
			community := g.Communities.of[node]
			row[4].Int, row[5].Int = int64(community)+1, int64(g.Communities.sizes[community])
		}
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
	order := identity(len(ranks))
	slices.SortFunc(order, func(a, b uint32) int {
		if ranks[a] != ranks[b] {
			return cmp.Compare(ranks[b], ranks[a])
		}
		return bytes.Compare(g.names.at(a), g.names.at(b))
	})
	return order
}
