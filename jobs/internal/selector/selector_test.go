package selector

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func parse(t testing.TB, page string) *html.Node {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

const samplePage = `<!doctype html><div id=a class="b c:d" lang=en><!-- c --><p title="x, y > z]">one</p> <p>two (2)<a href=/x>link</a></p>
<ul><li>1<li class=b>2<li><b></b><li><a>4</a></ul><div><div><a href=y class=é>deep</a><p></div></div><input disabled></div>`

// compareWithCascadia reports whether the pattern is valid.
func compareWithCascadia(t *testing.T, root *html.Node, pattern string) bool {
	reference, err := cascadia.Compile(pattern)
	if err != nil {
		return false
	}
	var c Compiler
	find, err := c.Elements(pattern)
	if err != nil {
		t.Fatalf("%q: %v", pattern, err)
	}
	want := slices.DeleteFunc(reference.MatchAll(root), func(n *html.Node) bool { return n.Type != html.ElementNode })
	var got []*html.Node
	if err := c.Within(0, func() { got = find(root) }); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q: %d matches and %v, want %d", pattern, len(got), err, len(want))
	}
	return true
}

func TestCSSAgreesWithCascadia(t *testing.T) {
	testenv.Slow(t)
	pieces := strings.Split(`div|p|li|A|*| | | | > |+|~|,|/* , */|#a|.b|.é|.c\:d|.\62 |[href]|[ title = "x, y > z]" ]|[title*='Y' i]|[href#=(^[/y])]|`+
		`:not(p, .b)|:has(div a)|:haschild( a )|:NOT(:first-child)|:n\ot(a)|:contains("(2)")|:containsOwn(one)|:matches(^(t|d)[a-z])|:nth-child(even)|`+
		`:nth-last-child( -n + 2 )|:nth-of-type(2)|:nth-last-of-type(2n-1)|:last-child|:first-of-type|:only-child|:only-of-type|:empty|:root|:lang(en)|:disabled`, "|")
	pieces = append(pieces, "*|*", ":matches(^(t|d)[a-z])")
	root, rng, valid := parse(t, samplePage), rand.New(rand.NewPCG(8, 1)), 0
	for range 3000 {
		if compareWithCascadia(t, root, string(htmltest.Soup(rng, pieces, 6))) {
			valid++
		}
	}
	if valid < 500 {
		t.Errorf("only %d selectors were valid", valid)
	}
}

func FuzzCSS(f *testing.F) {
	f.Add(`div > p:not([title="]"], :has(a)) ~ ul li:nth-child(2n+1)`)
	f.Add(`[href#=^[/y]], .c\:d /**/ :matches(o(n))`)
	root := parse(f, samplePage)
	f.Fuzz(func(t *testing.T, pattern string) { compareWithCascadia(t, root, pattern) })
}

func compileField(t *testing.T, c *Compiler, pattern string) Field {
	compile := c.CSS
	if strings.Contains(pattern, "/") {
		compile = c.XPath
	}
	field, err := compile(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return field
}

func TestEverydaySelectorsTakeLinearTime(t *testing.T) {
	page := "<table>" + strings.Repeat("<tr><td>1<td>a", 5000) + "</table>" + strings.Repeat("<div><a href=x>t</a>", 400)
	root := parse(t, page)
	for pattern, want := range map[string]int{"tr:nth-child(even)": 2500, "thead ~ tr": 0, "tr ~ tr ~ tr": 4998, "#main div div div a": 0, "tr:last-of-type": 1, "//tr/td[1]": 5000, "//tr/td[last()]": 5000} {
		var c Compiler
		field, got, before := compileField(t, &c, pattern), 0, int64(0)
		err := c.Within(len(page), func() {
			before = c.steps
			got = len(field(root, true))
		})
		if steps := before - c.steps; err != nil || got != want || steps > 30*int64(len(page)) {
			t.Errorf("%s: %d matches in %d steps, %v", pattern, got, steps, err)
		}
	}
}

func TestBudgetEndsASelector(t *testing.T) {
	root := parse(t, strings.Repeat("<div>some text", 300)+strings.Repeat("<p>a", 3000))
	for _, pattern := range []string{"div:has(div:has(x))", "div:contains(x)", "div", "//p[count(../p) = 1]", "//div[. = 'x']", "//p|//x"} {
		var c Compiler
		field := compileField(t, &c, pattern)
		err := c.Within(0, func() {
			c.steps = 1_000_000
			field(root, true)
		})
		if !errors.Is(err, errBudget) {
			t.Errorf("%s: got %v", pattern, err)
		}
		if err := c.Within(0, func() { field(parse(t, "<p>"), true) }); err != nil {
			t.Errorf("%s on the next page: %v", pattern, err)
		}
	}
}

func TestXPathKeepsNoState(t *testing.T) {
	root := parse(t, `<ul><li id=1><p><a href=x>a</a><a href=y>b</a></p><li id=2><li id=3><p><a href=z>c</a></p><li id=4><p>d</ul>`)
	for pattern, want := range map[string]string{
		"(//a)[1]/@href != ''":                   "true",
		"string((//a)[last()]/@href)":            "z",
		"//ul//a = 'a'":                          "true",
		"//li[(.//a)[1]/@href != '']/@id":        "1 3",
		"//li[(.//a)[1]]/@id":                    "1 3",
		"//li[.//p//a]/@id":                      "1 3",
		"//li[descendant::p//a]/@id":             "1 3",
		"//li[descendant::p/descendant::a]/@id":  "1 3",
		"//li[count((.//a)[1]) + 1]/@id":         "",
		"//li[(.//a)[1] and position() > 1]/@id": "3",
		"//li[@id > 1][(.//a)[1]][1]/@id":        "3",
		"//li[(.//a)[1] or @id = ')[']/@id":      "1 3",
		"//li/@id | //a":                         "1 a b 2 3 c 4",
		"count(//li[(.//a)[1]])":                 "2",
		"(//a)[last()]/@href":                    "z",
		"//li[(.//a)[1]/@href = 'z']/@id":        "3",
	} {
		var c Compiler
		field := compileField(t, &c, pattern)
		for range 3 {
			var got []string
			if err := c.Within(0, func() { got = field(root, true) }); err != nil || strings.Join(got, " ") != want {
				t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
				break
			}
		}
	}
}
