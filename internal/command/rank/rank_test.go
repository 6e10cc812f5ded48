package rank

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func newGraph(t *testing.T, weighted bool) *Graph {
	g, err := New(Options{Damping: 0.85, Tolerance: 1e-9, Weighted: weighted, TmpDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

func host(n int) []byte { return fmt.Appendf(nil, "a-rather-long-name-%d.test", n) }

// The graph fills several blocks of edges and chunks of names.
func TestOrderOfEdgesChangesNoBit(t *testing.T) {
	testenv.Slow(t)
	const nodes = 60_000
	rng := rand.New(rand.NewPCG(1, 2))
	edges := make([][3]int, 2*nodes)
	for i := range edges {
		edges[i] = [3]int{rng.IntN(nodes / 2), i % nodes, rng.IntN(5)}
	}
	for _, weighted := range []bool{false, true} {
		var outputs [2]bytes.Buffer
		for i := range outputs {
			rng.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
			g := newGraph(t, weighted)
			w, err := table.NewWriter(&outputs[i], table.CSV, g.options.Columns(), table.Options{})
			for _, e := range edges {
				err = errors.Join(err, g.add(t.Context(), host(e[0]), host(e[1]), int64(e[2])))
			}
			if err := errors.Join(err, g.Write(t.Context(), w), w.Close()); err != nil {
				t.Fatal(err)
			}
		}
		if got := outputs[0].String(); got != outputs[1].String() || strings.Count(got, ",2,") < nodes || strings.Count(got, "\n") != 1+nodes {
			t.Errorf("weighted %v: the results differ or are not whole", weighted)
		}
	}
}

func TestEdgesTakeNoMemory(t *testing.T) {
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	g, before := newGraph(t, false), heap()
	for range 2_000_000 {
		if err := g.add(t.Context(), []byte("a.test"), []byte("b.test"), 1); err != nil {
			t.Fatal(err)
		}
	}
	if grown := heap() - before; grown > 4<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestRefusals(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	g := newGraph(t, true)
	if g.add(ctx, nil, host(1), 1) == nil || g.add(ctx, host(1), make([]byte, maxName+1), 1) == nil {
		t.Error("a name that is no host is accepted")
	}
	if g.add(ctx, host(1), host(2), 1<<62) != nil || g.add(ctx, host(1), host(3), 1<<62) == nil {
		t.Error("counts overflow")
	}
	if cancel(); !errors.Is(g.Write(ctx, nil), context.Canceled) {
		t.Error("an interruption is not noticed")
	}
}

// The row with the capital letter is read as a list's, where "a.test." means a.test.
func TestAnEditedRowLeavesNoStrayNode(t *testing.T) {
	for rows, nodes := range map[string]int{"a.test.,B.test,1\na.test,b.test,1\n": 2, "a.test,b.test,1\na.test,B.test,1\nA.test,c.test,1\n": 3} {
		g := newGraph(t, false)
		if err := g.read(t.Context(), strings.NewReader("from,to,count\n"+rows)); err != nil || g.Nodes() != nodes {
			t.Errorf("%q gives %d nodes, %v", rows, g.Nodes(), err)
		}
	}
}
