// Package selector evaluates named CSS selectors and XPath expressions.
package selector

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/jobs/internal/named"
)

// Query is a list of fields. It serves one goroutine, since XPath keeps state.
type Query struct {
	each   cascadia.Selector
	names  []string
	fields []field

	extractor extract.Extractor
	markup    bytes.Buffer
}

// field returns the values that it finds from a node.
type field func(*html.Node) iter.Seq[string]

// Compile checks the fields, each of the form NAME=SOURCE. Each may be empty.
func Compile(each string, css, xpaths []string) (q *Query, err error) {
	q = new(Query)
	if len(css)+len(xpaths) == 0 {
		return nil, errors.New("name a column with --css NAME=SELECTOR or --xpath NAME=EXPRESSION")
	}
	if each != "" {
		if q.each, err = cascadia.Compile(each); err != nil {
			return nil, fmt.Errorf("--each %q: %w", each, err)
		}
	}
	if err := q.add("--css", css, q.compileCSS); err != nil {
		return nil, err
	}
	return q, q.add("--xpath", xpaths, q.compileXPath)
}

func (q *Query) add(flag string, given []string, compile func(string) (field, error)) error {
	for _, text := range given {
		name, source := named.Cut(text)
		if name == "" || source == "" {
			return fmt.Errorf("%s %q: expected a column's name, = and what to select", flag, text)
		}
		f, err := compile(source)
		if err != nil {
			return fmt.Errorf("%s %q: %w", flag, text, err)
		}
		q.names, q.fields = append(q.names, name), append(q.fields, f)
	}
	return nil
}

// Names returns the names of the fields.
func (q *Query) Names() []string { return q.names }

// Rows yields the values of each field, or only the first unless all is set.
func (q *Query) Rows(document *goquery.Document, all bool) iter.Seq[[][]string] {
	return func(yield func([][]string) bool) {
		roots := document.Nodes
		if q.each != nil {
			roots = document.FindMatcher(q.each).Nodes
		}
		for _, root := range roots {
			row := make([][]string, len(q.fields))
			for i, f := range q.fields {
				row[i] = []string{}
				for value := range f(root) {
					if row[i] = append(row[i], value); !all {
						break
					}
				}
			}
			if !yield(row) {
				return
			}
		}
	}
}

// compileCSS reads SELECTOR, SELECTOR@ATTRIBUTE or @ATTRIBUTE. The node itself
// is a candidate too.
func (q *Query) compileCSS(source string) (field, error) {
	attribute := ""
	if at := strings.LastIndexByte(source, '@'); at >= 0 && !strings.ContainsAny(source[at:], `"')]`) && !strings.HasSuffix(source[:at], `\`) {
		if source, attribute = source[:at], source[at+1:]; attribute == "" || strings.ContainsAny(attribute, " ,") {
			return nil, errors.New("expected the name of one attribute after @")
		}
	}
	matches := cascadia.Selector(func(*html.Node) bool { return true })
	if source != "" {
		var err error
		if matches, err = cascadia.Compile(source); err != nil {
			return nil, err
		}
	}
	return func(root *html.Node) iter.Seq[string] {
		return func(yield func(string) bool) {
			for n := range subtree(root, source != "") {
				if n.Type != html.ElementNode || !matches(n) {
					continue
				}
				if value, ok := q.value(n, attribute); ok && !yield(value) {
					return
				}
			}
		}
	}, nil
}

func subtree(root *html.Node, deep bool) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		if yield(root) && deep {
			root.Descendants()(yield)
		}
	}
}

func (q *Query) value(n *html.Node, attribute string) (string, bool) {
	if attribute == "" {
		return q.text(n), true
	}
	for _, a := range n.Attr {
		if strings.EqualFold(a.Key, attribute) || a.Namespace != "" && strings.EqualFold(a.Namespace+":"+a.Key, attribute) {
			return a.Val, true
		}
	}
	return "", false
}

// text is what the text job gives for the node, on one line. An element that
// holds nothing but text, as a script does, gives that.
func (q *Query) text(n *html.Node) string {
	if child := n.FirstChild; child != nil && child == n.LastChild && child.Type == html.TextNode {
		n = child
	}
	if n.Type == html.TextNode || n.Type == html.CommentNode {
		return string(extract.CollapseSpace(nil, []byte(n.Data)))
	}
	q.markup.Reset()
	writeBare(&q.markup, n)
	return string(extract.CollapseSpace(nil, q.extractor.Text(q.markup.Bytes())))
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
