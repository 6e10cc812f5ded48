package rank

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// communitiesOf returns the rows for edges of from, to and count.
func communitiesOf(t *testing.T, weighted bool, edges [][3]int) (*Graph, [][]string) {
	t.Helper()
	g := newGraph(t, weighted)
	g.options.Communities = true
	var out bytes.Buffer
	w, err := table.NewWriter(&out, table.CSV, g.options.Columns(), table.Options{})
	for _, e := range edges {
		err = errors.Join(err, g.add(t.Context(), fmt.Append(nil, e[0]), fmt.Append(nil, e[1]), int64(e[2])))
	}
	if err := errors.Join(err, g.Write(t.Context(), w), w.Close()); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&out).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return g, rows[1:]
}

// planted returns a graph with 20 communities of 100 to 480 nodes. A link leaves its
// community with the chance of mixing, and either way prefers a few hubs.
func planted(mixing float64, seed uint64) (edges [][3]int, truth []int) {
	rng := rand.New(rand.NewPCG(seed, 2))
	var members [20][]int
	for community := range members {
		truth = append(truth, slices.Repeat([]int{community}, 100+20*community)...)
	}
	rng.Shuffle(len(truth), func(i, j int) { truth[i], truth[j] = truth[j], truth[i] })
	for node, community := range truth {
		members[community] = append(members[community], node)
	}
	skewed := func(n int) int { return int(float64(n) * math.Pow(rng.Float64(), 3)) }
	for from, community := range truth {
		for range 5 + rng.IntN(11) {
			to := members[community][skewed(len(members[community]))]
			if rng.Float64() < mixing {
				to = skewed(len(truth))
			}
			edges = append(edges, [3]int{from, to, 1 + rng.IntN(3)})
		}
	}
	return edges, truth
}

func entropy[K comparable](labels []K) (sum float64) {
	counts := map[K]float64{}
	for _, label := range labels {
		counts[label]++
	}
	for _, count := range counts {
		share := count / float64(len(labels))
		sum -= share * math.Log(share)
	}
	return sum
}

// nmi is the normalised mutual information, which is 1 for equal divisions.
func nmi(a, b []int) float64 {
	pairs := make([][2]int, len(a))
	for i := range a {
		pairs[i] = [2]int{a[i], b[i]}
	}
	return 2 - 2*entropy(pairs)/(entropy(a)+entropy(b))
}

func modularityOf(edges [][3]int, of []int) (modularity float64) {
	share, volumes := 1/float64(len(edges)), map[int]float64{}
	for _, e := range edges {
		volumes[of[e[0]]] += share / 2
		volumes[of[e[1]]] += share / 2
		if of[e[0]] == of[e[1]] {
			modularity += share
		}
	}
	for _, volume := range volumes {
		modularity -= volume * volume
	}
	return modularity
}

func byNode(t *testing.T, rows [][]string) []int {
	found := make([]int, len(rows))
	for _, row := range rows {
		node, err := strconv.Atoi(row[0])
		community, otherErr := strconv.Atoi(row[4])
		if err := errors.Join(err, otherErr); err != nil {
			t.Fatal(err)
		}
		found[node] = community
	}
	return found
}

func TestPlantedCommunitiesAreRecovered(t *testing.T) {
	for _, c := range []struct{ mixing, least float64 }{{0.1, 0.99}, {0.3, 0.99}, {0.5, 0.95}, {0.6, 0.9}} {
		edges, truth := planted(c.mixing, 1)
		g, rows := communitiesOf(t, false, edges)
		found := byNode(t, rows)
		score, modularity := nmi(truth, found), modularityOf(edges, found)
		t.Logf("mixing %.1f: NMI %.3f, %v; %.4f as planted", c.mixing, score, g.Communities, modularityOf(edges, truth))
		if score < c.least || math.Abs(modularity-g.Communities.modularity) > 1e-9 {
			t.Errorf("mixing %.1f: NMI %.3f, modularity %f", c.mixing, score, modularity)
		}
	}
}

// With so much noise, the least change would lead to other communities.
func TestOrderOfEdgesChangesNoCommunity(t *testing.T) {
	testenv.Slow(t)
	edges, _ := planted(0.9, 2)
	rng := rand.New(rand.NewPCG(1, 2))
	for _, weighted := range []bool{false, true} {
		_, want := communitiesOf(t, weighted, edges)
		rng.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
		if _, got := communitiesOf(t, weighted, edges); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("weighted %v: the results differ", weighted)
		}
	}
}

func TestCommunitiesOfSmallGraphs(t *testing.T) {
	const huge = 1 << 59
	for name, c := range map[string]struct {
		edges [][3]int
		// want has the community and its size for each node.
		want string
	}{
		"largest first":     {[][3]int{{0, 1, 1}, {2, 3, 1}, {3, 4, 1}, {4, 2, 1}}, "2/2 2/2 1/3 1/3 1/3"},
		"ties by name":      {[][3]int{{3, 1, 1}, {2, 0, 1}}, "1/2 2/2 1/2 2/2"},
		"weights":           {[][3]int{{0, 1, 9}, {1, 2, 1}, {2, 3, 9}, {3, 0, 1}}, "1/2 1/2 2/2 2/2"},
		"other weights":     {[][3]int{{0, 1, 1}, {1, 2, 9}, {2, 3, 1}, {3, 0, 9}}, "1/2 2/2 2/2 1/2"},
		"both directions":   {[][3]int{{0, 1, 3}, {1, 2, 2}, {2, 1, 2}, {2, 3, 3}, {3, 0, 2}, {0, 3, 2}}, "1/2 2/2 2/2 1/2"},
		"products overflow": {[][3]int{{0, 1, huge}, {1, 2, 2 * huge}, {2, 3, huge}, {3, 0, 2 * huge}}, "1/2 2/2 2/2 1/2"},
		"no weight":         {[][3]int{{0, 1, 0}}, "1/1 2/1"},
		"loops":             {[][3]int{{0, 0, 5}, {0, 1, 1}, {1, 1, 5}}, "1/1 2/1"},
	} {
		_, rows := communitiesOf(t, true, c.edges)
		slices.SortFunc(rows, slices.Compare)
		var got []string
		for _, row := range rows {
			got = append(got, row[4]+"/"+row[5])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestACommunityThatFellApartIsSplit(t *testing.T) {
	g, _ := communitiesOf(t, false, [][3]int{{0, 1}, {1, 2}, {2, 3}, {3, 4}})
	l, err := g.undirected(t.Context(), identity(5))
	if err != nil {
		t.Fatal(err)
	}
	defer l.close()
	if got, err := l.connectedParts(t.Context(), []uint32{0, 0, 1, 0, 0}); err != nil || !slices.Equal(got, []uint32{0, 0, 2, 3, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCommunitiesRefuseCountsThatOverflow(t *testing.T) {
	g := newGraph(t, true)
	g.options.Communities = true
	err := errors.Join(g.add(t.Context(), host(1), host(2), 1<<61), g.add(t.Context(), host(2), host(1), 1<<61))
	if err != nil {
		t.Fatal(err)
	}
	if err := g.Write(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "62 bits") {
		t.Errorf("got %v", err)
	}
}
