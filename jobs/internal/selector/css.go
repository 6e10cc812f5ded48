package selector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A matcher tests a node, and pays for that from the budget.
type matcher func(*html.Node) bool

// regexpCost is how much slower a regular expression reads text than a search does.
const regexpCost = 16

func (c *Compiler) compileCSS(pattern string) (matcher, error) {
	if _, err := cascadia.Compile(pattern); err != nil {
		return nil, err
	}
	return c.group(&splitter{pattern})
}

// group compiles selectors between commas.
func (c *Compiler) group(s *splitter) (matcher, error) {
	var all []matcher
	for more := true; more; more = s.take(`,`) != "" {
		m, err := c.chain(s)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
		c.needs.subjects = append(c.needs.subjects, c.needs.latest)
	}
	if len(all) == 1 {
		return all[0], nil
	}
	return func(n *html.Node) bool { return slices.ContainsFunc(all, func(m matcher) bool { return m(n) }) }, nil
}

// chain compiles compound selectors between combinators.
func (c *Compiler) chain(s *splitter) (matcher, error) {
	s.takeSpace()
	left, err := c.compound(s)
	for err == nil {
		s.takeSpace()
		if s.rest == "" || s.rest[0] == ',' || s.rest[0] == ')' {
			return left, nil
		}
		related := c.combinator(s.take(`[>+~]`), left)
		s.takeSpace()
		var right matcher
		right, err = c.compound(s)
		left = both(right, related)
	}
	return nil, err
}

func both(first, second matcher) matcher {
	return func(n *html.Node) bool { return first(n) && second(n) }
}

func (c *Compiler) compound(s *splitter) (all matcher, err error) {
	c.needs.latest = subject{}
	for {
		m, err := c.simple(s)
		switch {
		case err != nil:
			return nil, err
		case m == nil && all == nil:
			return nil, fmt.Errorf("expected a selector at %q", s.rest)
		case m == nil:
			return all, nil
		case all == nil:
			all = m
		default:
			all = both(all, m)
		}
	}
}

// simple compiles the next simple selector, and returns nil if there is none.
func (c *Compiler) simple(s *splitter) (matcher, error) {
	if text := s.take(`\*(?:\|\*)?|` + cssName); text != "" {
		c.needs.noteSimple(text)
		return metered(strings.TrimSuffix(text, "|*"), func(*html.Node) { c.spend(1) })
	}
	if text := s.take(`\[` + cssSpace + `*` + cssName + cssSpace + `*#=`); text != "" {
		c.needs.noteSimple(text)
		return metered(text+s.takeExpression(), func(n *html.Node) { c.spendOnAttributes(n, regexpCost) })
	}
	if text := s.take(`[.#]` + cssName + `|\[` + cssPlain); text != "" {
		c.needs.noteSimple(text)
		return metered(text, func(n *html.Node) { c.spendOnAttributes(n, 1) })
	}
	if text := s.take(`:` + cssName); text != "" {
		return c.pseudoClass(s, text)
	}
	return nil, nil
}

// metered leaves a simple selector to cascadia, and pays before each test.
func metered(text string, pay func(*html.Node)) (matcher, error) {
	selector, err := cascadia.Parse(text)
	return func(n *html.Node) bool {
		pay(n)
		return selector.Match(n)
	}, err
}

func (c *Compiler) pseudoClass(s *splitter, text string) (matcher, error) {
	name := pseudoClassName(text)
	isPositional := strings.HasSuffix(name, "-child") || strings.HasSuffix(name, "-of-type")
	c.needs.outline.Siblings = c.needs.outline.Siblings || isPositional
	c.needs.wholeTree = c.needs.wholeTree || !isPositional && name != "not"
	switch name {
	case "not", "has", "haschild":
		s.take(`\(`)
		subjects, latest := c.needs.subjects, c.needs.latest
		inner, err := c.group(s)
		c.needs.subjects, c.needs.latest = subjects, latest
		s.take(`\)`)
		return relative(name, inner), err
	case "matches", "matchesown":
		return metered(text+s.take(`\(`+cssSpace+`*`)+s.takeExpression(), func(n *html.Node) { c.spendOnText(n, regexpCost) })
	}
	text += s.take(`\(` + cssPlain)
	switch {
	case isPositional:
		return c.positional(text)
	case name == "contains", name == "containsown", name == "empty":
		return metered(text, func(n *html.Node) { c.spendOnText(n, 1) })
	}
	// At most, the others look at the attributes of ancestors.
	return metered(text, func(n *html.Node) {
		for ; n != nil; n = n.Parent {
			c.spendOnAttributes(n, 1)
		}
	})
}

// pseudoClassName has cascadia undo the escapes and capitals in a name.
func pseudoClassName(text string) string {
	name, err := cascadia.Parse(text[len(":"):])
	if err != nil {
		return ""
	}
	return name.String()
}

func relative(name string, inner matcher) matcher {
	return func(n *html.Node) bool {
		switch {
		case n.Type != html.ElementNode:
			return false
		case name == "not":
			return !inner(n)
		}
		below := n.Descendants()
		if name == "haschild" {
			below = n.ChildNodes()
		}
		for other := range below {
			if inner(other) {
				return true
			}
		}
		return false
	}
}
