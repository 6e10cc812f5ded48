package filter

import (
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/warcmill/warcmill/internal/input/userlist"
)

// rewriter notes the names that an expression mentions, and lets it spell
// dates, languages and hosts as the flags do. Otherwise language == "de" would
// be well typed and never true.
type rewriter struct {
	names map[string]bool
	err   error
}

func (r *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		r.names[n.Value] = true
	case *ast.CallNode:
		// The capture's date hides the library's function of that name.
		if len(n.Arguments) == 1 && nameOf(n.Callee) == "date" {
			if text, ok := n.Arguments[0].(*ast.StringNode); ok {
				ast.Patch(node, &ast.ConstantNode{Value: r.period(text).Start})
			}
		}
	case *ast.BinaryNode:
		r.compareDate(node, n.Left, n.Operator, n.Right)
		r.compareDate(node, n.Right, mirrored[n.Operator], n.Left)
		if n.Operator == "==" || n.Operator == "!=" || n.Operator == "in" {
			r.respell(nameOf(n.Left), n.Right)
			r.respell(nameOf(n.Right), n.Left)
		}
	}
}

var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}

func nameOf(node ast.Node) string {
	if n, ok := node.(*ast.IdentifierNode); ok {
		return n.Value
	}
	return ""
}

// noteError keeps the first error, since Visit cannot return one.
func (r *rewriter) noteError(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *rewriter) period(text *ast.StringNode) Period {
	period, err := ParseDate(text.Value)
	r.noteError(err)
	return period
}

// compareDate makes date <= "2024-03" include all of March.
func (r *rewriter) compareDate(node *ast.Node, date ast.Node, operator string, other ast.Node) {
	text, ok := other.(*ast.StringNode)
	if !ok || nameOf(date) != "date" || mirrored[operator] == "" {
		return
	}
	p := r.period(text)
	is := func(operator string, t time.Time) ast.Node {
		return &ast.BinaryNode{Operator: operator, Left: &ast.IdentifierNode{Value: "date"}, Right: &ast.ConstantNode{Value: t}}
	}
	switch operator {
	case "<", ">=":
		ast.Patch(node, is(operator, p.Start))
	case "<=":
		ast.Patch(node, is("<", p.End))
	case ">":
		ast.Patch(node, is(">=", p.End))
	case "==":
		ast.Patch(node, &ast.BinaryNode{Operator: "&&", Left: is(">=", p.Start), Right: is("<", p.End)})
	case "!=":
		ast.Patch(node, &ast.BinaryNode{Operator: "||", Left: is("<", p.Start), Right: is(">=", p.End)})
	}
}

// respell puts a literal, or a list of them, in the form that the named field has.
func (r *rewriter) respell(name string, literal ast.Node) {
	switch n := literal.(type) {
	case *ast.ArrayNode:
		for _, element := range n.Nodes {
			r.respell(name, element)
		}
	case *ast.StringNode:
		switch {
		case n.Value == "":
		case name == "language" || name == "languages":
			code, err := parseLanguage(n.Value)
			r.noteError(err)
			n.Value = code
		case name == "host" || name == "domain" || name == "tld":
			if host, err := userlist.Domain(n.Value); err == nil {
				n.Value = host
			}
		}
	}
}
