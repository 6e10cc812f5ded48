// Package htmltree gives a page the tree that golang.org/x/net/html does, many times faster,
// for a caller that wants only a few of its nodes.
//
// Its own nodes are positions in the page, so nothing is copied or decoded until it is asked for.
// It follows the HTML standard's tree construction, and that library where the two differ. What
// is rare on the web, such as framesets, MathML and NUL bytes, it leaves to the library.
package htmltree

import h "github.com/warcmill/warcmill/internal/content/htmlscan"

// A Tree holds one page after another. Its zero value is ready for Build.
type Tree struct {
	src   []byte
	nodes []node
	// kept lists the elements that Build was asked for.
	kept []id
	// repeats holds the start tags of <html>, <head> and <body>, each of which adds attributes.
	repeats []node

	builder builder
	copies  copies
}

// An id is an index of Tree.nodes.
type id int32

// Every tree has these. The document is nobody's child or sibling, so it also stands for none.
const (
	none, document id = 0, 0
	root, head     id = 1, 2
)

type kind uint8

const (
	element kind = iota
	// svg is an element of SVG. Its tag is ForeignObject if it holds HTML, and otherwise Unknown.
	svg
	text
	// literal is text without character references.
	literal
	comment
)

type node struct {
	kind   kind
	tag    h.Tag
	isOpen bool
	// isKept is at first set for the elements in Tree.kept, and later for their ancestors too.
	isKept bool
	// An element lies where its start tag does, and an implied one is empty.
	start, end                          int32
	parent, first, last, previous, next id
}

func (t *Tree) source(n *node) []byte { return t.src[n.start:n.end] }

// add returns a node that has no parent yet.
func (t *Tree) add(n node) id {
	t.nodes = append(t.nodes, n)
	added := id(len(t.nodes) - 1)
	if n.isKept {
		t.kept = append(t.kept, added)
	}
	return added
}

func (t *Tree) clone(of id) id {
	n := &t.nodes[of]
	return t.add(node{tag: n.tag, isKept: n.isKept, start: n.start, end: n.end})
}

func (t *Tree) appendChild(parent, child id) {
	p, c := &t.nodes[parent], &t.nodes[child]
	c.parent, c.previous, c.next = parent, p.last, none
	if p.last == none {
		p.first = child
	} else {
		t.nodes[p.last].next = child
	}
	p.last = child
}

func (t *Tree) insertBefore(sibling, child id) {
	s, c := &t.nodes[sibling], &t.nodes[child]
	c.parent, c.previous, c.next = s.parent, s.previous, sibling
	if s.previous == none {
		t.nodes[s.parent].first = child
	} else {
		t.nodes[s.previous].next = child
	}
	s.previous = child
}

func (t *Tree) detach(child id) {
	c := &t.nodes[child]
	if c.parent == none {
		return
	}
	if c.previous == none {
		t.nodes[c.parent].first = c.next
	} else {
		t.nodes[c.previous].next = c.next
	}
	if c.next == none {
		t.nodes[c.parent].last = c.previous
	} else {
		t.nodes[c.next].previous = c.previous
	}
	c.parent = none
}
