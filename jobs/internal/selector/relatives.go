package selector

import (
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// This file has the parts of a selector that walk the tree.

// combinator returns a test for nodes that stand in a relation to a match of left.
func (c *Compiler) combinator(sign string, left matcher) matcher {
	c.needs.outline.Siblings = c.needs.outline.Siblings || sign == "+" || sign == "~"
	switch sign {
	case ">":
		return func(n *html.Node) bool { return n.Parent != nil && left(n.Parent) }
	case "+":
		return func(n *html.Node) bool {
			for n = n.PrevSibling; n != nil && (n.Type == html.TextNode || n.Type == html.CommentNode); n = n.PrevSibling {
				c.spend(1)
			}
			return n != nil && left(n)
		}
	case "~":
		return c.anyBefore(left, func(n *html.Node) *html.Node { return n.PrevSibling })
	}
	return c.anyBefore(left, func(n *html.Node) *html.Node { return n.Parent })
}

// A search is one combinator's, from one node.
type search struct {
	left *matcher
	from *html.Node
}

// anyBefore looks for a match of left among ancestors or earlier siblings. It
// remembers the answers, or a chain of them would take a power of the depth.
func (c *Compiler) anyBefore(left matcher, before func(*html.Node) *html.Node) matcher {
	return func(from *html.Node) bool {
		found, known := false, false
		for n := from; n != nil && !found && !known; {
			c.spend(allocation / 4)
			if found, known = c.preceded[search{&left, n}]; !known {
				n = before(n)
				found = n != nil && left(n)
			}
		}
		if c.preceded == nil {
			c.preceded = map[search]bool{}
		}
		c.spend(allocation)
		c.preceded[search{&left, from}] = found
		return found
	}
}

// A position counts from 1 among an element's siblings: all, or those of its type.
type position struct{ fromStart, fromEnd int32 }

type positions struct{ all, ofType position }

// positional compiles :nth-child and its like, for which cascadia would count
// the siblings anew for each of them.
func (c *Compiler) positional(text string) (matcher, error) {
	selector, err := cascadia.Parse(text)
	if err != nil {
		return nil, err
	}
	name, formula, hasFormula := strings.Cut(selector.String(), "(")
	a, b := 0, 1
	if hasFormula {
		if _, err := fmt.Sscanf(formula, "%dn%d)", &a, &b); err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
	}
	ofType, last, only := strings.Contains(name, "type"), strings.Contains(name, "last"), strings.Contains(name, "only")
	return func(n *html.Node) bool {
		c.spend(allocation / 4)
		if n.Type != html.ElementNode || n.Parent == nil {
			return false
		}
		p := c.positionOf(n, ofType)
		switch {
		case only:
			return p == position{1, 1}
		case last:
			return isNth(a, b, int(p.fromEnd))
		}
		return isNth(a, b, int(p.fromStart))
	}, nil
}

// isNth reports whether i is an+b for some n from 0 on.
func isNth(a, b, i int) bool {
	if a == 0 {
		return i == b
	}
	return (i-b)%a == 0 && (i-b)/a >= 0
}

func (c *Compiler) positionOf(n *html.Node, ofType bool) position {
	if _, known := c.positions[n]; !known {
		c.numberChildren(n.Parent)
	}
	if ofType {
		return c.positions[n].ofType
	}
	return c.positions[n].all
}

// numberChildren runs once for a parent, so it needs no budget.
func (c *Compiler) numberChildren(parent *html.Node) {
	if c.positions == nil {
		c.positions = map[*html.Node]positions{}
	}
	var all, seen int32
	allOfType, seenOfType := map[string]int32{}, map[string]int32{}
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode {
			all++
			allOfType[n.Data]++
		}
	}
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode {
			seen++
			seenOfType[n.Data]++
			nth := seenOfType[n.Data]
			c.positions[n] = positions{position{seen, all - seen + 1}, position{nth, allOfType[n.Data] - nth + 1}}
		}
	}
}
