package selector

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// XPath compiles an expression.
func (c *Compiler) XPath(pattern string) (Field, error) {
	c.needs.wholeTree = true
	if _, err := xpath.Compile(pattern); err != nil {
		return nil, err
	}
	// The parser stops silently at what it does not expect, but not in brackets.
	if _, err := xpath.Compile("count(" + pattern + ")"); err != nil || !isBalanced(pattern) {
		return nil, errors.New("the expression has something left over at its end")
	}
	pattern, err := c.prepare(pattern)
	if err != nil {
		return nil, err
	}
	return func(root *html.Node, all bool) []string { return c.evaluate(pattern, root, all) }, nil
}

// evaluate compiles the pattern anew, since an expression keeps state from one
// evaluation to the next: (//a)[1] would go on counting on the next page.
func (c *Compiler) evaluate(pattern string, root *html.Node, all bool) []string {
	values := []string{}
	start := &navigator{NodeNavigator: *htmlquery.CreateXPathNavigator(root), compiler: c}
	switch result := xpath.MustCompile(pattern).Evaluate(start).(type) {
	case *xpath.NodeIterator:
		nodes := eachNode(result)
		if strings.Contains(pattern, "|") {
			nodes = c.inDocumentOrder(root, nodes)
		}
		for node := range nodes {
			if at, isNode := node.(*navigator); isNode && at.NodeType() != xpath.AttributeNode {
				values = append(values, c.text(at.Current()))
			} else {
				values = append(values, node.Value())
			}
			if !all {
				break
			}
		}
	case string:
		values = append(values, result)
	case float64:
		values = append(values, strconv.FormatFloat(result, 'f', -1, 64))
	case bool:
		values = append(values, strconv.FormatBool(result))
	}
	return values
}

// isBalanced reports whether no ) closes more than was opened.
func isBalanced(pattern string) bool {
	depth, quote := 0, rune(0)
	for _, c := range pattern {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
			if depth < 0 {
				return false
			}
		}
	}
	return true
}

// prepare isolates the predicates. It also finds the faults that the library
// reports only by a panic when it evaluates, such as an argument of the wrong type.
func (c *Compiler) prepare(pattern string) (prepared string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	prepared = isolatePredicates(pattern)
	if _, err := xpath.Compile(prepared); err != nil {
		return "", err
	}
	root, err := html.Parse(strings.NewReader("<p>"))
	if err != nil {
		return "", err
	}
	return prepared, c.Within(0, func() { c.evaluate(prepared, root, true) })
}
