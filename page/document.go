package page

import (
	"bytes"
	"fmt"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// Document parses the page into a tree, for CSS selectors. That costs several
// times as much as [Page.Links] or [Page.Text]. The content of <noscript> is
// parsed as elements. A page that is not HTML gives an empty document. Repeated
// calls return the same tree.
//
// The tree is at most 512 levels deep. A deeper page keeps its elements and
// text in order, but whenever 240 elements are open, the innermost 120 are
// closed early. The same is done to a page that leaves so many formatting
// elements such as <font> unclosed that its tree could need millions of copies
// of them; in either case those nested more than 8 deep are dropped.
//
// It fails with [warc.ErrTooLarge] if the tree would still have some 8 million
// nodes, or if thousands of attributes on one element would make it slow to build.
func (p *Page) Document() (*goquery.Document, error) {
	src, err := p.lendHTML()
	if err != nil {
		return nil, err
	}
	if p.document != nil {
		return p.document, nil
	}
	src = htmlscan.WithImpliedEndTags(src)
	if cost := estimateTree(src); cost.reopened > maxReopened || cost.check() != nil {
		if cost.reopened > 0 {
			src = flatten(src)
			cost = estimateTree(src)
		}
		if err := cost.check(); err != nil {
			return nil, err
		}
	}
	root, err := parseTree(src)
	if err != nil { // from memory, only depth can fail
		if root, err = parseTree(flatten(src)); err != nil {
			return nil, fmt.Errorf("page is nested too deeply for a tree: %w", err)
		}
	}
	p.document = goquery.NewDocumentFromNode(root)
	return p.document, nil
}

func parseTree(src []byte) (*html.Node, error) {
	return html.ParseWithOptions(bytes.NewReader(src), html.ParseOptionEnableScripting(false))
}
