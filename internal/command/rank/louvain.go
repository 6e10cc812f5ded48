package rank

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
)

// This file raises modularity by the Louvain method. Nodes move in the order of their
// numbers, gains are exact, and ties go to the lowest number, so that the order of
// the edges has no effect.

const (
	// maxSweeps bounds the time for a graph in which a few nodes keep moving.
	maxSweeps = 32
	// settledShare says that the sweeps end once fewer than one in so many nodes move.
	settledShare = 500
	// maxLevels bounds the time for a graph that shrinks slowly.
	maxLevels = 32
)

// cluster returns a community for each node, as a number below that of the nodes.
func (l *level) cluster(ctx context.Context, tmpDir string, depth int) ([]uint32, error) {
	of := identity(len(l.degrees))
	if err := l.moveNodes(ctx, of); err != nil {
		return nil, err
	}
	count := renumber(of)
	if count == len(of) || depth == maxLevels {
		return of, nil
	}
	coarse, err := l.contract(ctx, of, count, tmpDir)
	if err != nil {
		return nil, err
	}
	defer coarse.close()
	merged, err := coarse.cluster(ctx, tmpDir, depth+1)
	if err != nil {
		return nil, err
	}
	for node, community := range of {
		of[node] = merged[community]
	}
	// A node that joined a small group early may fit another of the large ones better.
	return of, l.moveNodes(ctx, of)
}

// moveNodes moves each node to the best community among those of its neighbours, until hardly any gains.
func (l *level) moveNodes(ctx context.Context, of []uint32) error {
	m := newMover(l.degrees, of)
	isDue := slices.Repeat([]bool{true}, len(of))
	moved := len(of)
	for sweep := 0; sweep < maxSweeps && moved > len(of)/settledShare; sweep++ {
		moved = 0
		err := l.scan(ctx, isDue, func(node uint32, neighbours []neighbour) error {
			isDue[node] = false
			if !m.move(node, neighbours) {
				return nil
			}
			moved++
			for _, n := range neighbours {
				if of[n.node] != of[node] {
					isDue[n.node] = true
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type mover struct {
	degrees []uint64
	of      []uint32
	// volumes sums the degrees in each community, and total all of them.
	volumes []uint64
	total   uint64
	links   *weightSums
}

func newMover(degrees []uint64, of []uint32) *mover {
	m := &mover{degrees: degrees, of: of, volumes: make([]uint64, len(of)), links: newWeightSums(len(of))}
	for node, degree := range degrees {
		m.volumes[of[node]] += degree
		m.total += degree
	}
	return m
}

// move reports whether the node has changed its community. It stays on a tie.
func (m *mover) move(node uint32, neighbours []neighbour) bool {
	defer m.links.reset()
	for _, n := range neighbours {
		m.links.add(m.of[n.node], n.weight)
	}
	own, degree := m.of[node], m.degrees[node]
	m.volumes[own] -= degree
	best, most := own, m.gain(own, degree)
	for _, community := range m.links.keys {
		gain := m.gain(community, degree)
		order := gain.compare(most)
		if order > 0 || order == 0 && best != own && community < best {
			best, most = community, gain
		}
	}
	m.volumes[best] += degree
	m.of[node] = best
	return best != own
}

// gain is in proportion to the modularity that a node adds by joining a community.
func (m *mover) gain(community uint32, degree uint64) int128 {
	actualHigh, actualLow := bits.Mul64(m.links.weights[community], m.total)
	expectedHigh, expectedLow := bits.Mul64(degree, m.volumes[community])
	low, borrow := bits.Sub64(actualLow, expectedLow, 0)
	return int128{int64(actualHigh - expectedHigh - borrow), low}
}

type int128 struct {
	high int64
	low  uint64
}

func (a int128) compare(b int128) int {
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	return cmp.Compare(a.low, b.low)
}

// renumber numbers the communities from 0 in the order of their first nodes, and returns how many there are.
func renumber(of []uint32) (count int) {
	successors := make([]uint32, len(of))
	for node, community := range of {
		if successors[community] == 0 {
			count++
			successors[community] = uint32(count)
		}
		of[node] = successors[community] - 1
	}
	return count
}

// contract returns the graph whose nodes are the communities.
func (l *level) contract(ctx context.Context, of []uint32, count int, tmpDir string) (*level, error) {
	degrees := make([]uint64, count)
	for node, degree := range l.degrees {
		degrees[of[node]] += degree
	}
	b := newLevelBuilder(degrees, tmpDir)
	defer b.close()
	err := l.scan(ctx, nil, func(node uint32, neighbours []neighbour) error {
		for _, n := range neighbours {
			if err := b.add(of[node], of[n.node], n.weight); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.finish(ctx)
}

// connectedParts splits a community that has fallen apart when a node left it, which raises modularity.
func (l *level) connectedParts(ctx context.Context, of []uint32) ([]uint32, error) {
	parents := identity(len(of))
	root := func(node uint32) uint32 {
		for parents[node] != node {
			parents[node] = parents[parents[node]]
			node = parents[node]
		}
		return node
	}
	err := l.scan(ctx, nil, func(node uint32, neighbours []neighbour) error {
		for _, n := range neighbours {
			if n.node < node && of[n.node] == of[node] {
				a, b := root(node), root(n.node)
				parents[max(a, b)] = min(a, b)
			}
		}
		return nil
	})
	for node := range parents {
		parents[node] = root(uint32(node))
	}
	return parents, err
}

// modularity is the share of the weight that lies within communities, less the share that chance would give.
func (l *level) modularity(ctx context.Context, of []uint32) (float64, error) {
	var between uint64
	err := l.scan(ctx, nil, func(node uint32, neighbours []neighbour) error {
		for _, n := range neighbours {
			if of[n.node] != of[node] {
				between += n.weight
			}
		}
		return nil
	})
	m := newMover(l.degrees, of)
	if err != nil || m.total == 0 {
		return 0, err
	}
	modularity := 1 - float64(between)/float64(m.total)
	for _, volume := range m.volumes {
		share := float64(volume) / float64(m.total)
		modularity -= share * share
	}
	return modularity, nil
}
