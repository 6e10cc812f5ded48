package selector

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// A comparison holds one selector's answers on outlines to those of cascadia on whole trees.
type comparison struct {
	compiler           Compiler
	pattern, attribute string
	field              Field
	reference          cascadia.Selector
}

// newComparison returns nil for a pattern that is not valid.
func newComparison(pattern, attribute string) (c *comparison) {
	c = &comparison{pattern: pattern, attribute: attribute}
	var err error
	if c.reference, err = cascadia.Compile(pattern); err != nil || strings.Contains(pattern, "@") {
		return nil
	}
	if attribute != "" {
		pattern += "@" + attribute
	}
	if c.field, err = c.compiler.CSS(pattern); err != nil {
		return nil
	}
	return c
}

func wholeTree(page []byte) *html.Node {
	root, _ := html.ParseWithOptions(bytes.NewReader(htmlscan.WithImpliedEndTags(page)), html.ParseOptionEnableScripting(false))
	return root
}

// run returns the number of values, which is 0 for a page without an outline.
func (c *comparison) run(t *testing.T, page []byte, whole *html.Node) int {
	t.Helper()
	outline := c.compiler.Outline(page)
	if outline == nil {
		return 0
	}
	var got, want []string
	if err := c.compiler.Within(len(page), func() { got = c.field(outline, true) }); err != nil {
		t.Fatal(err)
	}
	err := c.compiler.Within(len(page), func() {
		for _, n := range c.reference.MatchAll(whole) {
			if value, isPresent := c.compiler.value(n, c.attribute); isPresent && n.Type == html.ElementNode {
				want = append(want, value)
			}
		}
	})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q@%s finds %.80q in %.400q, not %.80q (%v)", c.pattern, c.attribute, got, page, want, err)
	}
	return len(got)
}

func TestOutlinesOfRealPagesAgreeWithCascadia(t *testing.T) {
	var all []*comparison
	for _, pattern := range []string{
		"h1", "title", `meta[property="og:image"]@content`, "nav li > a@href", ".title, #content p", "tr > td:nth-child(2)", "h2 + p",
		"body.home img:not([alt])@src", "html@lang", "svg use@href", `script[type$="json"]`, "[itemprop]@itemprop", "select option:last-child",
	} {
		pattern, attribute, _ := strings.Cut(pattern, "@")
		all = append(all, newComparison(pattern, attribute))
	}
	found := make([]int, len(all))
	for _, p := range htmltest.Corpus(t) {
		page := bytes.ToValidUTF8(p.Body, []byte("?"))
		whole := wholeTree(page)
		for i, c := range all {
			found[i] += c.run(t, page, whole)
		}
	}
	if slices.Contains(found, 0) {
		t.Errorf("the selectors find %d values", found)
	}
}

const tangledPage = samplePage + `<body class=late><table><b id=a>x<tr><td class="&#98;">y<p></b>z</table>
<svg viewBox=1><linearGradient/><a xlink:href=y><title>t</title></a></svg><x-y class=b>u</X-Y><image title=y>`

func TestOutlinesAgreeWithCascadia(t *testing.T) {
	testenv.Slow(t)
	pieces := strings.Split(`div|p|li|A|b|td|tbody|body|img|x-y|lineargradient|*| | | | > |+|~|,|#a|.b|.late|.c\:d|.\62 |[href]|[href!=y]|[viewbox]|[TITLE*='Y' i]|`+
		`[href#=(^[/y])]|:not(p, .b)|:not(div a)|:NOT(:first-child)|:nth-last-child(2)|:nth-of-type(2)|:only-child|:empty`, "|")
	page, rng, found := []byte(tangledPage), rand.New(rand.NewPCG(25, 2)), 0
	for i := range 3000 {
		if c := newComparison(string(htmltest.Soup(rng, pieces, 4)), []string{"", "href", "Class"}[i%3]); c != nil {
			found += min(c.run(t, page, wholeTree(page)), 1)
		}
	}
	if found < 300 {
		t.Errorf("only %d selectors find anything", found)
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(`div > p:not([title]) ~ ul li:nth-child(2n+1), .b, [href]`, "", []byte(tangledPage))
	f.Add(`svg a, #a`, "href", []byte(tangledPage))
	f.Fuzz(func(t *testing.T, pattern, attribute string, page []byte) {
		if c := newComparison(pattern, attribute); c != nil && utf8.Valid(page) && !strings.ContainsAny(attribute, `@"')]`) {
			c.run(t, page, wholeTree(page))
		}
	})
}
