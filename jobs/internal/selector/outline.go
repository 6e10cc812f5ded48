package selector

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/htmltree"
)

// Ordinary selectors look only at an element, its ancestors and their siblings. So they give the
// same answers on an outline, which holds those for just the elements that might match.

// needs is what the selectors of a Compiler look at.
type needs struct {
	wholeTree bool
	outline   htmltree.Outline
	// subjects has one for each selector, and latest is that of the compound being compiled.
	subjects []subject
	latest   subject

	// tags and names are derived at the first page.
	tags  h.Set
	names *h.Names
}

// A subject is something that is true of every element that a selector matches.
type subject struct {
	hasTag bool
	tag    h.Tag
	// attribute is the index of one that it has, plus 1, and word is in its value.
	attribute int
	word      []byte
}

// maxAttributes is what the scanner picks in one pass.
const maxAttributes = 32

var (
	plainName     = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)
	attributeTest = regexp.MustCompile(`^\[\s*([\w-]+)\s*(!=|[~|^$*#]?=|\])`)
)

// noteName returns a name in lower case. One that the parser respells in SVG needs the whole tree.
func (n *needs) noteName(name string) string {
	name = string(h.AppendLower(nil, []byte(name)))
	probe, err := html.Parse(strings.NewReader("<svg><" + name + " " + name + ">"))
	if err != nil || !plainName.MatchString(name) {
		n.wholeTree = true
		return name
	}
	for node := range probe.Descendants() {
		isRespelled := node.Data != strings.ToLower(node.Data) || len(node.Attr) > 0 && node.Attr[0].Key != name
		n.wholeTree = n.wholeTree || isRespelled
	}
	return name
}

// noteAttribute returns its index, plus 1.
func (n *needs) noteAttribute(name string) int {
	name = n.noteName(name)
	names := &n.outline.Attributes
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
	n.wholeTree = n.wholeTree || len(*names) > maxAttributes
	return slices.Index(*names, name) + 1
}

// noteSimple takes a simple selector that is no pseudo-class.
func (n *needs) noteSimple(text string) {
	switch s := &n.latest; text[0] {
	case '*':
	case '.', '#':
		s.attribute, s.word = n.noteAttribute(map[byte]string{'.': "class", '#': "id"}[text[0]]), nil
		if !strings.Contains(text, `\`) {
			s.word = []byte(text[1:])
		}
	case '[':
		test := attributeTest.FindStringSubmatch(text)
		if test == nil {
			n.wholeTree = true
		} else if index := n.noteAttribute(test[1]); test[2] != "!=" && s.attribute == 0 {
			s.attribute = index
		}
	default:
		s.hasTag, s.tag = true, h.Lookup([]byte(n.noteName(text)))
	}
}

func (n *needs) prepare() {
	n.names = h.NewNames(n.outline.Attributes...)
	for tag := range n.tags {
		n.tags[tag] = slices.ContainsFunc(n.subjects, func(s subject) bool { return !s.hasTag || s.tag == h.Tag(tag) })
	}
}

// mayMatch is asked about each start tag.
func (n *needs) mayMatch(scanner *h.Scanner) bool {
	tag := scanner.Tag()
	if !n.tags[tag] {
		return false
	}
	var picks *h.Picks
	for i := range n.subjects {
		s := &n.subjects[i]
		if s.hasTag && s.tag != tag {
			continue
		}
		if s.attribute == 0 {
			return true
		}
		if picks == nil {
			picks = scanner.Pick(n.names)
		}
		// A character reference may hide the word.
		if value := picks.Value(s.attribute - 1); value != nil && (bytes.Contains(value, s.word) || bytes.IndexByte(value, '&') >= 0) {
			return true
		}
	}
	return false
}

// Outline returns a document on which the Compiler's selectors give the answers that they would on
// the page's whole tree, or else nil. It serves for one call of [Compiler.Within].
func (c *Compiler) Outline(page []byte) *html.Node {
	if c.needs.wholeTree {
		return nil
	}
	if c.needs.names == nil {
		c.needs.prepare()
	}
	if c.isOnOutline = c.tree.Build(page, c.needs.mayMatch); !c.isOnOutline {
		return nil
	}
	return c.tree.Outline(&c.needs.outline)
}
