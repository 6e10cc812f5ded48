package minhash

import (
	"cmp"
	"errors"
	"math"
	"sort"
)

// A forest is a union-find structure over documents that arrive in input order. The root
// of a tree is its first document. It grows in chunks, so it is never copied.
type forest struct {
	chunks [][]node
	count  int32
	// latest is the node to which the last link has led.
	latest int32
}

const chunkSize = 1 << 14

// A node takes 24 bytes.
type node struct {
	offset         int64
	input, ordinal uint32
	// parent is the size of the tree, negated, in a root.
	parent    int32
	isEarlier bool
}

func (n *node) size() int { return int(-n.parent) }

func (n *node) compare(p place) int {
	return cmp.Or(cmp.Compare(int(n.input), p.Input), cmp.Compare(n.offset, p.Offset), cmp.Compare(int64(n.ordinal), p.Ordinal))
}

func (f *forest) at(i int32) *node { return &f.chunks[i/chunkSize][i%chunkSize] }

var errTooMany = errors.New("over 2 billion documents are duplicates; curate a part of the input, and the rest with --against")

func (f *forest) add(document place, l link) error {
	if f.count == 0 || f.at(f.count-1).compare(document) != 0 {
		if f.count == math.MaxInt32 || document.Ordinal > math.MaxUint32 {
			return errTooMany
		}
		if f.count%chunkSize == 0 {
			f.chunks = append(f.chunks, make([]node, chunkSize))
		}
		*f.at(f.count) = node{offset: document.Offset, input: uint32(document.Input), ordinal: uint32(document.Ordinal), parent: -1}
		f.count++
	}
	root := f.join(f.count-1, f.find(l.First))
	root.isEarlier = root.isEarlier || l.IsEarlier
	return nil
}

// find returns the number of a document that has been added. Most links of a document
// lead to the same one.
func (f *forest) find(p place) int32 {
	if f.at(f.latest).compare(p) != 0 {
		f.latest = int32(sort.Search(int(f.count), func(i int) bool { return f.at(int32(i)).compare(p) >= 0 }))
	}
	return f.latest
}

// root halves the path on its way.
func (f *forest) root(i int32) int32 {
	for n := f.at(i); n.parent >= 0; n = f.at(i) {
		if above := f.at(n.parent).parent; above >= 0 {
			n.parent = above
		}
		i = n.parent
	}
	return i
}

// join returns the root of both.
func (f *forest) join(a, b int32) *node {
	a, b = f.root(a), f.root(b)
	first, second := f.at(min(a, b)), f.at(max(a, b))
	if a != b {
		first.parent += second.parent
		first.isEarlier = first.isEarlier || second.isEarlier
		second.parent = min(a, b)
	}
	return first
}
