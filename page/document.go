package page

import (
	"bytes"
	"fmt"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/warcmill/warcmill/internal/lend"
)

// Document parses the page into a tree, for CSS selectors. That costs several
// times as much as [Page.Links] or [Page.Text]. The content of <noscript> is
// parsed as elements. A page that is not HTML gives an empty document. Repeated
// calls return the same tree.
//
// The tree is at most 512 levels deep. A deeper page keeps its elements and
// text in order, but whenever 240 elements are open, the innermost 120 are
// closed early.
func (p *Page) Document() (*goquery.Document, error) {
	src, err := p.LendHTML(lend.Token{})
	if err != nil {
		return nil, err
	}
	if p.document != nil {
		return p.document, nil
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

// maxOpen is under half of the parser's 512 levels, since the parser can double
// the depth: <table><td> implies a <tbody> and a <tr>.
const maxOpen = 240

// flatten rewrites a page so that its tags nest properly, maxOpen deep at most.
func flatten(src []byte) []byte {
	f := flattener{out: make([]byte, 0, len(src)), count: map[string]int{}}
	z := html.NewTokenizer(bytes.NewReader(src))
	var raw []byte
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		raw = append(raw[:0], z.Raw()...) // TagName changes Raw
		name, _ := z.TagName()
		switch kind {
		case html.StartTagToken, html.SelfClosingTagToken:
			if string(name) == "noscript" {
				z.NextIsNotRawText()
			}
			foreign := f.count["svg"]+f.count["math"] > 0 || string(name) == "svg"
			if !staysFlat(name) && (kind == html.StartTagToken || !foreign) {
				f.start(string(name))
			}
		case html.EndTagToken:
			if !staysFlat(name) {
				f.end(string(name))
				continue
			}
		}
		f.out = append(f.out, raw...)
	}
	return f.out
}

type flattener struct {
	out     []byte
	started []string       // elements whose end tags have not come
	open    []int          // those of them that are still open in out
	count   map[string]int // of started, by name
}

func (f *flattener) start(name string) {
	if n := len(f.started); n > 0 && f.started[n-1] == name && endsItsLike(name) {
		f.end(name)
	}
	if len(f.open) == maxOpen {
		f.closeFrom(f.open[maxOpen/2])
	}
	f.open = append(f.open, len(f.started))
	f.started = append(f.started, name)
	f.count[name]++
}

func (f *flattener) end(name string) {
	for ended := f.count[name] == 0; !ended; {
		last := len(f.started) - 1
		f.closeFrom(last)
		f.count[f.started[last]]--
		ended, f.started = f.started[last] == name, f.started[:last]
	}
}

// closeFrom writes end tags for the open elements from started[first] on.
func (f *flattener) closeFrom(first int) {
	for n := len(f.open) - 1; n >= 0 && f.open[n] >= first; n-- {
		f.out = append(append(append(f.out, "</"...), f.started[f.open[n]]...), '>')
		f.open = f.open[:n]
	}
}

// staysFlat reports whether an element is void, or occurs only once in a tree.
func staysFlat(name []byte) bool {
	switch atom.Lookup(name) {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Hr, atom.Img, atom.Input, atom.Link,
		atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr, atom.Html, atom.Head, atom.Body:
		return true
	}
	return false
}

func endsItsLike(name string) bool {
	switch name {
	case "p", "li", "dd", "dt", "td", "th", "option":
		return true
	}
	return false
}
