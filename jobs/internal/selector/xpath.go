package selector

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

func (q *Query) compileXPath(source string) (field, error) {
	expr, err := xpath.Compile(source)
	if err != nil {
		return nil, err
	}
	// The parser stops silently at what it does not expect, but not in brackets.
	if _, err := xpath.Compile("count(" + source + ")"); err != nil || !isBalanced(source) {
		return nil, errors.New("the expression has something left over at its end")
	}
	f := func(root *html.Node) iter.Seq[string] {
		return func(yield func(string) bool) { q.evaluate(expr, root, yield) }
	}
	return f, tryOut(f)
}

func (q *Query) evaluate(expr *xpath.Expr, root *html.Node, yield func(string) bool) {
	switch result := expr.Evaluate(htmlquery.CreateXPathNavigator(root)).(type) {
	case *xpath.NodeIterator:
		for result.MoveNext() {
			at, isNode := result.Current().(*htmlquery.NodeNavigator)
			value := ""
			if isNode && at.NodeType() != xpath.AttributeNode {
				value = q.text(at.Current())
			} else {
				value = result.Current().Value()
			}
			if !yield(value) {
				return
			}
		}
	case string:
		yield(result)
	case float64:
		yield(strconv.FormatFloat(result, 'f', -1, 64))
	case bool:
		yield(strconv.FormatBool(result))
	}
}

// isBalanced reports whether no ) closes more than was opened.
func isBalanced(source string) bool {
	depth, quote := 0, rune(0)
	for _, c := range source {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return true
}

// tryOut finds the faults that the library reports only by a panic when it
// evaluates, such as an argument of the wrong type.
func tryOut(f field) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	root, err := html.Parse(strings.NewReader("<p>"))
	if err == nil {
		f(root)(func(string) bool { return true })
	}
	return err
}
