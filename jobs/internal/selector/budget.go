package selector

import (
	"errors"

	"golang.org/x/net/html"
)

// All selectors together may take so many steps on one page. A step is a move to
// a node, a test of one, or a few bytes of its text.
const (
	baseSteps    = 100_000_000
	stepsPerByte = 100
	bytesPerStep = 4
	// allocation is what making a value counts for, which also bounds memory.
	allocation = 16
)

var errBudget = errors.New("the selectors exceed their budget of steps for one page; narrow them, or do without positions and unions in XPath")

// Within calls use, in which the Compiler's fields and selectors may be applied
// to the tree of one page of the given size. It ends use, and fails, once they
// exceed their budget.
func (c *Compiler) Within(size int, use func()) (err error) {
	c.steps = baseSteps + stepsPerByte*int64(size)
	defer func() {
		c.positions, c.preceded, c.order, c.isOnOutline = nil, nil, nil, false
		if c.steps < 0 {
			_ = recover() // that of spend
			err = errBudget
		}
	}()
	use()
	return nil
}

// spend panics, since the XPath library has no other way to be stopped.
func (c *Compiler) spend(steps int) {
	c.steps -= int64(steps)
	if c.steps < 0 {
		panic(errBudget)
	}
}

// spendOnText pays for reading the text in and below n.
func (c *Compiler) spendOnText(n *html.Node, times int) {
	c.spend(times * (2 + len(n.Data)/bytesPerStep))
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		c.spendOnText(child, times)
	}
}

func (c *Compiler) spendOnAttributes(n *html.Node, times int) {
	size := 0
	for i := range n.Attr {
		size += bytesPerStep + len(n.Attr[i].Val)
	}
	c.spend(times * (1 + size/bytesPerStep))
}
