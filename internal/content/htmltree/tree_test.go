package htmltree

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var outline = Outline{Attributes: []string{"class", "href", "id", "type"}}

func keepAll(*htmlscan.Scanner) bool { return true }

// describe writes a line for each element with its attributes, or else for each node. It leaves
// out the comments that no answer depends on.
func describe(w *strings.Builder, n *html.Node, withAttributes bool) {
	switch {
	case n.Type == html.ElementNode:
		var attributes []string
		for _, a := range n.Attr {
			if withAttributes && slices.Contains(outline.Attributes, a.Key) {
				attributes = append(attributes, fmt.Sprintf("%q", a))
			}
		}
		slices.Sort(attributes)
		fmt.Fprintln(w, "<"+strings.ToLower(n.Data), attributes)
		defer w.WriteString(">\n")
	case withAttributes:
	case n.Type == html.TextNode:
		fmt.Fprintf(w, "%q\n", n.Data)
	case n.Type == html.CommentNode && n.Parent.Parent != nil && n.Parent.Parent.Type != html.DocumentNode:
		w.WriteString("comment\n")
	}
	for child := range n.ChildNodes() {
		describe(w, child, withAttributes)
	}
}

// compare reports whether the Tree has taken the page.
func compare(t *testing.T, tree *Tree, page []byte) bool {
	t.Helper()
	if !utf8.Valid(page) || !tree.Build(page, keepAll) {
		return false
	}
	reference, err := html.ParseWithOptions(bytes.NewReader(htmlscan.WithImpliedEndTags(page)), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatalf("%.300q: %v", page, err)
	}
	var got, want strings.Builder
	document := tree.Outline(&outline)
	describe(&got, document, true)
	tree.Content(document.FirstChild, func(whole *html.Node) {
		new(html.Node{Type: html.DocumentNode}).AppendChild(whole)
		describe(&got, whole, false)
	})
	describe(&want, reference, true)
	describe(&want, reference, false)
	if a, b := got.String(), want.String(); a != b {
		same := 0
		for same < min(len(a), len(b)) && a[same] == b[same] {
			same++
		}
		from := max(same-100, 0)
		t.Fatalf("%.500q has\n%.250q, not\n%.250q", page, a[from:], b[from:])
	}
	return true
}

func TestRealPagesGetTheTreeOfTheLibrary(t *testing.T) {
	var tree Tree
	pages, taken := htmltest.Corpus(t), 0
	for _, p := range pages {
		if compare(t, &tree, bytes.ToValidUTF8(p.Body, []byte("?"))) {
			taken++
		}
	}
	if t.Logf("%d of %d pages are taken", taken, len(pages)); taken < len(pages)*97/100 {
		t.Error("that is too few")
	}
}

// themes are sets of pieces that meet in the standard's rules.
var themes = []string{
	"a b i font nobr p div li span table td object button h1 h2 form",
	"table caption colgroup col tbody thead tr td th template form input select a b p script body",
	"html head body meta title style script noscript template link p br base noframes iframe",
	"svg title desc foreignObject path a style script font image p b br table td template x-y body form",
	"select option optgroup input hr textarea p pre listing ruby rt rp dl dd dt ul li button form template marquee image address",
}

func piecesOf(theme string) []string {
	pieces := []string{"x", " ", "\n", "\r\n", " y&amp;", "&#10;", "<!-- c -->", "<!doctype html>", "<![CDATA[z&lt;]]>", "</>", "<input type=HIDDEN>", "<font size=1>"}
	for name := range strings.FieldsSeq(theme) {
		pieces = append(pieces, "<"+name+">", "<"+name+">", "</"+name+">", "<"+strings.ToUpper(name)+" ID=a xlink:href=b id='c'/>")
	}
	return pieces
}

func TestTagSoupGetsTheTreeOfTheLibrary(t *testing.T) {
	testenv.Slow(t)
	const soups = 20_000
	var tree Tree
	rng := rand.New(rand.NewPCG(25, 1))
	for _, theme := range themes {
		pieces, taken := piecesOf(theme), 0
		for range soups {
			if compare(t, &tree, htmltest.Soup(rng, pieces, 30)) {
				taken++
			}
		}
		if taken < soups/2 {
			t.Errorf("only %d pages of %q are taken", taken, theme)
		}
	}
}

func TestCostlyPagesAreLeftAlone(t *testing.T) {
	var attributes strings.Builder
	for i := range 50_000 {
		fmt.Fprint(&attributes, " a", i)
	}
	for _, page := range []string{
		strings.Repeat("<div>", 600), strings.Repeat("<span>", 400) + strings.Repeat("</x>", 10_000),
		strings.Repeat("<p><font>", 3000), "<b><b" + attributes.String() + ">",
	} {
		if new(Tree).Build([]byte(page), keepAll) {
			t.Errorf("%.40q is taken", page)
		}
	}
}

// FuzzTree takes its input as a page, and also as the numbers of pieces, which reach further.
func FuzzTree(f *testing.F) {
	f.Add([]byte("<!doctype html><table><b class='a&amp;b'>x<tr><td><p></b><svg><title>y</svg>"))
	var tree Tree
	pieces := piecesOf(strings.Join(themes, " "))
	slices.Sort(pieces)
	pieces = slices.Compact(pieces)
	f.Fuzz(func(t *testing.T, input []byte) {
		compare(t, &tree, input)
		var page []byte
		for _, number := range input {
			page = append(page, pieces[int(number)%len(pieces)]...)
		}
		compare(t, &tree, page)
	})
}

func TestOddSpellingsGetTheTreeOfTheLibrary(t *testing.T) {
	testenv.Slow(t)
	pieces := strings.Split(`<a href=|<a id="|<p class='|<svg |<path |<script|</script|<title|</title|<textarea|<noscript|</noscript|<iframe|<pre|<!--|-->|--!>|<!|<?|</|<|>|>|>|/|=|"|'| |`+
		"\r|\n|\f|é|x|1|;|&|&amp|&notit|&#|&#x|&#0|&#13|&#128|&#xD800|&#1114112|&#99999999999|&nGt;|<![CDATA[|]]>|<!doctype", "|")
	var tree Tree
	rng := rand.New(rand.NewPCG(25, 4))
	for range 100_000 {
		compare(t, &tree, htmltest.Soup(rng, pieces, 12))
	}
}
