package maintext

import (
	"strings"
	"testing"
)

func resolveForTest(href string) string {
	if strings.HasPrefix(href, "/") {
		return "https://mill.example" + href
	}
	return ""
}

func allMarkdown(html string) string {
	return string(new(Extractor).Append(nil, []byte(html), Options{All: true, Markdown: true, Links: true, Resolve: resolveForTest}))
}

func TestMarkdownStructure(t *testing.T) {
	for html, want := range map[string]string{
		"<h1>Mill</h1><h3><div>C#</div></h3><p>a<br>b<p>c":                    "# Mill\n\n### C\\#\n\na  \nb\n\nc",
		"<ol start=3><li>a<ul><li>b<li>c</ul><li value=9><p>d<p>e</ol>f":      "3. a\n   - b\n   - c\n9. d\n\n   e\n\nf",
		"<blockquote><p>a<blockquote>b</blockquote><pre>c\n\nd</pre>":         "> a\n>\n> > b\n>\n> ```\n> c\n>\n> d\n> ```",
		"<pre><code class='x language-go'>a := ```\n</code></pre>":            "````go\na := ```\n````",
		"<p><b>a </b>b<i>c</i> <b><i>d</i></b> e<b>.</b>f <code>`g</code>":    "**a** b*c* ***d*** e.f `` `g ``",
		"<table><tr><th>a<th>b|c<tr><td rowspan=2>d<td>e<tr><td>f</table>":    "| a | b\\|c |\n| --- | --- |\n| d | e |\n|  | f |",
		"<table><tr><td>a<td>b</table>":                                       "| | |\n| --- | --- |\n| a | b |",
		"<p>Wow!<a href='/a(b)'>x <b>y</b></a> <a href='javascript:z'>z</a>":  "Wow\\![x **y**](https://mill.example/a\\(b\\)) z",
		"<p>1. a<p># b<p>- c<p>&lt;i> *d* [e](f) $5 snake_case a &lt; b R&D.": "1\\. a\n\n\\# b\n\n\\- c\n\n\\<i> \\*d\\* \\[e\\](f) \\$5 snake_case a < b R&D.",

		"<table><tr><td class=blob-num>1<td>if a:<tr><td class=blob-num>2<td>  b</table>":    "```\nif a:\n  b\n```",
		"<p>x <math display=block><mfrac><mi>a</mi><msqrt><mn>2</mn></msqrt></mfrac></math>": `x $$\frac{a}{\sqrt{2}}$$`,
		`<script src=/MathJax.js></script><p>\(a&lt;b\), $x_1$ and \[y\] cost $5 or $6`:      `$a< b$, $x_1$ and $$y$$ cost \$5 or \$6`,
		`<p><script type="math/tex">$ <img src=x> [a](b) *c* </script>`:                      `$\$ < img src=x> [a] (b) * c* {}$`,
	} {
		if got := allMarkdown(html); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", html, got, want)
		}
	}
}

func TestPicturesGoWithTheirText(t *testing.T) {
	c := contents["article"]
	html := `<nav><img src=/logo><a href=/>Home</a></nav><main>` + strings.Replace(c[0], "<p>Nobody", `<figure><img src=/wheel alt="The [wheel]"></figure><p>Nobody`, 1) + `</main>`
	var images []Image
	for _, name := range []string{"/logo", "/wheel"} {
		at := strings.Index(html, name)
		images = append(images, Image{TagEnd: at + strings.IndexByte(html[at:], '>') + 1, Href: []byte(name), Alt: []byte("The [wheel]")})
	}
	got := string(new(Extractor).Append(nil, []byte(html), Options{Markdown: true, Images: images, Resolve: resolveForTest}))
	if !strings.Contains(got, "crowd.\n\n![The \\[wheel\\]](https://mill.example/wheel)\n\nNobody") || strings.Contains(got, "logo") {
		t.Errorf("got %s", got)
	}
}

func TestMarkdownGrowsNoFasterThanItsPage(t *testing.T) {
	const n = 20_000
	for _, html := range []string{
		"<a href=/" + strings.Repeat("x", n) + ">" + strings.Repeat("<div>a</div>", n),
		"<table><tr>" + strings.Repeat("<td>a", 20*n),
		strings.Repeat("<ul><li>a", n),
		strings.Repeat("<blockquote>a", n),
		"<table><tr><th>a" + strings.Repeat("<td>", n) + strings.Repeat("<tr><td colspan=999 rowspan=999>a<td>b", n),
	} {
		if got := allMarkdown(html); len(got) > 1<<20+30*len(html) {
			t.Errorf("%.30s... grows from %d to %d bytes", html, len(html), len(got))
		}
	}
}
