package maintext

import (
	"strings"
	"testing"
)

func TestMeaningSurvives(t *testing.T) {
	const half = `<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>`
	const annotated = `<math><semantics><mi>x</mi><annotation encoding="application/x-tex">{\displaystyle x^2}</annotation></semantics></math>`
	for html, want := range map[string]string{
		"10<sup>6</sup> <i>x</i><sup>n+1</sup> 10<sup>−3</sup> Ca<sup>2+</sup> e<sup>x<sup>2</sup></sup>":                  "10^6 x^(n+1) 10^−3 Ca^2+ e^(x^2)",
		"H<sub>2</sub>O x<sub>i</sub> 101<sub>2</sub> <sup>1</sup>/<sub>2</sub>":                                           "H2O x_i 101_2 1/2",
		"1<sup>st</sup> XIX<sup>e</sup> Mill<sup>®</sup> $19<sup>99</sup>":                                                 "1st XIXe Mill® $19.99",
		"1998<sup><a href=#r>3</a></sup> and<a href=#r><sup>4</sup></a> so.<sup>[5]</sup> Yes<a href=#r>6</a>":             "1998 and so. Yes",
		"see table <a href=#t>2</a> and (<a href=#e>3</a>)<h2>Use <a href=#use>¶</a></h2>":                                 "see table 2 and (3)\nUse",
		`<del>20</del><ins>15</ins> <s>a</s><span style="text-decoration: line-through">b</span>euros`:                     "15 euros",
		"1<sup>1</sup>/<sub>2</sub> 2<span class=sr-only>+</span><span>1</span><span class=sr-only>/</span><span>3</span>": "1 1/2 2 1/3",
		"10<span style='vertical-align:super'>6</span> 10<sup><a href=/googol>100</a></sup> e<sup>x</sup>y":                "10^6 10^100 e^(x)y",
		"<s>old<p>new": "new",
		"I <img alt=❤> it<table><tr><th>a<th>b<tr><td><pre>3\n4</pre><td><img alt=Yes></td></table>": "I ❤ it\na\tb\n3 4\tYes",
		"<script type=math/tex>a % note\n+ b\\%</script>":                                            `a + b\%`,
		"<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>":  "(_6^14)C",
		"<math><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac></math>":                           "n choose k",
		"<pre><span style='user-select:none'>1</span>a := 1</pre>":                                   "a := 1",
		"<table><tr><td><a href=/>Home</a><td>a<br><br>b</table>":                                    "Home\na\nb",
		"Ge&shy;rä&shy;te": "Geräte",

		"a " + half + " b": "a 1/2 b",
		"<math><mn>2</mn><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><msup><mi>c</mi><mn>10</mn></msup></mfrac></math>": "2(a+b)/(c^10)",
		"<p><math><mi>a</mi><p>b": "a\nb",
		`a <span class=katex><span class=katex-mathml>` + annotated + `</span><span class=katex-html aria-hidden=true>x2</span></span> b`:                                                "a x^2 b",
		`a <span class=mwe-math-element><span class=mwe-math-mathml-a11y style="display: none">` + annotated + `</span><img alt="x^2"></span> b`:                                         "a x^2 b",
		`a <span class=MathJax_Preview>1/2</span><span class=MathJax><nobr>12</nobr><span class=MJX_Assistive_MathML>` + half + `</span></span><script type=math/tex>\frac12</script> b`: "a 1/2 b",
		`a <img src="/latex.php?x" alt="x^2"> <img class=tex alt="$y$"> <img alt=cat> b`:                                                                                                 "a x^2 y b",

		"<table><td class=gutter><pre>1<br>2</pre><td><pre>  <b>a</b><br><br>b</pre></table>":        "  a\n\nb",
		"<table><td><pre>9\n10</pre><td><pre>a\nb</pre></table>":                                     "a\nb",
		"<pre><div><span class=lineno>1</span>a</div><div><span class=lineno>2</span> b</div></pre>": "a\n b",
		"<div class=gutter>25</div>": "25",
		"<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td>e<td>f<tr><td>g<td>h</table>": "a\tb\t\tc\n\td\te\tf\ng\th",
	} {
		if got := string(new(Extractor).Append(nil, []byte(html), Options{All: true})); got != want {
			t.Errorf("%s gives %q, want %q", html, got, want)
		}
	}
}

const (
	news = "<h1>The wheel turns again</h1><p>After two winters of repair, the water wheel at the old mill turned again on Sunday, in front of a small crowd.</p>"
	more = "<p>The oak for its paddles was felled upstream, and dried for three years before it was cut.</p>"
	talk = "ZZ I walked past it only last week, and I wondered who had paid for all of that work, and why."
)

func TestWhatIsNotContent(t *testing.T) {
	teaser := "<div class=x><h3><a href=/t>ZZ The ferry will run at night</a></h3><p>" + talk + "</p></div>"
	for name, html := range map[string]string{
		"hidden":    "<article>" + news + "<p hidden>" + talk + "</p><div style='color:red; DISPLAY : none'>" + talk + " Really.</div>" + more,
		"read also": "<article>" + news + "<p><b>Lesen Sie auch: <a href=/b>ZZ Die Fähre fährt bald auch in der Nacht</a></b>" + more,
		"label":     "<article>" + news + "<p>See also:<p><a href=/b>ZZ The ferry will run at night</a>" + more,
		"notices": "<article>" + news + more + "<p>ZZ Already a subscriber? Then sign in, and read the whole story.<p>ZZ Please enable JavaScript to see the film." +
			"<p>ZZ This text is ours, and all rights reserved.",
		"teasers":  "<div>" + news + more + "</div><div>" + strings.Repeat(teaser, 6) + "</div>",
		"comments": "<div>" + news + more + "</div><div id=comments><ol>" + strings.Repeat("<li><p>"+talk, 6),
	} {
		if got := mainText(html); strings.Contains(got, "ZZ") || strings.Contains(got, "also") || !strings.Contains(got, "two winters") || !strings.Contains(got, "paddles") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestWhatIsContent(t *testing.T) {
	for name, html := range map[string]string{
		"a closed tab":          "<main>" + news + "<div role=tabpanel hidden><p>" + talk + "</div>" + more,
		"short code":            "<article>" + news + "<div class='language-sh highlighter-rouge'><div class=highlight><pre><code>ZZ</code></pre></div></div>" + more,
		"a footnote":            "<article>" + news + more + "<div class=footnotes role=doc-endnotes><ol><li><p>ZZ In 1990.</ol></div>",
		"a section on comments": "<section>" + news + "<section id=comments><h2>Comments</h2><p>" + talk + "</section></section>",
		"a hidden page":         "<p>Loading</p><div hidden>" + news + "<p>" + talk + "</div>",
		"a thread":              `<meta name=generator content=Discourse><div>` + news + "</div><div id=comments><p>" + talk,
		"a table's layout":      "<table><tr><td><a href=/>Home</a> <a href=/a>Archive</a><td>" + news + "<p>" + talk,
		"ingredients":           "<main>" + news + "<ul class=ingredients><li><a href=/r>ZZ rye</a><li><a href=/s>salt</a></ul>" + more,
		"its own subject":       "<title>Please enable JavaScript</title><main>" + news + "<p>ZZ Many sites only say “please enable JavaScript”, and leave it at that." + more,
	} {
		if got := mainText(html); !strings.Contains(got, "ZZ") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestCommentsOnRequest(t *testing.T) {
	html := "<div>" + news + "</div><div id=comments><h3>2 comments</h3><ol><li class='comment comment-author-ada'><div class=comment-meta>Ada, at noon</div><p>" + talk +
		"</p><a href=/r>Reply</a><li class=comment><p>Me too.</ol><form><p>Your address is not shown.</form></div>"
	if got, want := string(new(Extractor).Append(nil, []byte(html), Options{Comments: true})), mainText(html)+"\n"+talk+"\nMe too."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
