// Package selector evaluates CSS selectors and XPath expressions, within a budget
// of steps for each page.
package selector

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/htmltree"
)

// Compiler makes Fields, and holds the memory that they share. They serve one
// goroutine at a time, and only inside [Compiler.Within].
type Compiler struct {
	extractor extract.Extractor
	markup    bytes.Buffer

	needs needs

	// These are of the present page.
	tree        htmltree.Tree
	isOnOutline bool
	steps       int64 // those that are left
	positions   map[*html.Node]positions
	preceded    map[search]bool
	order       map[*html.Node]int
}

// A Field returns the values that it finds from a node, or only the first unless
// all is set. The list is never nil.
type Field func(root *html.Node, all bool) []string

// CSS compiles SELECTOR, SELECTOR@ATTRIBUTE or @ATTRIBUTE. The root itself can
// match too.
func (c *Compiler) CSS(pattern string) (Field, error) {
	attribute := ""
	if at := strings.LastIndexByte(pattern, '@'); at >= 0 && !strings.ContainsAny(pattern[at:], `"')]`) && !strings.HasSuffix(pattern[:at], `\`) {
		pattern, attribute = pattern[:at], pattern[at+1:]
		if attribute == "" || strings.ContainsAny(attribute, " ,") {
			return nil, errors.New("expected the name of one attribute after @")
		}
		c.needs.noteAttribute(attribute)
	}
	matches := matcher(func(*html.Node) bool { return true })
	if pattern != "" {
		var err error
		if matches, err = c.compileCSS(pattern); err != nil {
			return nil, err
		}
	}
	return func(root *html.Node, all bool) []string {
		values := []string{}
		visit := func(n *html.Node) (more bool) {
			c.spend(1)
			if n.Type == html.ElementNode && matches(n) {
				if value, ok := c.value(n, attribute); ok {
					values = append(values, value)
				}
			}
			return all || len(values) == 0
		}
		if visit(root) && pattern != "" {
			root.Descendants()(visit)
		}
		return values
	}, nil
}

// Elements compiles a CSS selector that finds all of its matches below a node.
func (c *Compiler) Elements(pattern string) (func(root *html.Node) []*html.Node, error) {
	matches, err := c.compileCSS(pattern)
	return func(root *html.Node) (found []*html.Node) {
		for n := range root.Descendants() {
			if n.Type == html.ElementNode && matches(n) {
				found = append(found, n)
			}
		}
		return found
	}, err
}

func (c *Compiler) value(n *html.Node, attribute string) (value string, isPresent bool) {
	if attribute == "" && c.isOnOutline {
		c.tree.Content(n, func(whole *html.Node) { value = c.text(whole) })
		return value, true
	}
	if attribute == "" {
		return c.text(n), true
	}
	c.spendOnAttributes(n, 1)
	for _, a := range n.Attr {
		if strings.EqualFold(a.Key, attribute) || a.Namespace != "" && strings.EqualFold(a.Namespace+":"+a.Key, attribute) {
			return a.Val, true
		}
	}
	return "", false
}

// text is what the text job gives for the node, on one line. An element that
// holds nothing but text, as a script does, gives that.
func (c *Compiler) text(n *html.Node) string {
	c.spend(allocation)
	c.spendOnText(n, 2)
	if child := n.FirstChild; child != nil && child == n.LastChild && child.Type == html.TextNode {
		n = child
	}
	if n.Type == html.TextNode || n.Type == html.CommentNode {
		return string(extract.CollapseSpace(nil, []byte(n.Data)))
	}
	c.markup.Reset()
	writeBare(&c.markup, n)
	return string(extract.CollapseSpace(nil, c.extractor.Text(c.markup.Bytes())))
}

// writeBare writes a node as HTML without attributes and comments.
func writeBare(w *bytes.Buffer, n *html.Node) {
	if n.Type == html.TextNode {
		w.WriteString(html.EscapeString(n.Data))
	}
	tag := func(opening string) {
		if n.Type == html.ElementNode {
			w.WriteString(opening + n.Data + ">")
		}
	}
	tag("<")
	for child := range n.ChildNodes() {
		writeBare(w, child)
	}
	tag("</")
}
