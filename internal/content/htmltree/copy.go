package htmltree

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// copies holds the nodes that are handed out. They are valid until the next Build.
type copies struct {
	// Blocks never grow, so their nodes never move.
	blocks    [][]html.Node
	used      int
	originals map[*html.Node]id
	scratch   []byte
}

const blockSize = 256

func (c *copies) reset() {
	c.used = 0
	// One large page must not slow all later ones.
	if c.originals == nil || len(c.originals) > 16*blockSize {
		c.originals, c.blocks = map[*html.Node]id{}, nil
	}
	clear(c.originals)
}

func (c *copies) next(kind html.NodeType) *html.Node {
	if c.used == len(c.blocks)*blockSize {
		c.blocks = append(c.blocks, make([]html.Node, blockSize))
	}
	n := &c.blocks[c.used/blockSize][c.used%blockSize]
	*n = html.Node{Type: kind, Attr: n.Attr[:0]}
	c.used++
	return n
}

// An Outline says what Tree.Outline is to hold.
type Outline struct {
	// Attributes are names in lower case. No others are copied.
	Attributes []string
	// Siblings adds the elements beside those that are there anyway.
	Siblings bool
}

// Outline returns a document of the elements that were kept, and their ancestors. The names of
// SVG's elements and attributes are in lower case.
func (t *Tree) Outline(o *Outline) *html.Node {
	for _, kept := range t.kept {
		for n := &t.nodes[t.nodes[kept].parent]; !n.isKept; n = &t.nodes[n.parent] {
			n.isKept = true
		}
	}
	copied := t.copies.next(html.DocumentNode)
	t.copyKept(copied, document, o)
	return copied
}

func (t *Tree) copyKept(parent *html.Node, of id, o *Outline) {
	for child := t.nodes[of].first; child != none; child = t.nodes[child].next {
		n := &t.nodes[child]
		if !n.isKept && (!o.Siblings || n.kind > svg) {
			continue
		}
		copied := t.copyElement(n)
		parent.AppendChild(copied)
		if len(o.Attributes) > 0 {
			t.copyAttributes(copied, n, o.Attributes)
		}
		if n.isKept {
			t.copies.originals[copied] = child
			t.copyKept(copied, child, o)
		}
	}
}

func (t *Tree) copyElement(n *node) *html.Node {
	copied := t.copies.next(html.ElementNode)
	if n.kind == element && n.tag != h.Unknown {
		copied.Data, copied.DataAtom = n.tag.String(), atoms[n.tag]
		return copied
	}
	t.copies.scratch = h.AppendLower(t.copies.scratch[:0], t.name(n))
	copied.Data, copied.DataAtom = string(t.copies.scratch), atom.Lookup(t.copies.scratch)
	return copied
}

var atoms = func() (atoms [256]atom.Atom) {
	for tag := range atoms {
		atoms[tag] = atom.Lookup([]byte(h.Tag(tag).String()))
	}
	return atoms
}()

// prefixed holds the attributes of SVG that have a namespace.
var prefixed = []string{"xlink:actuate", "xlink:arcrole", "xlink:href", "xlink:role", "xlink:show", "xlink:title", "xlink:type", "xml:lang", "xml:space", "xmlns:xlink"}

func (t *Tree) copyAttributes(copied *html.Node, n *node, names []string) {
	if n.tag != h.HTML && n.tag != h.Head && n.tag != h.Body {
		t.copyAttributesOfTag(copied, n, names)
		return
	}
	for i := range t.repeats {
		if t.repeats[i].tag == n.tag {
			t.copyAttributesOfTag(copied, &t.repeats[i], names)
		}
	}
}

func (t *Tree) copyAttributesOfTag(copied *html.Node, n *node, names []string) {
	for name, value := range h.Attributes(t.source(n)) {
		var namespace string
		if n.kind == svg {
			if i := indexOfName(prefixed, name); i >= 0 {
				namespace, _, _ = strings.Cut(prefixed[i], ":")
				name = name[len(namespace)+1:]
			}
		}
		i := indexOfName(names, name)
		if i < 0 || slices.ContainsFunc(copied.Attr, func(a html.Attribute) bool { return a.Key == names[i] && a.Namespace == namespace }) {
			continue
		}
		t.copies.scratch = t.copies.scratch[:0]
		copied.Attr = append(copied.Attr, html.Attribute{Namespace: namespace, Key: names[i], Val: string(value.Decode(&t.copies.scratch))})
	}
}

func indexOfName(names []string, name []byte) int {
	return slices.IndexFunc(names, func(known string) bool { return h.EqualFold(name, known) })
}

// Content calls use with a kept element of the Outline and all that it holds, without attributes
// and with empty comments. Those nodes are valid during the call.
func (t *Tree) Content(kept *html.Node, use func(*html.Node)) {
	used := t.copies.used
	use(t.copyWhole(t.copies.originals[kept]))
	t.copies.used = used
}

func (t *Tree) copyWhole(of id) *html.Node {
	parent := t.copyElement(&t.nodes[of])
	for child := t.nodes[of].first; child != none; {
		switch n := &t.nodes[child]; n.kind {
		case text, literal:
			copied := t.copies.next(html.TextNode)
			copied.Data, child = t.textFrom(child)
			parent.AppendChild(copied)
			continue
		case comment:
			parent.AppendChild(t.copies.next(html.CommentNode))
		default:
			parent.AppendChild(t.copyWhole(child))
		}
		child = t.nodes[child].next
	}
	return parent
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// textFrom joins a run of text nodes, and returns the node after it.
func (t *Tree) textFrom(first id) (_ string, next id) {
	var room [1]string
	pieces := room[:0]
	for next = first; next != none && (t.nodes[next].kind == text || t.nodes[next].kind == literal); next = t.nodes[next].next {
		piece := string(t.source(&t.nodes[next]))
		if strings.Contains(piece, "\r") {
			piece = lineBreaks.Replace(piece)
		}
		if t.nodes[next].kind == text {
			piece = html.UnescapeString(piece)
		}
		pieces = append(pieces, piece)
	}
	return strings.Join(pieces, ""), next
}
